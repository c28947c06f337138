//! Calls to Uniswap's Universal Router, for V4, for paths that cross from one protocol to another, and for a spender.

use alloy::{
    primitives::{Address as Raw, Bytes, U160, U256},
    sol_types::{SolCall, SolValue},
};
use countersign_rules::{address::Address, amount::Amount, plan::NativeTrail};

use super::{Exact, Execution, Hop, Pool, Protocol, Swap, v2_path, v3_path};
use crate::{
    abi::{UniversalRouter, V4},
    chain::contracts::{self, UniversalRouterVersion},
};

const V3_SWAP_EXACT_IN: u8 = 0x00;
const V3_SWAP_EXACT_OUT: u8 = 0x01;
const PERMIT2_TRANSFER_FROM: u8 = 0x02;
const SWEEP: u8 = 0x04;
const V2_SWAP_EXACT_IN: u8 = 0x08;
const V2_SWAP_EXACT_OUT: u8 = 0x09;
const WRAP_ETH: u8 = 0x0b;
const UNWRAP_WETH: u8 = 0x0c;
const V4_SWAP: u8 = 0x10;

// Within V4_SWAP.
const SWAP_EXACT_IN_SINGLE: u8 = 0x06;
const SWAP_EXACT_OUT_SINGLE: u8 = 0x08;
const SETTLE: u8 = 0x0b;
const TAKE: u8 = 0x0e;

const NATIVE: Address = Address::ZERO;
/// As a recipient.
const ROUTER: Raw = Raw::with_last_byte(2);
/// As an amount: all that the router holds.
const ITS_BALANCE: U256 = U256::from_limbs([0, 0, 0, 1 << 63]);
/// As an amount in V2: whatever the pair has been given already.
const ALREADY_PAID: U256 = U256::ZERO;
/// As an amount in V4: all that is owed, or due.
const OPEN: Amount = Amount::ZERO;

/// Commands, or V4's actions, each with its encoded input.
#[derive(Default)]
struct Program(Vec<u8>, Vec<Bytes>);

impl Program {
    fn add(&mut self, code: u8, input: Vec<u8>) {
        self.0.push(code);
        self.1.push(input.into());
    }

    fn encode(self) -> Vec<u8> {
        (Bytes::from(self.0), self.1).abi_encode_params()
    }
}

struct Builder<'a> {
    swap: &'a Swap<'a>,
    version: UniversalRouterVersion,
    wrapper: Address,
    commands: Program,
    /// What the next swap spends, and whether that is still in the wallet.
    held: Address,
    is_in_wallet: bool,
    is_in_pair: bool,
}

pub fn execution(swap: &Swap<'_>, venue: &contracts::V4, wrapper: Address) -> Option<Execution> {
    let mut builder = Builder::new(swap, venue, wrapper)?;
    match swap.exact {
        Exact::Input => builder.exact_input()?,
        Exact::Output => builder.exact_output()?,
    }
    Some(builder.finish(venue, None))
}

/// For a token that is sent ahead in the same transaction, to the address that this gives too. A V2 pair is paid
/// directly, so that a token with a fee takes it no more often than in the wallet's own swap.
pub fn prepaid(swap: &Swap<'_>, venue: &contracts::V4, wrapper: Address) -> Option<(Execution, Address)> {
    let (first, is_whole) = (swap.hops().next()?, swap.only_path().is_some());
    let pays_pair =
        first.protocol() == Protocol::V2 && swap.exact == Exact::Input && !swap.pays_native && is_whole;
    let mut builder =
        Builder { is_in_wallet: false, is_in_pair: pays_pair, ..Builder::new(swap, venue, wrapper)? };
    let is_all = |protocol| swap.hops().all(|hop| hop.protocol() == protocol);
    match swap.exact {
        Exact::Input => builder.exact_input()?,
        Exact::Output if is_all(Protocol::V2) => {
            builder.exact_output_along(V2_SWAP_EXACT_OUT, v2_path(swap.only_path()?))?
        }
        Exact::Output if is_all(Protocol::V3) => {
            builder.exact_output_along(V3_SWAP_EXACT_OUT, v3_path(swap.only_path()?, Exact::Output))?
        }
        Exact::Output => builder.exact_output()?,
    }
    let change = (!swap.pays_native && !pays_pair).then_some(first.from);
    Some((builder.finish(venue, change), first.contract().filter(|_| pays_pair).unwrap_or(venue.router)))
}

