//! A plan for calldata that somebody else chose. Nothing says beforehand what it may do, so its bounds are what a
//! first simulation shows, and policy and the owner judge those.

use std::collections::BTreeSet;

use countersign_providers::{
    Chain,
    tokens::{logs::Transfer, probe::Probe},
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Receive, Spend, rounding},
    effects::{Effects, Ledger},
    plan::{Call, Evidence, NativeTrail, Step},
    policy::DEFAULT_SLIPPAGE,
    refusal::Refusal,
};
use countersign_store::tokens;

use crate::Market;

/// A smaller argument is taken for an amount. Grinding an address to fit in so few takes 2^56 tries.
const MOST_AMOUNT_BYTES: usize = 13;

impl Market {
    /// With `approved`, what arrives may not fall below what the owner was shown. Also gives all who get anything in it.
    pub async fn foreign_step(
        &self,
        chain: &Chain,
        wallet: Address,
        label: String,
        call: Call,
        approved: Option<&Bounds>,
    ) -> Result<(Step, Vec<Address>), Refusal> {
        let named = addresses_in(&call.data);
        let allowance = |spender| Probe::Allowance { contract: call.to, owner: wallet, spender };
        let is_token = chain.probe_untrusted(&[allowance(wallet)]).await? != [None];
        let mut watched = self.own_balances(chain, wallet, call.to).await?;
        watched.extend(named.iter().filter(|_| is_token).map(|spender| allowance(*spender)));
        let evidence = Evidence::Receipt(NativeTrail::Untraced(chain.info.wrapped_native));
        let step = Step { evidence, ..Step::call(label, chain.key(), call.clone(), Bounds::default()) };
        let simulation = chain.simulate_watching(wallet, std::slice::from_ref(&step), watched).await?;
        let (effects, transfers) =
            (Effects::combined(wallet, &simulation.effects), simulation.transfers.concat());
        let mut bounds = own_bounds(&effects, wallet, &call, approved);
        let others = beneficiaries(chain, wallet, &call, &bounds, &transfers).await?;
        bounds
            .receive
            .extend(others.into_iter().map(|(asset, to)| Receive::at_least(asset, to, Amount::ZERO)));
        let paid: BTreeSet<Address> =
            transfers.iter().map(|one| one.to).filter(|to| *to != Address::ZERO).collect();
        Ok((Step { bounds, ..step }, paid.into_iter().collect()))
    }

    /// A token can move without a log. One that a stranger sent is not watched: it could fake a loss in any call.
    async fn own_balances(
        &self,
        chain: &Chain,
        holder: Address,
        callee: Address,
    ) -> Result<Vec<Probe>, Refusal> {
        let verified = self.verified_tokens(chain).await?;
        let received =
            tokens::received_by(&self.pool, holder, chain.key()).await?.into_iter().chain([callee]);
        let assets = verified
            .iter()
            .map(|known| known.token.asset)
            .chain(received.map(|contract| Asset::Erc20 { contract }));
        let probes: Vec<Probe> = assets.map(|asset| Probe::Balance { holder, asset }).collect();
        let balances = chain.probe_untrusted(&probes).await?;
        let matters = |(probe, balance): &(Probe, Option<Amount>)| {
            let is_callee = *probe == Probe::Balance { holder, asset: Asset::Erc20 { contract: callee } };
            balance.is_some_and(|balance| is_callee || !balance.is_zero())
        };
        Ok(probes.into_iter().zip(balances).filter(matters).map(|(probe, _)| probe).collect())
    }
}

fn own_bounds(effects: &Effects, wallet: Address, call: &Call, approved: Option<&Bounds>) -> Bounds {
    let mut bounds = Bounds { approvals: effects.approvals.clone(), ..Bounds::default() };
    for loss in effects.losses.iter().filter(|loss| loss.asset != Asset::Native) {
        // A token that rounds otherwise than it did a moment ago has not changed the terms.
        let shown = approved.map_or(Amount::ZERO, |bounds| bounds.most_spent(loss.asset));
        let is_as_shown = loss.amount <= shown.saturating_add(rounding(loss.asset, shown));
        bounds
            .spend
            .push(Spend::up_to(loss.asset, if is_as_shown { loss.amount.min(shown) } else { loss.amount }));
    }
    for gain in effects.gains.iter().filter(|gain| gain.holder == wallet) {
        let shown = approved.map_or(Amount::ZERO, |bounds| bounds.least_received(wallet, gain.asset));
        let least = gain.amount.less(DEFAULT_SLIPPAGE).max(shown.min(gain.amount));
        bounds.receive.push(Receive::at_least(gain.asset, wallet, least));
    }
    // All of the value, since nothing makes the contract give change.
    bounds.spend.extend((!call.value.is_zero()).then(|| Spend::up_to(Asset::Native, call.value)));
    bounds
}

