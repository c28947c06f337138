//! Which pools there are, and their state.

use alloy::primitives::{U256, U512, aliases::U24};
use countersign_rules::{address::Address, amount::Amount, refusal::Refusal};

use super::{Hop, Pair, Pool, PoolKey, seen::unordered};
use crate::{
    Chain,
    abi::{V2Factory, V2Pair, V3Factory, V3Pool, V4},
    chain::contracts::{V2, V3},
    node::multicall::{Answer, Read, decode, read},
};

/// The fees and tick spacings that Uniswap's own app offers. Such a pool is found with no index.
const USUAL_V4_TERMS: [(u32, i32); 4] = [(100, 1), (500, 10), (3_000, 60), (10_000, 200)];

/// A pool that a pair may have.
#[derive(Clone, Copy)]
enum Candidate {
    V2 { venue: usize, fee: u32 },
    V3 { venue: usize, fee: u32 },
    V4(PoolKey),
}

#[derive(Clone, Copy)]
struct Found {
    pool: Pool,
    venue: usize,
    fee: u32,
}

impl Candidate {
    /// If the answer shows that there is one.
    fn found(self, answer: &Answer) -> Option<Found> {
        let deployed =
            || decode::<V3Factory::getPoolCall>(answer).filter(|pool| !pool.is_zero()).map(Address);
        match self {
            Self::V2 { venue, fee } => Some(Found { pool: Pool::V2(deployed()?), venue, fee }),
            Self::V3 { venue, fee } => Some(Found { pool: Pool::V3(deployed()?), venue, fee }),
            Self::V4(key) => {
                let found = Found { pool: Pool::V4(key), venue: 0, fee: key.fee };
                (!decode::<V3Pool::slot0Call>(answer)?.is_zero()).then_some(found)
            }
        }
    }
}

impl Chain {
    /// Every pool of each pair, in the direction given. A V4 pool with a hook or unusual terms must be among `indexed`.
    pub async fn hops(&self, pairs: &[Pair], indexed: &[PoolKey]) -> Result<Vec<Hop>, Refusal> {
        self.at_some_block(Box::pin(self.find_hops(pairs, indexed))).await
    }

    /// The state of the pools that are known is asked alongside which there are, so only a new one takes a second wave.
    async fn find_hops(&self, pairs: &[Pair], indexed: &[PoolKey]) -> Result<Vec<Hop>, Refusal> {
        let (candidates, mut reads) = self.candidates(pairs, indexed);
        let known =
            self.seen_pools.pools(pairs).await.into_iter().chain(indexed.iter().copied().map(Pool::V4));
        reads.extend(known.flat_map(|pool| self.state_reads(&pool)));
        let answers = self.read_all(reads).await?;
        let pools: Vec<(Pair, Found)> = candidates
            .into_iter()
            .zip(&answers)
            .filter_map(|((pair, candidate), answer)| Some((pair, candidate.found(answer)?)))
            .collect();
        let reads = pools.iter().flat_map(|(_, found)| self.state_reads(&found.pool)).collect();
        let states = self.read_all(reads).await?;
        let found: Vec<_> = pools
            .into_iter()
            .zip(states.chunks(2))
            .map(|((pair, found), state)| (pair, found.pool, hop(pair, found, state)))
            .collect();
        self.seen_pools.note(&found).await;
        Ok(found.into_iter().filter_map(|(.., hop)| hop).collect())
    }

    /// Each with the read that shows whether it exists.
    fn candidates(&self, pairs: &[Pair], indexed: &[PoolKey]) -> (Vec<(Pair, Candidate)>, Vec<Read>) {
        let mut all = Vec::new();
        for &pair in pairs {
            for (venue, v3) in self.info.v3.iter().enumerate() {
                all.extend(
                    v3.fees.iter().map(|&fee| ((pair, Candidate::V3 { venue, fee }), v3_read(v3, pair, fee))),
                );
            }
            for (venue, v2) in self.info.v2.iter().enumerate() {
                all.push(((pair, Candidate::V2 { venue, fee: v2.fee }), v2_read(v2, pair)));
            }
        }
        for &pair in pairs {
            all.extend(self.v4_keys(pair, indexed).into_iter().map(|key| {
                let [price, _] = self.state_reads(&Pool::V4(key));
                ((pair, Candidate::V4(key)), price)
            }));
        }
        all.into_iter().unzip()
    }

    fn v4_keys(&self, (from, to): Pair, indexed: &[PoolKey]) -> Vec<PoolKey> {
        let mut keys = Vec::new();
        for (one, other) in self.info.v4.iter().flat_map(|_| self.v4_currencies((from, to))) {
            let (currency0, currency1) = (one.min(other), one.max(other));
            keys.extend(USUAL_V4_TERMS.map(|(fee, tick_spacing)| PoolKey {
                currency0,
                currency1,
                fee,
                tick_spacing,
                hooks: Address::ZERO,
            }));
            keys.extend(
                indexed.iter().filter(|key| (key.currency0, key.currency1) == (currency0, currency1)),
            );
        }
        keys.sort();
        keys.dedup();
        keys
    }

    /// The pair itself, and with the native coin for its wrapped form.
    pub fn v4_currencies(&self, pair: Pair) -> Vec<Pair> {
        let unwrapped = |token| if token == self.info.wrapped_native { Address::ZERO } else { token };
        let mut pairs = vec![pair, (unwrapped(pair.0), unwrapped(pair.1))];
        pairs.dedup();
        pairs
    }

