//! The few things that a transaction can do. A unit of the coin, or of the token, is worth a millionth of a dollar.

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Approval, Extent},
    custody::Custody,
    effects::{Change, Effects},
    fees::{PLAIN_TRANSFER_GAS, Rates},
    lifecycle::{TakenStep, Unsigned},
    plan::{Call, Payload},
};
use strum::{FromRepr, VariantArray};

pub const DOLLAR: u64 = 1_000_000;
pub const RICH: u64 = 10_000 * DOLLAR;

const fn address(byte: u8) -> Address {
    Address(alloy_primitives::Address::repeat_byte(byte))
}

pub const FRIEND: Address = address(10);
pub const STRANGER: Address = address(11);
pub const TOKEN_CONTRACT: Address = address(12);
pub const ROUTER: Address = address(13);
pub const CONDUIT: Address = address(14);
pub const COLLECTION: Address = address(15);
const OTHER_CONTRACT: Address = address(16);
pub const WRAPPER: Address = address(17);
pub const DELEGATE: Address = address(18);
pub const WRAPPED: Asset = Asset::Erc20 { contract: WRAPPER };
pub const TOKEN: Asset = Asset::Erc20 { contract: TOKEN_CONTRACT };

pub fn amount(units: u64) -> Amount {
    u128::from(units).into()
}

