//! What token contracts say that they did. A contract can say anything, so simulation uses this only to learn
//! which balances to read.

use alloy::{
    primitives::{Log, U256, address},
    sol_types::SolEvent,
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Approval, Extent},
};

use crate::{
    abi::{Erc20, Erc404, Erc721, Erc1155, Permit2, Wrapper},
    chain::contracts::PERMIT2,
};

/// Where a simulation's trace logs the native coin's movements, in the form of a token's.
const TRACER: alloy::primitives::Address = address!("0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee");
/// Where chains do the same: Ethereum under EIP-7708, and Polygon, which logs each fee there too.
const COIN_LOGGERS: [alloy::primitives::Address; 2] = [
    address!("0xfffffffffffffffffffffffffffffffffffffffe"),
    address!("0x0000000000000000000000000000000000001010"),
];

#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub asset: Asset,
    pub from: Address,
    pub to: Address,
    pub amount: Amount,
}

/// ERC-20 and ERC-721 share their events' signatures and differ in how many topics they have.
pub(crate) fn event<E: SolEvent>(log: &Log, topics: usize) -> Option<E> {
    (log.topics().len() == topics && log.topics()[0] == E::SIGNATURE_HASH)
        .then(|| E::decode_log_data(&log.data).ok())?
}

pub(crate) fn is_of_the_coin(log: &Log) -> bool {
    log.address == TRACER || COIN_LOGGERS.contains(&log.address)
}

/// Of tokens, and never of the native coin.
pub fn transfers(log: &Log) -> Vec<Transfer> {
    if is_of_the_coin(log) { Vec::new() } else { transfers_of_anything(log) }
}

/// Those of one transaction's tokens. The first ERC-404 tokens use the standard event only for their NFTs.
pub(crate) fn transfers_in(logs: &[Log]) -> Vec<Transfer> {
    let mut all: Vec<Transfer> = logs.iter().flat_map(transfers).collect();
    let otherwise: Vec<Transfer> = logs
        .iter()
        .filter_map(|log| {
            let (e, asset) =
                (event::<Erc404::ERC20Transfer>(log, 3)?, Asset::Erc20 { contract: Address(log.address) });
            let moved = Transfer { asset, from: Address(e.from), to: Address(e.to), amount: Amount(e.value) };
            all.iter().all(|standard| standard.asset != asset).then_some(moved)
        })
        .collect();
    all.extend(otherwise);
    all
}

/// With the native coin's, which a simulation traces.
pub(crate) fn traced_transfers(logs: &[Log]) -> Vec<Transfer> {
    // A node that both traces and follows EIP-7708 tells each movement twice.
    let is_traced = logs.iter().any(|log| log.address == TRACER);
    let is_told = |log: &&Log| if is_traced { log.address == TRACER } else { is_of_the_coin(log) };
    let coins = logs.iter().filter(is_told).flat_map(transfers_of_anything);
    coins.map(|one| Transfer { asset: Asset::Native, ..one }).chain(transfers_in(logs)).collect()
}

fn transfers_of_anything(log: &Log) -> Vec<Transfer> {
    let contract = Address(log.address);
    let moved = |asset, from, to, amount| Transfer {
        asset,
        from: Address(from),
        to: Address(to),
        amount: Amount(amount),
    };
    if let Some(e) = event::<Erc20::Transfer>(log, 3) {
        vec![moved(Asset::Erc20 { contract }, e.from, e.to, e.value)]
    } else if let Some(e) = event::<Erc721::Transfer>(log, 4) {
        vec![moved(Asset::Erc721 { contract, token_id: e.tokenId }, e.from, e.to, U256::ONE)]
    } else if let Some(e) = event::<Erc1155::TransferSingle>(log, 4) {
        vec![moved(Asset::Erc1155 { contract, token_id: e.id }, e.from, e.to, e.value)]
    } else if let Some(e) = event::<Erc1155::TransferBatch>(log, 4) {
        let items = e.ids.into_iter().zip(e.values);
        items
            .map(|(token_id, value)| moved(Asset::Erc1155 { contract, token_id }, e.from, e.to, value))
            .collect()
    } else {
        Vec::new()
    }
}

/// Every approval by `owner` that the log announces. An allowance that was only used up is announced too.
pub fn approval(log: &Log, owner: Address) -> Option<Approval> {
    any_approval(log).filter(|(by, _)| *by == owner).map(|(_, approval)| approval)
}

/// With the owner who gave it.
pub fn any_approval(log: &Log) -> Option<(Address, Approval)> {
    if log.address == PERMIT2.0 {
        let given = event::<Permit2::Approval>(log, 4).map(|e| (e.owner, e.token, e.spender, e.amount));
        let (by, token, spender, amount) = given
            .or_else(|| event::<Permit2::Permit>(log, 4).map(|e| (e.owner, e.token, e.spender, e.amount)))?;
        let extent = Extent::Permit2(Amount(U256::from(amount)));
        return Some((Address(by), Approval { contract: Address(token), spender: Address(spender), extent }));
    }
    let (by, spender, extent) = if let Some(e) = event::<Erc20::Approval>(log, 3) {
        (e.owner, e.spender, Extent::Allowance(Amount(e.value)))
    } else if let Some(e) = event::<Erc721::Approval>(log, 4) {
        (e.owner, e.approved, Extent::Item(e.tokenId))
    } else {
        let e = event::<Erc721::ApprovalForAll>(log, 3).filter(|e| e.approved)?;
        (e.owner, e.operator, Extent::WholeCollection)
    };
    (!spender.is_zero()).then_some((
        Address(by),
        Approval { contract: Address(log.address), spender: Address(spender), extent },
    ))
}