impl<'a> Builder<'a> {
    fn new(swap: &'a Swap<'a>, venue: &contracts::V4, wrapper: Address) -> Option<Self> {
        Some(Self {
            swap,
            version: venue.router_version,
            wrapper,
            commands: Program::default(),
            held: if swap.pays_native { NATIVE } else { swap.hops().next()?.from },
            is_in_wallet: !swap.pays_native,
            is_in_pair: false,
        })
    }

    /// What the router still has of the token `change` goes back to the wallet.
    fn finish(mut self, venue: &contracts::V4, change: Option<Address>) -> Execution {
        let returns_native = self.commands.0.last() == Some(&UNWRAP_WETH);
        if let Some(token) = change {
            self.commands.add(SWEEP, (token.0, self.swap.wallet.0, U256::ZERO).abi_encode_params());
        }
        let Program(commands, inputs) = self.commands;
        let deadline = U256::from(self.swap.deadline);
        let data = UniversalRouter::executeCall { commands: commands.into(), inputs, deadline }.abi_encode();
        let trail =
            if returns_native { NativeTrail::LastUnwrapping(self.wrapper) } else { NativeTrail::Kept };
        Execution { call: self.swap.call(venue.router, data), trail, uses_permit2: true }
    }

    fn exact_input(&mut self) -> Option<()> {
        let swap = self.swap;
        let Some(path) = swap.only_path() else { return self.split() };
        let recipient = self.final_recipient(path.last()?.currencies().1);
        self.convert_to(path.first()?.currencies().0)?;
        self.follow(
            path,
            if self.is_in_wallet { swap.most_in.0 } else { ITS_BALANCE },
            swap.least_out,
            recipient,
        )?;
        self.deliver(self.held);
        Some(())
    }

    /// Each part leaves its output in the router, and the least is checked once, of them all.
    fn split(&mut self) -> Option<()> {
        let (swap, mut input, is_in_wallet, mut has_native) =
            (self.swap, self.held, self.is_in_wallet, false);
        for (path, amount) in swap.portions() {
            let takes = path.first()?.currencies().0;
            self.is_in_wallet = is_in_wallet && takes == input;
            if input == NATIVE && takes == self.wrapper {
                self.commands.add(WRAP_ETH, (ROUTER, amount.0).abi_encode_params());
            } else if input == self.wrapper && takes == NATIVE {
                if is_in_wallet {
                    self.take_from_wallet(amount)?;
                } else {
                    // The router can only unwrap all that it has, so later parts start from the native coin.
                    input = NATIVE;
                }
                self.commands.add(UNWRAP_WETH, (ROUTER, U256::ZERO).abi_encode_params());
            }
            self.follow(path, amount.0, Amount::ZERO, ROUTER)?;
            has_native |= self.held == NATIVE;
        }
        if has_native {
            self.commands.add(WRAP_ETH, (ROUTER, ITS_BALANCE).abi_encode_params());
        }
        if swap.receives_native {
            self.return_native(self.wrapper, swap.least_out);
        } else {
            self.commands.add(
                SWEEP,
                (swap.hops().next_back()?.to.0, swap.wallet.0, swap.least_out.0).abi_encode_params(),
            );
        }
        Some(())
    }

    /// A command for each hop. The first spends `paid`, and each other all that the one before it left in the router.
    fn follow(&mut self, path: &[Hop], paid: U256, least_out: Amount, last_recipient: Raw) -> Option<()> {
        for (at, hop) in path.iter().enumerate() {
            let (takes, pays) = hop.currencies();
            if at > 0 {
                self.convert_to(takes)?;
            }
            let amount = if at == 0 { paid } else { ITS_BALANCE };
            let (least, recipient) =
                if at + 1 == path.len() { (least_out, last_recipient) } else { (Amount::ZERO, ROUTER) };
            match hop.pool {
                Pool::V2(_) => {
                    let amount = if std::mem::take(&mut self.is_in_pair) { ALREADY_PAID } else { amount };
                    self.add_swap(V2_SWAP_EXACT_IN, recipient, amount, least, v2_path(&[*hop]))
                }
                Pool::V3(_) => {
                    self.add_swap(V3_SWAP_EXACT_IN, recipient, amount, least, v3_path(&[*hop], Exact::Input))
                }
                Pool::V4(_) => {
                    // Paying first lets the swap use what really arrived, which a token's fee makes less.
                    let mut actions = Program::default();
                    actions.add(SETTLE, (takes.0, amount, self.is_in_wallet).abi_encode_params());
                    actions.add(SWAP_EXACT_IN_SINGLE, self.v4_swap(hop, OPEN, least)?);
                    actions.add(TAKE, (pays.0, recipient, OPEN.0).abi_encode_params());
                    self.commands.add(V4_SWAP, actions.encode());
                }
            }
            (self.held, self.is_in_wallet) = (pays, false);
        }
        Some(())
    }

