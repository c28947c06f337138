//! The tax report, against what the chain shows was paid and got.

use alloy::sol_types::SolValue;
use serde_json::{Value, json};

use crate::{
    harness::{nfts::column, *},
    orders::{order::dollars_of, pool::Pool},
};

fn dollars(usd: &Value) -> f64 {
    parse(usd)
}

#[tokio::test]
async fn each_method_matches_a_sale_with_the_lots_that_the_chain_shows() {
    let world = World::shared();
    let (trader, pool) = (world.trader().await, Pool::open(&world).await);
    let (client, token) = (&trader.client, pool.token);
    // Each trade's dollars, and its network fee at $3,000.
    let trade = async |tool, sentence: String| {
        let before = (dollars_of(&trader).await, world.robinhood().coins(trader.wallet).await);
        let asked = client.act(tool, sentence).await;
        assert_eq!(asked["status"], "completed", "{asked}");
        let fee = before.1 - world.robinhood().coins(trader.wallet).await;
        (f64::from(before.0.abs_diff(dollars_of(&trader).await)) / 1e6, f64::from(fee) * 3e-15)
    };
    let mut lots = Vec::new();
    for price in ["3", "2", "2.5"] {
        lots.push(trade("token_buy", format!("buy 10 {token} with USDG")).await);
        pool.move_to(price).await;
    }
    let (proceeds, fee) = trade("token_sell", format!("sell 15 {token} for USDG")).await;
    let average =
        (lots.iter().map(|lot| lot.0).sum::<f64>() / 3.0, lots.iter().map(|lot| lot.1).sum::<f64>() / 3.0);
    for (method, taken) in [
        ("fifo", vec![(10, lots[0]), (5, lots[1])]),
        ("hifo", vec![(10, lots[1]), (5, lots[2])]),
        ("average", vec![(15, average)]),
    ] {
        let report = client.report("tax_report", format!("my taxes for this year, using {method}")).await;
        let (rows, mut total) = (report["disposals"].as_array().unwrap(), 0.0);
        assert_eq!(rows.len(), taken.len(), "{report}");
        for (row, (amount, (cost, lots_fee))) in rows.iter().zip(taken) {
            let (of_sale, of_lot) = (f64::from(amount) / 15.0, f64::from(amount) / 10.0);
            let figures = [proceeds * of_sale, cost * of_lot, fee * of_sale + lots_fee * of_lot];
            let gain = figures[0] - figures[1] - figures[2];
            total += gain;
            for (field, wanted) in ["proceeds_usd", "cost_usd", "fees_usd", "gain_usd"]
                .into_iter()
                .zip(figures.into_iter().chain([gain]))
            {
                assert!(
                    (dollars(&row[field]) - wanted).abs() < 0.0051,
                    "{method} {field}: {row} against {wanted}"
                );
            }
            assert_eq!(
                (&row["amount"], row["acquired_at"].is_null()),
                (&json!(amount.to_string()), method == "average")
            );
        }
        assert!((dollars(&report["totals"]["gain_usd"]) - total).abs() < 0.0051, "{report}");
    }
    assert_eq!(client.report("tax_report", json!({ "year": 2020 })).await["disposals"], json!([]));
}

#[tokio::test]
async fn an_unknown_cost_stays_unknown_and_the_accounts_own_moves_are_no_disposals() {
    let world = World::shared();
    let (trader, node, meme) = (world.trader().await, world.robinhood(), world.token("MEME"));
    let (client, own) = (&trader.client, trader.key.address());
    for (tool, sentence) in [
        ("token_swap", "wrap 0.01 ETH".to_owned()),
        ("token_buy", "buy MEME with 0.01 WETH".to_owned()),
        ("token_transfer", format!("send 1000 MEME to {own}")),
        ("token_bridge", "bridge 0.01 ETH to bnb".to_owned()),
    ] {
        assert_eq!(client.act(tool, sentence).await["status"], "completed");
    }
    // Without this server, so only the index sees it.
    node.transact(
        &trader.key,
        Sending::call(meme, "transfer(address,uint256)", &(new_address(), units("400", 18)).abi_encode()),
    )
    .await;
    let has_both = async || {
        Some(client.report("tax_report", json!({})).await).filter(|report| report["disposals"][1].is_object())
    };
    let report = eventually("the index", has_both).await;
    let rows = &report["disposals"];
    assert_eq!(
        (column(rows, "symbol"), column(rows, "kind")),
        (vec!["WETH", "MEME"], vec!["sale", "sent"]),
        "{report}"
    );
    assert_eq!(
        [&rows[0]["proceeds_usd"], &rows[0]["cost_usd"], &rows[0]["gain_usd"]],
        [&json!("30.00"), &Value::Null, &Value::Null]
    );
    let held = node.tokens(meme, trader.wallet).await + units("1000", 18);
    assert!((dollars(&rows[1]["cost_usd"]) - 30.0 * 400e18 / f64::from(held)).abs() < 0.0051);
    assert_eq!(
        [&report["totals"]["gain_usd"], &report["totals"]["proceeds_of_unknown_gain_usd"]],
        ["0.00", "30.00"]
    );
    let file = trader.owner.get("account/tax.csv").await.ok();
    let first = Vec::from_iter(text(&file).lines().nth(1).unwrap().split(','));
    assert_eq!(
        [first[5], first[6], first[8], first[9], first[11]],
        ["0.01", "unknown", "30.00", "unknown", "unknown"]
    );
}
