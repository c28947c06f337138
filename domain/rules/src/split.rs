//! How to divide a swap between paths, so that the most is left once gas is paid.

use crate::amount::{Amount, Bps};

/// Each costs gas, and a further one seldom earns it.
const MOST_PARTS: usize = 5;
/// The share that is moved from one part to another at first, and at last.
const FIRST_STEP: u32 = 2_048;
const LAST_STEP: u32 = 8;
/// What a new part is tried with, before the shares are settled.
const TRIAL_SHARES: [u32; 8] = [100, 300, 800, 1_500, 2_500, 4_000, 6_000, 8_500];
const FEE_UNIT: u32 = 1_000_000;

/// What a pool pays for any amount.
#[derive(Clone, Debug)]
pub enum Curve {
    /// The fee is in millionths.
    ConstantProduct { from_depth: Amount, to_depth: Amount, fee: u32 },
    /// Amounts and their quotes, both rising. A pool's price only worsens as it is traded, so the straight line between
    /// two quotes never promises too much.
    Quoted(Vec<(Amount, Amount)>),
}

/// In one direction.
#[derive(Clone, Debug)]
pub struct Pool {
    pub curve: Curve,
    /// Of one swap through it.
    pub gas: u64,
}

/// Paths may share a pool, and then move its price for each other.
pub struct Network<'a> {
    pub pools: &'a [Pool],
    /// Each is a list of places in `pools`.
    pub paths: &'a [Vec<usize>],
    pub amount: Amount,
    /// What so much gas is worth in the token that is received.
    pub worth_of_gas: &'a dyn Fn(u64) -> Amount,
    /// What any split takes on top of its pools' gas.
    pub splitting_gas: u64,
}

/// A place in the network's paths, and its share.
pub type Parts = Vec<(usize, Bps)>;

#[derive(Clone, Debug)]
pub struct Split {
    /// The shares make a whole.
    pub parts: Parts,
    pub amount_out: Amount,
    /// Without what every swap takes, however it is routed.
    pub gas: u64,
    /// After that gas.
    pub left: Amount,
}

/// What each share of `amount` comes to. The last takes what rounding leaves.
pub fn portions(amount: Amount, shares: impl ExactSizeIterator<Item = Bps>) -> impl Iterator<Item = Amount> {
    let count = shares.len();
    shares.enumerate().scan(amount, move |left, (at, share)| {
        let portion = if at + 1 == count { *left } else { amount.portion(share) };
        *left = left.saturating_sub(portion);
        Some(portion)
    })
}

impl Curve {
    pub fn output(&self, amount: Amount) -> Amount {
        match self {
            Self::ConstantProduct { from_depth, to_depth, fee } => {
                let kept = amount.times(FEE_UNIT.saturating_sub(*fee).into());
                to_depth.scaled(kept, from_depth.times(FEE_UNIT.into()).saturating_add(kept))
            }
            Self::Quoted(quotes) => {
                let after = quotes.partition_point(|(paid, _)| *paid <= amount);
                let (paid, got) = after.checked_sub(1).map(|at| quotes[at]).unwrap_or_default();
                let Some((more_paid, more_got)) = quotes.get(after) else { return got };
                let gain = more_got.saturating_sub(got);
                got.saturating_add(gain.scaled(amount.saturating_sub(paid), more_paid.saturating_sub(paid)))
            }
        }
    }
}

