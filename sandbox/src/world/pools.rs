//! Opens pools, with liquidity at every price.

use alloy::primitives::{Address, B256, Bytes, U256, U512};
use alloy::sol_types::SolValue;
use anyhow::{Context, Result};
use countersign_providers::chain::contracts::ChainInfo;

use super::catalog::PoolPlan;
use super::deployer::{Sender, calldata};
use super::{World, tokens, venues};
use crate::rpc::Rpc;

const MAX_TICK: i32 = 887_272;
/// A pool remembers its price for this many seconds that had a trade. Its default of one gives no average.
const OBSERVATIONS: u16 = 600;

/// Fees are in millionths.
#[derive(Clone, Copy)]
pub enum Venue {
    V2,
    V3 { fee: u32 },
    V4 { fee: u32, tick_spacing: i32, hooks: Address },
}

/// A token that anyone may mint, or the wrapped coin, with its amount. In V4 the zero address is the native coin.
pub type Side = (Address, U256);

/// Adds a pool to a running sandbox chain. Any number of processes may call it at once.
pub async fn open_pool(rpc_url: &str, chain_key: &str, venue: Venue, sides: [Side; 2]) -> Result<()> {
    open_pool_in(rpc_url, &World::named(chain_key)?.production, venue, sides).await
}

/// The same, on the first venue of that version in `book`.
pub async fn open_pool_in(rpc_url: &str, book: &ChainInfo, venue: Venue, sides: [Side; 2]) -> Result<()> {
    let (rpc, mut address) = (Rpc::new(rpc_url)?, Address::ZERO);
    getrandom::fill(address.as_mut_slice())?;
    let sender = Sender::begin(&rpc, address).await?;
    open(&sender, book, venue, sides).await?;
    sender.end().await
}

pub async fn open_planned(sender: &Sender<'_>, world: &World, plan: &PoolPlan) -> Result<()> {
    let [first, second] = [world.token_labelled(plan.labels[0])?, world.token_labelled(plan.labels[1])?];
    let sides = [first, second].map(|token| {
        let is_native = matches!(plan.venue, Venue::V4 { .. })
            && token.local.address == world.production.wrapped_native.0;
        (if is_native { Address::ZERO } else { token.local.address }, token.amount_worth(plan.dollars_a_side))
    });
    let pool = open(sender, &world.production, plan.venue, sides).await?;
    if matches!(plan.venue, Venue::V3 { .. }) && first.local.feed.is_none() {
        sender
            .send(
                pool,
                U256::ZERO,
                calldata("increaseObservationCardinalityNext(uint16)", &OBSERVATIONS.abi_encode()),
            )
            .await?;
    }
    Ok(())
}