pub fn units(amount: Amount) -> u64 {
    amount.0.saturating_to()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Wallet {
    Embedded,
    Privy,
    External,
    Permitted,
    /// The permitted wallet's. Its coins are the gas float.
    Spender,
}

pub type Accounts = [Account; Wallet::VARIANTS.len()];

impl Wallet {
    /// The customer has one of each.
    pub const OWNED: &[Self] = &[Self::Embedded, Self::Privy, Self::External, Self::Permitted];

    pub fn spender(self) -> Option<Address> {
        (self == Self::Permitted).then(|| Self::Spender.address())
    }

    /// Whose funds its transactions move.
    pub fn owner(self) -> Self {
        if self == Self::Spender { Self::Permitted } else { self }
    }

    pub fn address(self) -> Address {
        address(self as u8 + 1)
    }

    pub fn at(address: Address) -> Self {
        Self::VARIANTS[usize::from(address.0[0]) - 1]
    }

    pub fn custody(self) -> Custody {
        [Custody::Embedded, Custody::Privy, Custody::External, Custody::Permitted][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    pub nonce: u64,
    pub coins: u64,
    pub tokens: u64,
    pub router_allowance: u64,
    pub conduit_allowance: u64,
    pub wrapped: u64,
    /// The router's, of the wrapped coin.
    pub wrapped_allowance: u64,
    /// What its spender may still pull, of the coin and the token together.
    pub granted: u64,
    /// The marks that its spender has used up, with a bit for each action.
    pub marks: u64,
    /// It has the code that makes several calls in one transaction.
    pub is_upgraded: bool,
}

/// What a chain charges and pays just now.
#[derive(Clone, Copy)]
pub struct Terms {
    pub base_fee: u64,
    /// A rollup's charge for data, in gas.
    pub surcharge: u64,
    /// What the pool pays for a hundred, either way.
    pub price: u64,
    /// Half of what a swap pays out is kept, after the router has checked it.
    pub is_taxed: bool,
    pub is_filtered: bool,
    pub token_needs_reset: bool,
}

impl Terms {
    pub fn usual(token_needs_reset: bool) -> Self {
        Self {
            base_fee: 10,
            surcharge: 0,
            price: 100,
            is_taxed: false,
            is_filtered: false,
            token_needs_reset,
        }
    }

    pub fn rates(&self) -> Rates {
        Rates { price: amount(self.base_fee), tip: Amount::ONE, surcharge: Default::default() }
    }

    pub fn quote(&self, paid: u64) -> u64 {
        paid * self.price / 100
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum Kind {
    Nothing,
    PayFriend,
    PayStranger,
    CallContract,
    ApproveRouter,
    ApproveConduit,
    Buy,
    Sell,
    Deposit,
    /// The wallet only signs this one, and a taker sends it.
    FillOrder,
    CancelOrder,
    Deliver,
    Refund,
    Drain,
    TopUp,
    SendTokens,
    /// Somebody sends the wallet tokens.
    Gift,
    Wrap,
    ApproveWrapped,
    BuyWithWrapped,
    Revoke,
}

/// A call, decoded. No two requests have the same amount unless one repeats the other, so that names an order or a deposit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Op {
    pub kind: Kind,
    pub amount: u64,
    /// What a swap must pay out.
    pub least: u64,
    pub deadline: Option<u64>,
    /// Set if a spender does it under a grant: the marks that it uses up.
    pub pull: Option<u64>,
}

impl Op {
    pub const NOTHING: Self = Self::of(Kind::Nothing, 0);

    pub const fn of(kind: Kind, amount: u64) -> Self {
        Self { kind, amount, least: 0, deadline: None, pull: None }
    }

    pub fn call(self, wallet: Wallet) -> Call {
        let to = match self.kind {
            Kind::Nothing => return Unsigned::nothing(wallet.address()),
            Kind::ApproveRouter | Kind::ApproveConduit | Kind::SendTokens => TOKEN_CONTRACT,
            Kind::Wrap | Kind::ApproveWrapped => WRAPPER,
            Kind::Buy | Kind::BuyWithWrapped | Kind::Sell => ROUTER,
            _ => self.recipient().unwrap_or(OTHER_CONTRACT),
        };
        let pull = self.pull.map_or(0, |marks| marks + 1);
        let words = [self.kind as u64, self.amount, self.least, self.deadline.unwrap_or_default(), pull];
        Call {
            to,
            value: amount(self.sent()),
            data: words.map(u64::to_be_bytes).as_flattened().to_vec().into(),
        }
    }

    pub fn of_call(call: &Call) -> Self {
        let &[kind, amount, least, deadline, pull] = call.data.as_chunks().0 else { return Self::NOTHING };
        Self {
            kind: Kind::from_repr(kind[7]).expect("only the model makes calls"),
            amount: u64::from_be_bytes(amount),
            least: u64::from_be_bytes(least),
            deadline: Some(u64::from_be_bytes(deadline)).filter(|deadline| *deadline > 0),
            pull: u64::from_be_bytes(pull).checked_sub(1),
        }
    }

    pub fn of_step(step: &TakenStep) -> Self {
        match &step.planned.payload {
            Payload::Call(call) => Self::of_call(call),
            Payload::Orders(orders) => Self {
                deadline: step.planned.deadline,
                ..Self::of(Kind::FillOrder, units(orders[0].offer[0].start_amount))
            },
        }
    }

    pub fn spends(self) -> Option<Asset> {
        match self.kind {
            Kind::PayFriend | Kind::PayStranger | Kind::CallContract | Kind::Buy | Kind::Deposit => {
                Some(Asset::Native)
            }
            Kind::Sell | Kind::FillOrder | Kind::SendTokens => Some(TOKEN),
            Kind::BuyWithWrapped => Some(WRAPPED),
            _ => None,
        }
    }

    /// Wrapping takes the coin too, but it is no payment.
    pub fn takes(self) -> Option<Asset> {
        self.spends().or((self.kind == Kind::Wrap).then_some(Asset::Native))
    }

    pub fn value(self) -> u64 {
        if self.takes() == Some(Asset::Native) { self.amount } else { 0 }
    }

    /// Of its sender's own coins.
    pub fn sent(self) -> u64 {
        if self.pull.is_some() { 0 } else { self.value() }
    }

    fn recipient(self) -> Option<Address> {
        match self.kind {
            Kind::PayFriend => Some(FRIEND),
            Kind::PayStranger => Some(STRANGER),
            _ => None,
        }
    }

    /// Who is paid, and in what.
    pub fn pays(self, wallet: Wallet) -> Option<(Address, Asset)> {
        match self.kind {
            Kind::Buy | Kind::BuyWithWrapped => Some((wallet.address(), TOKEN)),
            Kind::Wrap => Some((wallet.address(), WRAPPED)),
            Kind::Sell => Some((wallet.address(), Asset::Native)),
            Kind::SendTokens => Some((FRIEND, TOKEN)),
            _ => self.recipient().map(|to| (to, Asset::Native)),
        }
    }

    pub fn approval(self) -> Option<Approval> {
        let (contract, spender) = match self.kind {
            Kind::ApproveRouter => (TOKEN_CONTRACT, ROUTER),
            Kind::ApproveConduit => (TOKEN_CONTRACT, CONDUIT),
            Kind::ApproveWrapped => (WRAPPER, ROUTER),
            _ => return None,
        };
        Some(Approval { contract, spender, extent: Extent::Allowance(amount(self.amount)) })
    }

    pub fn gas(self, terms: &Terms) -> u64 {
        terms.surcharge
            + match self.kind {
                Kind::Nothing | Kind::PayFriend | Kind::PayStranger => PLAIN_TRANSFER_GAS,
                Kind::ApproveRouter | Kind::ApproveConduit | Kind::ApproveWrapped | Kind::Wrap => 45_000,
                _ => 100_000,
            }
    }

    /// Gives what was paid out, or `None` if it reverts.
    pub fn run(self, account: &mut Account, terms: &Terms, now: u64) -> Option<u64> {
        self.deadline.is_none_or(|deadline| now <= deadline).then_some(())?;
        let mut after = Account { coins: account.coins.checked_sub(self.value())?, ..*account };
        if let Some(marks) = self.pull {
            after.granted = after.granted.checked_sub(self.amount)?;
            after.marks = (after.marks & marks == 0).then_some(after.marks | marks)?;
        }
        let mut paid_out = self.amount;
        if matches!(self.kind, Kind::Buy | Kind::BuyWithWrapped | Kind::Sell) {
            paid_out = Some(terms.quote(self.amount)).filter(|quote| *quote >= self.least)?;
            paid_out /= if terms.is_taxed { 2 } else { 1 };
        }
        let approved =
            |was| (was == 0 || self.amount == 0 || !terms.token_needs_reset).then_some(self.amount);
        match self.kind {
            Kind::ApproveRouter => after.router_allowance = approved(after.router_allowance)?,
            Kind::ApproveConduit => after.conduit_allowance = approved(after.conduit_allowance)?,
            Kind::ApproveWrapped => after.wrapped_allowance = self.amount,
            Kind::Wrap => after.wrapped += self.amount,
            Kind::Buy => after.tokens += paid_out,
            Kind::BuyWithWrapped => {
                after.wrapped_allowance = after.wrapped_allowance.checked_sub(self.amount)?;
                after.wrapped = after.wrapped.checked_sub(self.amount)?;
                after.tokens += paid_out;
            }
            Kind::Sell => {
                if self.pull.is_none() {
                    after.router_allowance = after.router_allowance.checked_sub(self.amount)?;
                }
                after.tokens = after.tokens.checked_sub(self.amount)?;
                after.coins += paid_out;
            }
            Kind::FillOrder => {
                after.conduit_allowance = after.conduit_allowance.checked_sub(self.amount)?;
                after.tokens = after.tokens.checked_sub(self.amount)?;
            }
            Kind::Deliver | Kind::Refund | Kind::TopUp => after.coins += self.amount,
            Kind::SendTokens => after.tokens = after.tokens.checked_sub(self.amount)?,
            Kind::Gift => after.tokens += self.amount,
            Kind::Drain => after.coins = 0,
            Kind::Revoke => after.granted = 0,
            _ => {}
        }
        *account = after;
        Some(paid_out)
    }

    pub fn effects(self, wallet: Wallet, paid_out: u64) -> Effects {
        let loss = |asset| Change { holder: wallet.address(), asset, amount: amount(self.amount) };
        let gain = |(holder, asset)| Change { holder, asset, amount: amount(paid_out) };
        Effects {
            losses: Vec::from_iter(self.takes().map(loss)),
            gains: Vec::from_iter(self.pays(wallet).map(gain)),
            approvals: Vec::from_iter(self.approval()),
            launched: None,
        }
    }
}
