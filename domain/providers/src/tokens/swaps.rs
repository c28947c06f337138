//! What a pool's logs say of a swap: the amounts, and the pool's price before and after it.

use alloy::primitives::{I256, Log, U256};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
};

use super::logs::event;
use crate::{
    Chain,
    abi::{PancakeV3Pool, V2Pair, V3Pool, V4},
};

/// Where a log says that a swap took place. An address has yet to be shown to be a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoolId {
    Contract(Address),
    V4(Hash),
}

impl std::fmt::Display for PoolId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Contract(address) => address.fmt(f),
            Self::V4(id) => id.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Swapped {
    pub pool: PoolId,
    /// Of the pool's first and second token.
    pub amounts: [Amount; 2],
    /// The trader got the first, and paid the second.
    pub bought_first: bool,
    /// A V2 pool's is exact. Another's is so only if the swap met the same liquidity throughout.
    pub rate_before: Option<Rate>,
    pub rate_after: Option<Rate>,
    pub is_v2: bool,
}

/// Amounts of a pool's first and second token that are worth the same in it.
pub type Rate = [Amount; 2];

impl Chain {
    /// `previous` is the log before it, in which a V2 pool gives its reserves.
    pub fn swapped(&self, log: &Log, previous: Option<&Log>) -> Option<Swapped> {
        let contract = PoolId::Contract(Address(log.address));
        // What the pool gained of each token, and the root of its price with its liquidity.
        let (pool, gains, curve): (_, [I256; 2], _) = if let Some(e) = event::<V2Pair::Swap>(log, 3) {
            let net = |gained, lost| I256::try_from(gained).ok()?.checked_sub(I256::try_from(lost).ok()?);
            (contract, [net(e.amount0In, e.amount0Out)?, net(e.amount1In, e.amount1Out)?], None)
        } else if let Some(e) = event::<V3Pool::Swap>(log, 3) {
            (contract, [e.amount0, e.amount1], Some((e.sqrtPriceX96, e.liquidity)))
        } else if let Some(e) = event::<PancakeV3Pool::Swap>(log, 3) {
            (contract, [e.amount0, e.amount1], Some((e.sqrtPriceX96, e.liquidity)))
        } else {
            // V4 tells it from the trader's side.
            let e = event::<V4::Swap>(log, 3).filter(|_| self.is_pool_manager(log))?;
            (
                PoolId::V4(Hash(e.id)),
                [-I256::try_from(e.amount0).ok()?, -I256::try_from(e.amount1).ok()?],
                Some((e.sqrtPriceX96, e.liquidity)),
            )
        };
        if gains[0].is_negative() == gains[1].is_negative() || gains.iter().any(|gain| gain.is_zero()) {
            return None;
        }
        let (amounts, bought) =
            (gains.map(|gain| Amount(gain.unsigned_abs())), usize::from(gains[1].is_negative()));
        let rates = match curve {
            Some((root, liquidity)) => {
                on_curve(Amount(U256::from(root)), liquidity.into(), bought, amounts[bought])
            }
            None => previous
                .filter(|previous| previous.address == log.address)
                .and_then(|sync| by_reserves(sync, bought, amounts)),
        };
        let (rate_before, rate_after) = rates.unzip();
        Some(Swapped {
            pool,
            amounts,
            bought_first: bought == 0,
            rate_before,
            rate_after,
            is_v2: curve.is_none(),
        })
    }
}

fn by_reserves(sync: &Log, bought: usize, amounts: [Amount; 2]) -> Option<(Rate, Rate)> {
    let sync = event::<V2Pair::Sync>(sync, 1)?;
    let after = [sync.reserve0, sync.reserve1].map(|reserve| Amount(U256::from(reserve)));
    let undone = |side: usize| match side == bought {
        true => after[side].saturating_add(amounts[side]),
        false => after[side].saturating_sub(amounts[side]),
    };
    Some(([0, 1].map(undone), after))
}

/// `None` for a pool that the swap has drained, whose price then means nothing. What was paid out bears no fee, so that
/// side gives the price before.
fn on_curve(root: Amount, liquidity: Amount, bought: usize, paid_out: Amount) -> Option<(Rate, Rate)> {
    let one = Amount(U256::ONE << 96);
    let inverse = |amount| one.scaled(one, amount);
    let after = [inverse(root), root];
    let mut before = [after[bought].saturating_add(paid_out.scaled(one, liquidity)); 2];
    before[1 - bought] = inverse(before[bought]);
    (!liquidity.is_zero()).then_some((before, after))
}
