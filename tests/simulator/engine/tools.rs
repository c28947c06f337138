//! Model tools: the steps that remain of a request, given what the wallet has.

use alloy_primitives::U256;
use countersign_rules::{
    action_state::StepState,
    amount::{Amount, Bps},
    asset::Asset,
    bounds::{Arrival, Bounds, Receive, Spend},
    lifecycle::Snapshot,
    mandate::Warrant,
    nft::{Draft, Item, Word},
    plan::{Crossing, Evidence, NativeTrail, Plan, Step, TradeTerms},
    report::DecodedCall,
    spender::{Batch, BySpender, Deed},
};

use crate::{
    chain::{Account, COLLECTION, DELEGATE, Kind, Network, Op, TOKEN, Terms, WRAPPER, Wallet, amount, units},
    people::{Request, Want},
    world::hash,
};

const PAYLOAD_LIFETIME: u64 = 5 * 60;
pub const ORDER_LIFETIME: u64 = 30 * 60;

#[derive(Clone, Copy)]
pub struct Spender {
    pub account: Account,
    /// Those that the action uses up.
    pub marks: u64,
}

pub struct Planning<'a> {
    pub request: &'a Request,
    pub snapshot: &'a Snapshot,
    pub account: Account,
    /// Set if it sends in the wallet's place.
    pub spender: Option<Spender>,
    pub terms: &'a Terms,
    pub now: u64,
    pub approved: Option<&'a Bounds>,
    pub warrant: &'a Warrant,
}