/// Gives the contract that holds the pool.
async fn open(sender: &Sender<'_>, book: &ChainInfo, venue: Venue, mut sides: [Side; 2]) -> Result<Address> {
    sides.sort();
    let [(token0, amount0), (token1, amount1)] = sides;
    let (price, lacking) = (sqrt_price_x96(amount0, amount1), || format!("{} has no such venue", book.key));
    let create = async |factory, call: Bytes| {
        let pool = Address::abi_decode(&sender.call(factory, call.clone()).await?)?;
        sender.send(factory, U256::ZERO, call).await.map(|()| pool)
    };
    match venue {
        Venue::V2 => {
            let factory = book.v2.first().with_context(lacking)?.factory.0;
            let pair =
                create(factory, calldata("createPair(address,address)", &(token0, token1).abi_encode()))
                    .await?;
            for side in sides {
                provide(sender, book, side, pair).await?;
            }
            sender
                .send(pair, U256::ZERO, calldata("mint(address)", &sender.address.abi_encode()))
                .await
                .map(|()| pair)
        }
        Venue::V3 { fee } => {
            let manager = book.v3.first().with_context(lacking)?.position_manager.0;
            lend(sender, book, sides, manager).await?;
            let opening = calldata(
                "createAndInitializePoolIfNecessary(address,address,uint24,uint160)",
                &(token0, token1, fee, price).abi_encode(),
            );
            let pool = create(manager, opening).await?;
            let edge =
                outermost_tick(i32::abi_decode(&sender.call(pool, calldata("tickSpacing()", &[])).await?)?);
            let (minimum, deadline) = (U256::ZERO, U256::MAX);
            let position = (
                token0,
                token1,
                fee,
                -edge,
                edge,
                amount0,
                amount1,
                minimum,
                minimum,
                sender.address,
                deadline,
            );
            let mint = calldata(
                "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))",
                &position.abi_encode(),
            );
            sender.send(manager, U256::ZERO, mint).await.map(|()| pool)
        }
        Venue::V4 { fee, tick_spacing, hooks } => {
            let (manager, router) =
                (book.v4.as_ref().with_context(lacking)?.pool_manager.0, venues::v4_liquidity_router());
            lend(sender, book, sides, router).await?;
            let (key, edge) = ((token0, token1, fee, tick_spacing, hooks), outermost_tick(tick_spacing));
            sender
                .send(
                    manager,
                    U256::ZERO,
                    calldata(
                        "initialize((address,address,uint24,int24,address),uint160)",
                        &(key, price).abi_encode(),
                    ),
                )
                .await?;
            // A millionth less, since the pool rounds up what it takes.
            let liquidity = (amount0 * amount1).root(2) * U256::from(999_999) / U256::from(1_000_000);
            let add = calldata(
                "modifyLiquidity((address,address,uint24,int24,address),(int24,int24,int256,bytes32),bytes)",
                &(key, (-edge, edge, liquidity, B256::ZERO), Bytes::new()).abi_encode_params(),
            );
            sender
                .send(router, if token0.is_zero() { amount0 } else { U256::ZERO }, add)
                .await
                .map(|()| manager)
        }
    }
}

async fn provide(
    sender: &Sender<'_>,
    book: &ChainInfo,
    (token, amount): Side,
    holder: Address,
) -> Result<()> {
    if token != book.wrapped_native.0 {
        return sender.send(token, U256::ZERO, tokens::mint(holder, amount)).await;
    }
    sender.send(token, amount, calldata("deposit()", &[])).await?;
    if holder != sender.address {
        sender
            .send(token, U256::ZERO, calldata("transfer(address,uint256)", &(holder, amount).abi_encode()))
            .await?;
    }
    Ok(())
}

async fn lend(sender: &Sender<'_>, book: &ChainInfo, sides: [Side; 2], spender: Address) -> Result<()> {
    for (token, amount) in sides.into_iter().filter(|(token, _)| !token.is_zero()) {
        provide(sender, book, (token, amount), sender.address).await?;
        sender
            .send(token, U256::ZERO, calldata("approve(address,uint256)", &(spender, amount).abi_encode()))
            .await?;
    }
    Ok(())
}

/// The price at which the two amounts are worth the same, as Uniswap's Q64.96 square root.
fn sqrt_price_x96(amount0: U256, amount1: U256) -> U256 {
    let price_x192: U512 = (U512::from(amount1) << 192) / U512::from(amount0);
    price_x192.root(2).saturating_to()
}

fn outermost_tick(spacing: i32) -> i32 {
    MAX_TICK / spacing * spacing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_price_is_the_root_of_token1_per_token0() {
        let one = U256::from(1_u128 << 96);
        assert_eq!(sqrt_price_x96(U256::from(5), U256::from(5)), one);
        assert_eq!(sqrt_price_x96(U256::from(1), U256::from(9)), one * U256::from(3));
        assert_eq!(sqrt_price_x96(U256::from(4), U256::from(1)), one / U256::from(2));
    }

    #[test]
    fn deep_pools_do_not_overflow_the_price() {
        let price = sqrt_price_x96(U256::from(10_u64.pow(12)), U256::from(10_u128.pow(30)));
        assert_eq!(price, U256::from(1_u128 << 96) * U256::from(10_u64.pow(9)));
    }

    #[test]
    fn a_full_range_ends_on_the_tick_spacing() {
        assert_eq!(outermost_tick(10), 887_270);
        assert_eq!(outermost_tick(60), 887_220);
    }
}