/// Who else gains by the call, each with an asset. An allowed function must not become a way to pay a stranger, whether
/// from the wallet, with what it bought, through other hands, or as a credit in the contract's own books.
async fn beneficiaries(
    chain: &Chain,
    wallet: Address,
    call: &Call,
    own: &Bounds,
    transfers: &[Transfer],
) -> Result<BTreeSet<(Asset, Address)>, Refusal> {
    let is_third_party = |to: &Address| ![wallet, call.to, Address::ZERO].contains(to);
    let is_named = |to: &Address| call.data.windows(20).any(|bytes| bytes == to.0.as_slice());
    // The wrapper gains the coin in every swap that wraps.
    let payments =
        transfers.iter().filter(|one| (one.asset, one.to) != (Asset::Native, chain.info.wrapped_native));
    let mut ledger = Ledger::default();
    payments.clone().for_each(|one| ledger.transfer(one.asset, one.from, one.to, one.amount));
    let direct =
        payments.filter(|one| one.from == wallet || is_named(&one.to)).map(|one| (one.asset, one.to));
    let mut all: BTreeSet<(Asset, Address)> = direct.filter(|(_, to)| is_third_party(to)).collect();

    let gains = ledger.into_effects(wallet, Vec::new()).gains;
    let is_explained = |address: &Address| {
        transfers.iter().any(|one| one.to == *address || one.asset.contract() == Some(*address))
            || own.approvals.iter().any(|approval| [approval.contract, approval.spender].contains(address))
    };
    let at_stake = own.spend.first().map_or(Asset::Native, |bound| bound.asset);
    let credited = likely_addresses(&call.data).filter(|address| !is_explained(address));
    let indirect: Vec<(Asset, Address)> = gains
        .iter()
        .map(|gain| (gain.asset, gain.holder))
        .chain(credited.map(|address| (at_stake, address)))
        .filter(|(_, to)| {
            is_third_party(to) && chain.info.name_of(*to).is_none() && !chain.info.is_anchor(*to)
        })
        .collect();
    // A pool gains in every swap, and gives its price for it.
    let pools = chain.identify_pools(&Vec::from_iter(indirect.iter().map(|(_, to)| *to))).await?;
    all.extend(indirect.into_iter().zip(pools).filter(|(_, pool)| pool.is_none()).map(|(paid, _)| paid));
    Ok(all)
}

/// The arguments that look like an address and not like a number or a hash, also in calls that are nested in this one.
fn likely_addresses(data: &[u8]) -> impl Iterator<Item = Address> {
    let address_at = move |at: usize, is_nested: bool| {
        let (padding, bytes) = data.get(at..at + 32)?.split_at(12);
        let telling = bytes.iter().filter(|byte| ![0x00, 0xff].contains(*byte)).count();
        // Read 4 bytes late, any number looks larger, and ends in the zeros with which the next begins.
        let is_likely = match is_nested {
            true => telling > MOST_AMOUNT_BYTES && bytes[16..] != [0; 4],
            false => telling > 1 && bytes[..20 - MOST_AMOUNT_BYTES].iter().any(|byte| *byte != 0),
        };
        (padding == [0; 12] && is_likely).then(|| Address(alloy_primitives::Address::from_slice(bytes)))
    };
    // Each nested call's selector moves its arguments on by 4 bytes. Read too early, an address still looks like one.
    (4..data.len())
        .step_by(32)
        .filter_map(move |at| [8, 4, 0].into_iter().find_map(|shift| address_at(at + shift, shift > 0)))
}

/// The last 20 bytes of each argument, whatever stands before them: older contracts ignore that.
fn addresses_in(data: &[u8]) -> BTreeSet<Address> {
    let words = data.get(4..).unwrap_or_default().as_chunks::<32>().0.iter();
    words
        .map(|word| Address(alloy_primitives::Address::from_word(word.into())))
        .filter(|address| *address != Address::ZERO)
        .collect()
}

#[cfg(test)]
mod tests {
    use alloy_primitives::{U256, address, keccak256};

    use super::*;

    #[test]
    fn an_address_is_told_from_other_arguments_at_any_depth() {
        let friend = address!("0x52908400098527886e0f7030069857d2e4169ee7");
        let word = |number: U256| number.to_be_bytes::<32>().to_vec();
        let call = |arguments: &[Vec<u8>]| [vec![1, 2, 3, 4], arguments.concat()].concat();
        let nested =
            |inner: Vec<u8>| call(&[word(U256::from(32)), word(U256::from(inner.len())), inner, vec![0; 28]]);
        let others = [
            word(U256::from(10u128.pow(30) + 12_345)),
            word(U256::MAX >> 96),
            word(U256::ZERO),
            keccak256("a hash").to_vec(),
            word(U256::from(32)),
            b"a note of just thirty-two bytes.".to_vec(),
        ];
        assert_eq!(likely_addresses(&call(&others)).count(), 0);
        let plain = call(&[word(U256::ONE), friend.into_word().to_vec(), word(U256::ONE)]);
        for data in [plain.clone(), nested(plain.clone()), nested(nested(plain))] {
            assert_eq!(Vec::from_iter(likely_addresses(&data)), [Address(friend)]);
        }
    }
}