impl Network<'_> {
    /// It has one part if no split leaves more. `None` with no path.
    pub fn best(&self) -> Option<Split> {
        let whole = (0..self.paths.len()).map(|path| self.split(vec![(path, Bps::WHOLE)]));
        let mut best = whole.max_by_key(|split| split.left)?;
        // Every round gains something, so the limit only bounds the work.
        for _ in 0..MOST_PARTS * 2 {
            let changed = self.with_one_more(&best).into_iter().chain(self.with_one_less(&best));
            match changed.max_by_key(|split| split.left).filter(|split| split.left > best.left) {
                Some(better) => best = better,
                None => break,
            }
        }
        Some(best)
    }

    /// What goes into each pool, and what comes out of them all.
    pub fn flows(&self, parts: &[(usize, Bps)]) -> (Vec<Amount>, Amount) {
        let (mut paid, mut got) =
            (vec![Amount::ZERO; self.pools.len()], vec![Amount::ZERO; self.pools.len()]);
        let mut total = Amount::ZERO;
        for ((path, _), mut amount) in
            parts.iter().zip(portions(self.amount, parts.iter().map(|(_, share)| *share)))
        {
            for &pool in &self.paths[*path] {
                paid[pool] = paid[pool].saturating_add(amount);
                let in_all = self.pools[pool].curve.output(paid[pool]);
                amount = in_all.saturating_sub(std::mem::replace(&mut got[pool], in_all));
            }
            total = total.saturating_add(amount);
        }
        (paid, total)
    }

    pub fn split(&self, parts: Parts) -> Split {
        let of_pools =
            parts.iter().flat_map(|(path, _)| &self.paths[*path]).map(|pool| self.pools[*pool].gas);
        let gas = of_pools.fold(if parts.len() > 1 { self.splitting_gas } else { 0 }, u64::saturating_add);
        let (_, amount_out) = self.flows(&parts);
        Split { parts, amount_out, gas, left: amount_out.saturating_sub((self.worth_of_gas)(gas)) }
    }

    /// The path that looks best when the others make room for it evenly.
    fn with_one_more(&self, split: &Split) -> Option<Split> {
        let is_unused =
            |path: &usize| split.parts.len() < MOST_PARTS && split.parts.iter().all(|(used, _)| used != path);
        let trials =
            (0..self.paths.len()).filter(is_unused).flat_map(|path| TRIAL_SHARES.map(|share| (path, share)));
        let tried = trials.map(|(path, share)| {
            let mut parts = split.parts.clone();
            parts.iter_mut().for_each(|(_, own)| own.0 = own.0 * (Bps::WHOLE.0 - share) / Bps::WHOLE.0);
            parts.push((path, Bps(Bps::WHOLE.0 - parts.iter().map(|(_, own)| own.0).sum::<u32>())));
            self.split(parts)
        });
        Some(self.settled(tried.max_by_key(|split| split.left)?.parts))
    }

    fn with_one_less(&self, split: &Split) -> impl Iterator<Item = Split> {
        (0..split.parts.len()).filter(|_| split.parts.len() > 2).map(|at| {
            let mut parts = split.parts.clone();
            let (_, freed) = parts.remove(at);
            parts[0].1.0 += freed.0;
            self.settled(parts)
        })
    }

    /// Moves ever smaller shares from one part to another, for as long as that gives more.
    fn settled(&self, mut parts: Parts) -> Split {
        let (count, mut most, mut step) = (parts.len(), self.flows(&parts).1, FIRST_STEP);
        while step >= LAST_STEP {
            let before = most;
            for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
                if from == to || parts[from].1.0 < step {
                    continue;
                }
                let mut moved = parts.clone();
                (moved[from].1.0, moved[to].1.0) = (parts[from].1.0 - step, parts[to].1.0 + step);
                let (_, out) = self.flows(&moved);
                if out > most {
                    (parts, most) = (moved, out);
                }
            }
            if most == before {
                step /= 2;
            }
        }
        parts.retain(|(_, share)| share.0 > 0);
        self.split(parts)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const UNIT: u128 = 10u128.pow(12);

    fn pool(depth: u128, price_bps: u128, fee: u32) -> Pool {
        let (from_depth, to_depth) = ((depth * UNIT).into(), (depth * UNIT * price_bps / 10_000).into());
        Pool { curve: Curve::ConstantProduct { from_depth, to_depth, fee }, gas: 100 }
    }

    fn with_network<T>(
        pools: &[Pool],
        paths: &[Vec<usize>],
        amount: u128,
        gas_price: u128,
        work: impl Fn(&Network<'_>) -> T,
    ) -> T {
        let worth_of_gas = |gas| Amount::from(gas_price).times(gas);
        work(&Network {
            pools,
            paths,
            amount: (amount * UNIT).into(),
            worth_of_gas: &worth_of_gas,
            splitting_gas: 20,
        })
    }

    #[test]
    fn like_pools_share_by_their_depth_unless_the_gas_costs_more_than_that_gains() {
        let (pools, paths) = ([pool(3_000, 10_000, 3_000), pool(1_000, 10_000, 3_000)], [vec![0], vec![1]]);
        let parts =
            |gas_price| with_network(&pools, &paths, 100, gas_price, |network| network.best().unwrap().parts);
        assert!(matches!(parts(1)[..], [(0, Bps(7_490..=7_510)), (1, _)]), "{:?}", parts(1));
        assert_eq!(parts(UNIT / 100), [(0, Bps::WHOLE)]);
    }

    #[test]
    fn a_pool_that_two_paths_share_is_counted_once() {
        let pools = [pool(1_000, 10_000, 0), pool(1_000_000_000, 10_000, 0), pool(1_000_000_000, 10_000, 0)];
        let halves = [(0, Bps(5_000)), (1, Bps(5_000))];
        let (paid, out) =
            with_network(&pools, &[vec![0, 1], vec![0, 2]], 1_000, 0, |network| network.flows(&halves));
        assert_eq!((paid[0], out.shortfall_from((500 * UNIT).into())), ((1_000 * UNIT).into(), Bps(0)));
        assert!(out < (500 * UNIT).into());
    }

    #[test]
    fn a_quoted_pool_is_given_nothing_past_its_last_quote() {
        let narrow = Pool { curve: Curve::Quoted(vec![((40 * UNIT).into(), (40 * UNIT).into())]), gas: 100 };
        let pools = [pool(10_000, 9_900, 3_000), narrow];
        let parts =
            with_network(&pools, &[vec![0], vec![1]], 100, 1, |network| network.best().unwrap().parts);
        assert!(matches!(parts[..], [(0, _), (1, Bps(3_990..=4_000))]), "{parts:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

        #[test]
        fn no_division_in_twentieths_leaves_noticeably_more(
            terms in prop::collection::vec((200..20_000u128, 9_900..10_100u128, 100..10_000u32), 3..4),
            amount in 1..1_000u128,
            gas_price in 0..UNIT / 1_000,
        ) {
            let pools = Vec::from_iter(terms.iter().map(|&(depth, price, fee)| pool(depth, price, fee)));
            let (best, forced) = with_network(&pools, &[vec![0], vec![1], vec![2]], amount, gas_price, |network| {
                let all = (0..=20).flat_map(|one| (0..=20 - one).map(move |other| [one, other, 20 - one - other]));
                let parts = |shares: [u32; 3]| (0..3).zip(shares.map(|share| Bps(share * 500))).filter(|(_, share)| share.0 > 0).collect();
                (network.best().unwrap(), all.map(|shares| network.split(parts(shares)).left).max().unwrap())
            });
            prop_assert_eq!(best.parts.iter().map(|(_, share)| share.0).sum::<u32>(), Bps::WHOLE.0);
            prop_assert!(best.left.shortfall_from(forced) <= Bps(2), "{best:?} against {forced}");
        }

        #[test]
        fn the_portions_add_up_to_the_amount(amount in any::<u128>(), first in 1..5_000u32, second in 1..5_000u32) {
            let shares = [first, second, 10_000 - first - second].map(Bps);
            prop_assert_eq!(portions(amount.into(), shares.into_iter()).sum::<Amount>(), amount.into());
        }
    }
}
