//! What orders cost the node while their price stands still.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures::future::join_all;

use super::{order::*, pool::Pool};
use crate::harness::*;

#[tokio::test]
async fn limit_orders_near_the_market_are_not_quoted_until_it_reaches_them() {
    let rig = Rig::start(&[]).await;
    let (world, trader) = (&rig.deployment.world, &rig.trader);
    let (pool, other) = tokio::join!(Pool::open(world), Pool::open(world));
    let nearest = pool.order(trader, limit("buy", "10", "0.991")).await;
    let others = join_all(
        ["0.981", "0.982", "0.983", "0.984"].map(|price| pool.order(trader, limit("buy", "10", price))),
    )
    .await;
    let (begun, ended) =
        tokio::join!(other.alert(trader, "above_usd", "1.05"), other.alert(trader, "above_usd", "1.15"));
    // The pool is tried once, for its price.
    other.move_to("1.1").await;
    begun.until("completed").await;

    let quoter = countersign_providers::chain::contracts::built_in()[0].v3[0].quoter.0;
    let (quotes, marks) =
        (Arc::new(AtomicUsize::new(0)), [quoter, pool.token].map(|address| format!("{address:x}")));
    let counted = quotes.clone();
    rig.proxy.set(move |_, params| {
        let asked = params.to_string().to_lowercase();
        counted.fetch_add(marks.iter().all(|mark| asked.contains(mark)).into(), Ordering::Relaxed);
        Fault::None
    });
    other.move_to("1.2").await;
    ended.until("completed").await;
    assert_eq!(quotes.load(Ordering::Relaxed), 0);

    pool.move_to("0.987").await;
    nearest.only_trade().await;
    assert!(quotes.load(Ordering::Relaxed) > 0, "the count misses quotes");
    for order in &others {
        order.assert_unfired("open").await;
    }
}
