//! A private URL for sending, the slippage where there is none, and a chain's least tip.

use alloy::{
    consensus::{Transaction, TxEnvelope},
    eips::Decodable2718,
    primitives::{Bytes, U256},
};
use serde_json::{Value, json};

use crate::harness::*;

/// Robinhood Chain's address book with more fields, as a file.
pub fn book_with(fields: Value) -> tempfile::NamedTempFile {
    let books: Value = serde_json::from_str(include_str!("../../../domain/providers/chains.json")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!([nfts::with(books[0].clone(), fields)]).to_string()).unwrap();
    file
}

#[tokio::test]
async fn no_other_url_sees_a_signed_swap_through_resends_higher_fees_outages_and_a_restart() {
    let url = World::shared().robinhood().url;
    let (private, spare) = tokio::join!(RpcProxy::before(&url), RpcProxy::before(&url));
    let (public, book) = (
        RpcProxy::before(&url).await,
        book_with(json!({ "pending_is_public": true, "least_tip_wei": 25_000_000_000_u64 })),
    );
    let mut rig = Rig::start(&[
        ("CHAINS_FILE", book.path().to_str().unwrap()),
        ("ROBINHOOD_RPC_URL", &format!("{},{}", public.url, spare.url)),
        ("ROBINHOOD_SEND_RPC_URL", &private.url),
        ("FEE_BUMP_AFTER_SECONDS", "1"),
    ])
    .await;
    let slippage =
        async |client: &Client| client.query("swap_quote", "$20 of ETH to MEME").await["slippage_bps"].take();
    let by_link = rig.deployment.world.customer().await;
    assert_eq!([slippage(&rig.trader.client).await, slippage(&by_link.client).await], [100, 40]);

    private.always(Fault::Drop);
    let swap = rig.trader.start("token_buy", "buy $20 of MEME").await;
    private.until_fired(3, SEND, &Fault::Drop).await;
    private.always(Fault::Refuse("internal error"));
    rig.kill_worker();
    rig.deployment.add_worker().await;
    private.until_fired(1, SEND, &Fault::Refuse("internal error")).await;
    private.always(Fault::Swallowed);
    eventually("a higher fee", async || (private.sent().len() > 1).then_some(())).await;
    public.always(Fault::Drop);
    private.set(|method, _| if method == SEND { Fault::None } else { Fault::Refuse("only transactions") });

    let done = rig.trader.client.until(&swap, "completed").await;
    assert_eq!(
        moved(&done, "in"),
        rig.node.tokens(rig.deployment.world.token("MEME"), rig.trader.wallet).await
    );
    assert_eq!([public.sent(), spare.sent()], [Vec::<Value>::new(), Vec::new()]);
    let first = TxEnvelope::decode_2718(&mut &parse::<Bytes>(&private.sent()[0])[..]).unwrap();
    assert_eq!(first.max_priority_fee_per_gas(), Some(25_000_000_000));

    // Like Flashbots Protect, it mines neither a swap that it dislikes nor an empty call to oneself.
    let wallet = rig.trader.wallet;
    private.set(move |_, params| {
        let sent = TxEnvelope::decode_2718(&mut &parse::<Bytes>(&params[0])[..]).unwrap();
        if sent.input().is_empty() && sent.to() != Some(wallet) { Fault::None } else { Fault::Swallowed }
    });
    let (before, swap) = (private.sent().len(), rig.trader.start("token_buy", "buy $21 of MEME").await);
    eventually("the swap", async || (private.sent().len() > before).then_some(())).await;
    rig.trader
        .client
        .call("action_cancel", json!({ "action_id": swap["action_id"], "client_request_id": "cancel" }))
        .await;
    rig.trader.client.until(&swap, "cancelled").await;
    assert_eq!(rig.node.rpc("eth_getTransactionCount", json!([wallet, "latest"])).await, "0x2");
    assert_eq!([public.sent(), spare.sent()], [Vec::<Value>::new(), Vec::new()]);
    rig.trader.check_books().await;
}

#[tokio::test]
async fn where_swaps_are_public_the_default_slippage_follows_the_pools_fee() {
    let world = World::shared();
    let customer = world.customer().await;
    let node = customer.on_bnb().await;
    let slippage =
        async |query: &str| customer.client.query("swap_quote", query).await["slippage_bps"].take();
    assert_eq!(
        [
            slippage("0.1 BNB to USDT").await,
            slippage("0.1 BNB to USDT with 1% slippage").await,
            slippage("0.1 ETH to USDG").await
        ],
        [15, 100, 100]
    );
    let asked = customer.client.act("token_swap", "swap 0.1 BNB for USDT").await;
    assert_eq!(customer.owner.open(&asked).await.view().await.ok()["quote"]["slippage_bps"], 15);
    customer.complete(&asked).await;

    // The ceiling is in the approval, so a price that moves between the steps must not ask for another.
    let (usdt, before) = (world.token("USDT"), node.tokens(world.token("USDT"), customer.wallet).await);
    let asked = customer.client.act("token_swap", "swap USDT for exactly 0.1 BNB").await;
    customer.sign(&asked).await;
    let other = world.customer().await;
    other.on_bnb().await;
    other.carry_out("token_swap", "swap 500 USDT for BNB").await;
    let done = customer.complete(&customer.client.until(&asked, "awaiting_wallet").await).await;
    let router = countersign_providers::chain::contracts::built_in()[1].v3[0].router.0;
    let (paid, left) = (
        before - node.tokens(usdt, customer.wallet).await,
        node.allowance(usdt, customer.wallet, router).await,
    );
    assert_eq!(
        (paid, node.rpc("eth_getTransactionCount", json!([customer.wallet, "latest"])).await),
        (moved(&done, "out"), json!("0x3"))
    );
    assert!(left <= paid * U256::from(15) / U256::from(10_000), "{left} of {paid}");
}