/// Each transfer with its log's place, and with WETH9's `Deposit` and `Withdrawal` read as the mint and the burn that they are.
pub fn transfers_with_wrapping(logs: &[Log], wrapper: Address) -> Vec<(usize, Transfer)> {
    let asset = Asset::Erc20 { contract: wrapper };
    let mut all: Vec<(usize, Transfer)> = logs
        .iter()
        .enumerate()
        .flat_map(|(at, log)| transfers(log).into_iter().map(move |one| (at, one)))
        .collect();
    if !all.iter().any(|(_, one)| one.asset == asset && [one.from, one.to].contains(&Address::ZERO)) {
        for (at, log) in logs.iter().enumerate().filter(|(_, log)| log.address == wrapper.0) {
            let minted =
                event::<Wrapper::Deposit>(log, 2).map(|e| (Address::ZERO, Address(e.holder), e.value));
            let moved = minted.or_else(|| {
                event::<Wrapper::Withdrawal>(log, 2).map(|e| (Address(e.holder), Address::ZERO, e.value))
            });
            all.extend(
                moved.map(|(from, to, amount)| (at, Transfer { asset, from, to, amount: Amount(amount) })),
            );
        }
        all.sort_by_key(|(at, _)| *at);
    }
    all
}

/// Each amount of the native coin that `holder` wrapped, and each that it unwrapped. WETH9 tells it with `Deposit`
/// and `Withdrawal`; Arbitrum's wrapper, with a mint and a burn. A wrapper that does both is counted once.
pub fn wrapping(logs: &[Log], wrapper: Address, holder: Address) -> (Vec<Amount>, Vec<Amount>) {
    let all = transfers_with_wrapping(logs, wrapper);
    let between = |from, to| {
        let own = all
            .iter()
            .map(|(_, one)| one)
            .filter(|one| (one.asset.contract(), one.from, one.to) == (Some(wrapper), from, to));
        own.map(|one| one.amount).collect()
    };
    (between(Address::ZERO, holder), between(holder, Address::ZERO))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WRAPPER: Address = Address(alloy::primitives::Address::repeat_byte(1));
    const ROUTER: Address = Address(alloy::primitives::Address::repeat_byte(2));

    fn log(event: &impl SolEvent) -> Log {
        Log { address: WRAPPER.0, data: event.encode_log_data() }
    }

    #[test]
    fn both_kinds_of_wrapper_are_read_and_neither_twice() {
        let withdrawal = log(&Wrapper::Withdrawal { holder: ROUTER.0, value: U256::from(7) });
        let burn = log(&Erc20::Transfer { from: ROUTER.0, to: Address::ZERO.0, value: U256::from(7) });
        for logs in [vec![withdrawal.clone()], vec![burn.clone()], vec![withdrawal, burn]] {
            assert_eq!(wrapping(&logs, WRAPPER, ROUTER), (vec![], vec![7.into()]));
            assert_eq!(wrapping(&logs, ROUTER, ROUTER), (vec![], vec![]));
        }
    }

    #[test]
    fn a_trace_of_the_coin_is_not_taken_for_a_token() {
        let paid = log(&Erc20::Transfer { from: ROUTER.0, to: WRAPPER.0, value: U256::from(7) });
        for address in COIN_LOGGERS {
            let traced = [Log { address, ..paid.clone() }];
            assert!(transfers_in(&traced).is_empty());
            assert_eq!(
                Vec::from_iter(traced_transfers(&traced).iter().map(|one| one.asset)),
                [Asset::Native]
            );
        }
    }

    #[test]
    fn a_transfer_that_a_token_logs_in_two_forms_counts_once() {
        let (from, to, value) = (ROUTER.0, WRAPPER.0, U256::from(7));
        let (own, standard) =
            (log(&Erc404::ERC20Transfer { from, to, value }), log(&Erc20::Transfer { from, to, value }));
        for logs in [vec![own.clone()], vec![own, standard]] {
            assert_eq!(Vec::from_iter(transfers_in(&logs).iter().map(|one| one.amount)), [Amount(value)]);
        }
    }

    #[test]
    fn an_nfts_id_is_not_taken_for_an_amount() {
        let token_id = U256::from(900);
        let moved = transfers(&log(&Erc721::Transfer { from: ROUTER.0, to: WRAPPER.0, tokenId: token_id }));
        assert_eq!(
            (moved[0].asset, moved[0].amount),
            (Asset::Erc721 { contract: WRAPPER, token_id }, Amount::ONE)
        );
    }
}