    fn state_reads(&self, pool: &Pool) -> [Read; 2] {
        match *pool {
            Pool::V2(pair) => [(); 2].map(|()| read(pair, &V2Pair::getReservesCall {})),
            Pool::V3(pool) => [read(pool, &V3Pool::slot0Call {}), read(pool, &V3Pool::liquidityCall {})],
            Pool::V4(key) => {
                let (view, id) =
                    (self.info.v4.as_ref().map_or(Address::ZERO, |v4| v4.state_view), key.id().0);
                [read(view, &V4::getSlot0Call { id }), read(view, &V4::getLiquidityCall { id })]
            }
        }
    }

    /// The two tokens of each contract that really is one of this chain's V2 or V3 pools. Any contract can emit a
    /// pool's logs and give its answers, so the factory has the last word.
    pub async fn identify_pools(&self, contracts: &[Address]) -> Result<Vec<Option<Pair>>, Refusal> {
        let ask = |pool: &Address| {
            [
                read(*pool, &V3Pool::token0Call {}),
                read(*pool, &V3Pool::token1Call {}),
                read(*pool, &V3Pool::feeCall {}),
            ]
        };
        let claimed = self.read_untrusted(contracts.iter().map(|pool| ask(pool).into()).collect()).await?;
        let claim = |answers: &Vec<Answer>| {
            let [one, other] = [&answers[0], &answers[1]].map(decode::<V3Pool::token0Call>);
            let pair = (Address(one?), Address(other?));
            let checks: Vec<Read> = match decode::<V3Pool::feeCall>(&answers[2]) {
                Some(fee) => self.info.v3.iter().map(|v3| v3_read(v3, pair, fee.to())).collect(),
                None => self.info.v2.iter().map(|v2| v2_read(v2, pair)).collect(),
            };
            Some((pair, checks))
        };
        let claims: Vec<_> = claimed.iter().map(claim).collect();
        let checks = claims.iter().flatten().flat_map(|(_, checks)| checks.clone()).collect();
        let mut truths = self.read_all(checks).await?.into_iter();
        let confirm = |(pool, claim): (&Address, Option<(Pair, Vec<Read>)>)| {
            let (pair, checks) = claim?;
            let own = Vec::from_iter(truths.by_ref().take(checks.len()));
            own.iter().any(|truth| decode::<V3Factory::getPoolCall>(truth) == Some(pool.0)).then_some(pair)
        };
        Ok(contracts.iter().zip(claims).map(confirm).collect())
    }

    /// Each hop's average price over the last `seconds`, as a tick in the hop's direction. Only V3 keeps one, and
    /// only if the pool's memory reaches so far back.
    pub async fn average_ticks(&self, hops: &[Hop], seconds: u32) -> Result<Vec<Option<i32>>, Refusal> {
        let observe = |hop: &Hop| {
            let pool = if let Pool::V3(pool) = hop.pool { pool } else { Address::ZERO };
            read(pool, &V3Pool::observeCall { secondsAgo: vec![seconds, 0] })
        };
        let answers = self.read_all(hops.iter().map(observe).collect()).await?;
        let average = |(hop, answer): (&Hop, _)| {
            let [then, now] = decode::<V3Pool::observeCall>(answer)?[..] else { return None };
            let tick = i32::try_from((now.as_i64() - then.as_i64()) / i64::from(seconds)).ok()?;
            Some(if hop.from < hop.to { tick } else { -tick })
        };
        Ok(hops.iter().zip(&answers).map(average).collect())
    }
}

fn v2_read(venue: &V2, pair: Pair) -> Read {
    let (Address(one), Address(other)) = unordered(pair);
    read(venue.factory, &V2Factory::getPairCall { tokenA: one, tokenB: other })
}

fn v3_read(venue: &V3, pair: Pair, fee: u32) -> Read {
    let (Address(one), Address(other)) = unordered(pair);
    read(
        venue.factory,
        &V3Factory::getPoolCall { tokenA: one, tokenB: other, fee: U24::saturating_from(fee) },
    )
}

/// A pool whose price lies just outside its only position has no depth and can still be traded, as a launch pool is
/// before its first buy.
fn hop((from, to): Pair, Found { pool, venue, mut fee }: Found, state: &[Answer]) -> Option<Hop> {
    let (depths, rate) = if let Pool::V2(_) = pool {
        let reserves = decode::<V2Pair::getReservesCall>(&state[0])?;
        let depths = (Amount(U256::from(reserves.reserve0)), Amount(U256::from(reserves.reserve1)));
        (depths, depths)
    } else {
        if let Pool::V4(_) = pool {
            // The key's own fee may only say that a hook sets it.
            fee = decode::<V4::getSlot0Call>(&state[0])?.lpFee.to();
        }
        let root_price = U512::from(decode::<V3Pool::slot0Call>(&state[0])?);
        let at = |liquidity: U512| {
            let depth0 = (liquidity << 96usize).checked_div(root_price)?;
            Some((
                Amount(depth0.saturating_to()),
                Amount(((liquidity * root_price) >> 96usize).saturating_to()),
            ))
        };
        (at(U512::from(decode::<V3Pool::liquidityCall>(&state[1])?))?, at(U512::ONE << 160usize)?)
    };
    let hop = Hop { from, to, pool, venue, fee, from_depth: depths.0, to_depth: depths.1, rate };
    let (takes, pays) = hop.currencies();
    (!rate.0.is_zero() && !rate.1.is_zero())
        .then(|| if takes < pays { hop } else { Hop { from, to, ..hop.reversed() } })
}