    /// Only within V4, which can swap backwards from the output and settle once.
    fn exact_output(&mut self) -> Option<()> {
        let (swap, path) = (self.swap, self.swap.only_path()?);
        let (takes, pays) = (path.first()?.currencies().0, path.last()?.currencies().1);
        let is_joined = path.windows(2).all(|pair| pair[0].currencies().1 == pair[1].currencies().0);
        // What is left over goes back as the native coin, so the wallet must have paid in that.
        if !is_joined || (takes == NATIVE && !swap.pays_native) {
            return None;
        }
        self.convert_to(takes)?;
        let mut actions = Program::default();
        for (at, hop) in path.iter().enumerate().rev() {
            let wanted = if at + 1 == path.len() { swap.least_out } else { OPEN };
            actions.add(
                SWAP_EXACT_OUT_SINGLE,
                self.v4_swap(hop, wanted, if at == 0 { swap.most_in } else { u128::MAX.into() })?,
            );
        }
        actions.add(SETTLE, (takes.0, OPEN.0, self.is_in_wallet).abi_encode_params());
        // The amount is named, so that a pool which runs dry makes it revert instead of paying less.
        actions.add(TAKE, (pays.0, self.final_recipient(pays), swap.least_out.0).abi_encode_params());
        self.commands.add(V4_SWAP, actions.encode());
        self.deliver(pays);
        if swap.pays_native {
            self.return_native(takes, Amount::ZERO);
        }
        Some(())
    }

    /// Within V2 or within V3.
    fn exact_output_along(&mut self, command: u8, path: impl SolValue) -> Option<()> {
        let swap = self.swap;
        let (takes, pays) = (swap.hops().next()?.from, swap.hops().next_back()?.to);
        self.convert_to(takes)?;
        self.add_swap(command, self.final_recipient(pays), swap.least_out.0, swap.most_in, path);
        self.deliver(pays);
        if swap.pays_native {
            self.return_native(takes, Amount::ZERO);
        }
        Some(())
    }

    /// Between the native coin and its wrapped form.
    fn convert_to(&mut self, currency: Address) -> Option<()> {
        if self.held == NATIVE && currency == self.wrapper {
            self.commands.add(WRAP_ETH, (ROUTER, ITS_BALANCE).abi_encode_params());
        } else if self.held == self.wrapper && currency == NATIVE {
            if std::mem::take(&mut self.is_in_wallet) {
                self.take_from_wallet(self.swap.most_in)?;
            }
            self.commands.add(UNWRAP_WETH, (ROUTER, U256::ZERO).abi_encode_params());
        }
        Some(())
    }

    /// Of the wrapped coin.
    fn take_from_wallet(&mut self, amount: Amount) -> Option<()> {
        let amount = U160::checked_from_limbs_slice(amount.0.as_limbs())?;
        self.commands.add(PERMIT2_TRANSFER_FROM, (self.wrapper.0, ROUTER, amount).abi_encode_params());
        Some(())
    }

    fn final_recipient(&self, currency: Address) -> Raw {
        if currency == NATIVE || self.swap.receives_native { ROUTER } else { self.swap.wallet.0 }
    }

    /// What `final_recipient` left in the router.
    fn deliver(&mut self, currency: Address) {
        if self.swap.receives_native {
            self.return_native(currency, self.swap.least_out);
        } else if currency == NATIVE {
            self.commands.add(WRAP_ETH, (self.swap.wallet.0, ITS_BALANCE).abi_encode_params());
        }
    }

    /// Always by way of the wrapper: the coin itself leaves no log, and the receipt must show what came back.
    fn return_native(&mut self, held: Address, least: Amount) {
        if held == NATIVE {
            self.commands.add(WRAP_ETH, (ROUTER, ITS_BALANCE).abi_encode_params());
        }
        self.commands.add(UNWRAP_WETH, (self.swap.wallet.0, least.0).abi_encode_params());
    }

    fn add_swap<Path: SolValue>(
        &mut self,
        command: u8,
        recipient: Raw,
        amount: U256,
        least: Amount,
        path: Path,
    ) {
        let input = match self.version {
            UniversalRouterVersion::Plain => {
                (recipient, amount, least.0, path, self.is_in_wallet).abi_encode_params()
            }
            UniversalRouterVersion::WithHopPrices => {
                (recipient, amount, least.0, path, self.is_in_wallet, Vec::<U256>::new()).abi_encode_params()
            }
        };
        self.commands.add(command, input);
    }