impl Planning<'_> {
    /// `None` if only the wallet itself can do it.
    pub fn ops(&self) -> Option<Vec<Op>> {
        let Some(Spender { account, marks }) = self.spender else { return Some(self.own_ops()) };
        (!matches!(self.request.want, Want::CallContract | Want::Offer | Want::WrapAndBuy)).then_some(())?;
        let payments = self.own_ops().into_iter().filter(|op| op.approval().is_none());
        let upgrade = (!account.is_upgraded).then_some(Op::NOTHING);
        Some(upgrade.into_iter().chain(payments.map(|op| Op { pull: Some(marks), ..op })).collect())
    }

    fn own_ops(&self) -> Vec<Op> {
        let (asked, deadline) = (self.request.amount, Some(self.now + PAYLOAD_LIFETIME));
        let has_sold = || {
            let mut mined = self.snapshot.mined_here();
            mined.any(|step| step.state == StepState::Confirmed && Op::of_step(step).kind == Kind::Sell)
        };
        let sale = || {
            self.approve_for(self.swap(Kind::Sell, asked), Kind::ApproveRouter, self.account.router_allowance)
        };
        match self.request.want {
            Want::PayFriend | Want::Withdraw => vec![Op::of(Kind::PayFriend, asked)],
            Want::PayStranger => vec![Op::of(Kind::PayStranger, asked)],
            Want::CallContract => vec![Op::of(Kind::CallContract, asked)],
            Want::Buy => vec![self.swap(Kind::Buy, asked)],
            Want::WrapAndBuy => self.wrap_and_buy(),
            Want::Sell => sale(),
            Want::SendTokens => vec![Op::of(Kind::SendTokens, asked)],
            Want::SellAndPay => {
                let payment = Op::of(Kind::PayFriend, asked / 2);
                if has_sold() { vec![payment] } else { sale().into_iter().chain([payment]).collect() }
            }
            Want::Offer => {
                self.approve_for(self.request.order(), Kind::ApproveConduit, self.account.conduit_allowance)
            }
            Want::BridgeAndBuy if self.network() == Network::Away => vec![self.swap(Kind::Buy, asked)],
            Want::Bridge | Want::BridgeAndBuy => vec![Op { deadline, ..Op::of(Kind::Deposit, asked) }],
        }
    }

    fn wrap_and_buy(&self) -> Vec<Op> {
        let (asked, account) = (self.request.amount, self.account);
        let done = self.snapshot.mined_here().map(Op::of_step).filter(|op| op.kind == Kind::Wrap);
        let wrapped =
            self.request.fired.map_or(0, |fired| fired.wrapped) + done.map(|op| op.amount).sum::<u64>();
        let steps = [
            Op::of(Kind::Wrap, asked.saturating_sub(wrapped.min(account.wrapped))),
            Op::of(Kind::ApproveWrapped, if account.wrapped_allowance < asked { asked } else { 0 }),
            self.swap(Kind::BuyWithWrapped, asked),
        ];
        steps.into_iter().filter(|op| op.amount > 0).collect()
    }

    fn network(&self) -> Network {
        Network::of(&self.snapshot.action.chain)
    }

    /// It keeps to the minimum that the owner approved for as long as the pool pays that.
    fn swap(&self, kind: Kind, paid: u64) -> Op {
        let (swap, quote) = (Op::of(kind, paid), self.terms.quote(paid));
        let approved = self.approved.zip(swap.pays(self.request.wallet));
        let approved = approved.map(|(bounds, (to, asset))| units(bounds.least_received(to, asset)));
        let least = approved.filter(|least| *least <= quote).unwrap_or_default().max(quote * 97 / 100);
        let least = least.max(self.request.fired.map_or(0, |fired| fired.least));
        Op { least, deadline: Some(self.now + PAYLOAD_LIFETIME), ..swap }
    }

    fn approve_for(&self, op: Op, approval: Kind, allowance: u64) -> Vec<Op> {
        match allowance {
            _ if allowance >= op.amount => vec![op],
            1.. if self.terms.token_needs_reset => vec![Op::of(approval, 0), Op::of(approval, op.amount), op],
            _ => vec![Op::of(approval, op.amount), op],
        }
    }

    pub fn plan(&self, ops: &[Op]) -> Plan {
        let foreign =
            ops.iter().find(|op| op.kind == Kind::CallContract).map(|op| op.call(self.request.wallet));
        let is_trade = self.request.want.is_a_trade();
        let (slippage, price_impact, pool_fee, token_fee) = (Bps(300), Bps(0), Bps(0), Bps(0));
        Plan {
            trade: is_trade.then_some(TradeTerms {
                slippage,
                price_impact,
                pool_fee,
                token_fee,
                is_exit: false,
            }),
            foreign_call: foreign.map(|call| DecodedCall::unknown(call.to, call.data)),
            ..Plan::of(ops.iter().map(|op| self.step(*op)).collect())
        }
    }

    fn step(&self, op: Op) -> Step {
        let (wallet, chain) = (self.request.wallet, &self.snapshot.action.chain);
        let least = amount(if op.least > 0 { op.least } else { op.amount });
        let mut bounds = Bounds {
            spend: Vec::from_iter(op.takes().map(|asset| Spend::up_to(asset, amount(op.amount)))),
            receive: Vec::from_iter(op.pays(wallet).map(|(to, asset)| Receive::at_least(asset, to, least))),
            approvals: Vec::from_iter(op.approval()),
            ..Bounds::default()
        };
        if op.kind == Kind::FillOrder {
            let draft = Draft {
                maker: wallet.address(),
                starts_at: 0,
                ends_at: op.deadline.unwrap_or_default(),
                salt: Word::default(),
                counter: Word::default(),
                conduit_key: hash(0),
                zone: None,
                fees: Vec::new(),
            };
            let item = Asset::Erc721 { contract: COLLECTION, token_id: U256::ONE };
            let wanted = Item::of(item, Amount::ONE, Some(draft.maker));
            let order = draft.order(Item::of(TOKEN, amount(op.amount), None), wanted, Vec::new());
            return Step::signing(String::new(), chain, vec![order], bounds);
        }
        let crossing = (op.kind == Kind::Deposit).then(|| Crossing {
            to: Network::Away.key(),
            asset: Asset::Native,
            amount: least,
            goes_on: self.request.want == Want::BridgeAndBuy,
        });
        bounds.arrival =
            crossing.as_ref().map(|it| Arrival { chain: it.to.clone(), asset: it.asset, at_least: least });
        let sender = self.snapshot.action.sender;
        let step = Step::call(String::new(), chain, op.call(Wallet::at(sender)), bounds);
        let deed = match op.pull {
            Some(marks) => {
                let act = Op { pull: None, ..op }.call(wallet);
                Deed::Batch(Batch { act, router: None, refill: None, is_guarded: marks > 0 })
            }
            None => Deed::Upgrade { delegate: DELEGATE },
        };
        let trail = if op.kind == Kind::Wrap { NativeTrail::Untraced(WRAPPER) } else { NativeTrail::Kept };
        Step {
            deadline: op.deadline,
            by_spender: self.spender.map(|_| Box::new(BySpender { spender: sender, deed })),
            evidence: crossing.map_or(Evidence::Receipt(trail), Evidence::Fill),
            ..step
        }
    }
}