    #[allow(non_snake_case, reason = "the contract's own names")]
    fn v4_swap(&self, hop: &Hop, amount: Amount, limit: Amount) -> Option<Vec<u8>> {
        let Pool::V4(key) = hop.pool else { return None };
        let (amount, limit) = (amount.0.try_into().ok()?, limit.0.try_into().ok()?);
        let (zeroForOne, key, hookData) = (hop.currencies().0 == key.currency0, key.to_abi(), Bytes::new());
        Some(match self.version {
            UniversalRouterVersion::Plain => {
                V4::SwapParams { key, zeroForOne, amount, limit, hookData }.abi_encode()
            }
            UniversalRouterVersion::WithHopPrices => {
                V4::PricedSwapParams { key, zeroForOne, amount, limit, minHopPriceX36: U256::ZERO, hookData }
                    .abi_encode()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use alloy::primitives::{b256, keccak256};

    use super::*;
    use crate::venues::{Part, PoolKey};

    /// No chain here runs 2.1.2. Each hash is that of the calldata which `@uniswap/universal-router-sdk` 5.13.1 and
    /// `@uniswap/v4-sdk` 2.4.1 encode for the same commands.
    #[test]
    fn the_production_routers_calldata_is_what_uniswaps_own_sdk_encodes() {
        let [wrapper, dollar, token, wallet, hooks] =
            [1, 2, 3, 4, 5].map(|byte| Address(Raw::repeat_byte(byte)));
        let hop = |from, to, pool| Hop {
            from,
            to,
            pool,
            venue: 0,
            fee: 500,
            from_depth: OPEN,
            to_depth: OPEN,
            rate: (OPEN, OPEN),
        };
        let v4 = |currency0, currency1| {
            Pool::V4(PoolKey { currency0, currency1, fee: 3_000, tick_spacing: 60, hooks })
        };
        let buy = hop(wrapper, token, v4(NATIVE, token));
        let (v2, v3) = (hop(token, wrapper, Pool::V2(hooks)), hop(wrapper, dollar, Pool::V3(hooks)));
        let two_of_v4 = [hop(dollar, wrapper, v4(NATIVE, dollar)), buy];
        let cases: [(&[Hop], Exact, [bool; 2], _); 7] = [
            (
                &[buy],
                Exact::Input,
                [true, false],
                b256!("0xd71169ed08c2ad1e3e04c453386b70ec86feae8fefd9d59acfc54296de1d16b5"),
            ),
            (
                &[buy.reversed()],
                Exact::Input,
                [false, true],
                b256!("0x4f50f7e831483ab95628a59548f470739a40c61763e5ce9f350091e0eabae034"),
            ),
            (
                &[buy],
                Exact::Input,
                [false, false],
                b256!("0xf20dce2ab3d8f36c28b10c0627a7d740e2351083c51dc380cf90e59bec4821f0"),
            ),
            (
                &[v2, v3],
                Exact::Input,
                [false, false],
                b256!("0xf773a74d13fb7fd71c8f034e045bbab88cf9cf70ede3976595bd37cd7039a0b0"),
            ),
            (
                &[v3.reversed(), buy],
                Exact::Input,
                [false, false],
                b256!("0x6b611e09546ba97b9a2e4e41c1b584a3a3218325485f41d329d29f815917ab27"),
            ),
            (
                &[buy],
                Exact::Output,
                [true, false],
                b256!("0x0e527ad7dc0674fe6c9de98eb1c4ca7d3e32dea1c64d43bfdb9ea297259942eb"),
            ),
            (
                &two_of_v4,
                Exact::Output,
                [false, false],
                b256!("0x1f91664658ee7f3c39d6f88fe133d59fc8cfab28f812f0572d17e5a938f20399"),
            ),
        ];
        let venue = contracts::built_in().remove(0).v4.unwrap();
        for (at, (path, exact, [pays_native, receives_native], expected)) in cases.into_iter().enumerate() {
            let swap = Swap {
                parts: &[Part::whole(path.to_vec())],
                exact,
                most_in: 1_000.into(),
                least_out: 900.into(),
                pays_native,
                receives_native,
                wallet,
                deadline: 1_700_000_000,
            };
            assert_eq!(
                keccak256(execution(&swap, &venue, wrapper).unwrap().call.data),
                expected,
                "case {at}"
            );
        }
    }
}
