//! Reading and calling contracts that the server knows nothing of.

use alloy::{
    primitives::{Address, B256, U256, keccak256},
    sol_types::SolValue,
};
use countersign_providers::chain::contracts;
use serde_json::{Value, json};

use crate::harness::*;

async fn allow(customer: &Customer, contract: Address, function: &str) {
    customer.change(json!({ "kind": "allow_function", "chain": "robinhood", "contract": contract, "function": function })).await.ok();
}

#[tokio::test]
async fn inspection_tells_proxies_standards_and_owners() {
    let world = World::shared();
    let (client, node, meme) = (world.customer().await.client, world.robinhood(), world.token("MEME"));
    let inspect = async |address: Address, chain: &str| {
        client.query("contract_inspect", format!("inspect {address} on {chain}")).await
    };
    for book in &contracts::built_in()[..2] {
        let (v3, chain) = (book.v3[0].clone(), book.key.as_str());
        let positions = inspect(v3.position_manager.0, chain).await;
        assert_eq!(
            (&positions["standards"], text(&positions["known_as"])),
            (&json!(["ERC-165", "ERC-721"]), &*v3.name)
        );
        assert!(inspect(v3.factory.0, chain).await["owner"].is_string());
    }
    assert_eq!(inspect(world.token("AAPL"), "robinhood").await["standards"], json!(["ERC-20", "ERC-8056"]));
    assert_eq!(inspect(new_address(), "robinhood").await["is_contract"], false);

    let clone = node.place(&format!("0x363d3d373d3d3d363d73{meme:x}5af43d82803e903d91602b57fd5bf3")).await;
    let slot = B256::from(U256::from_be_bytes(keccak256("eip1967.proxy.implementation").0) - U256::ONE);
    let proxy = node
        .place(
            &format!("0x36600060003760006000366000 7f{slot:x}54 5af4 3d600060003e 3d6000f3").replace(' ', ""),
        )
        .await;
    node.rpc("anvil_setStorageAt", json!([proxy, slot, meme.into_word()])).await;
    for (address, kind, powers) in
        [(clone, "eip1167", json!(["mint"])), (proxy, "eip1967", json!(["mint", "upgrade"]))]
    {
        let found = inspect(address, "robinhood").await;
        assert_eq!(
            (text(&found["proxy"]["kind"]), parse(&found["proxy"]["implementation"]), &found["owner_powers"]),
            (kind, meme, &powers)
        );
        assert_eq!(found["standards"], json!(["ERC-20"]));
    }
}

#[tokio::test]
async fn a_read_decodes_what_the_chain_answers() {
    let world = World::shared();
    let customer = world.customer().await;
    customer.on_bnb().await;
    let (client, wallet) = (&customer.client, customer.wallet);
    for (token, chain, raw) in [("USDG", "robinhood", units("1000", 6)), ("USDT", "bnb", units("1000", 18))] {
        let read = client
            .query("contract_read", format!("balanceOf({wallet}) on {} on {chain}", world.token(token)))
            .await;
        assert_eq!(parse::<U256>(&read["values"][0]["value"]), raw);
    }
    let router = contracts::built_in()[0].v2[0].router;
    let (function, path) = (
        "getAmountsOut(uint256, address[]) view returns (uint256[] amounts)",
        [world.token("WETH"), world.token("TAX")],
    );
    let amounts = client
        .read("contract_read", json!({ "address": router, "function": function, "args": [1000, path] }))
        .await;
    assert!(text(&amounts["values"][0]["value"]).starts_with(r#"["1000","2"#), "{amounts}");

    let quoter = contracts::built_in()[0].v3[0].quoter;
    let named = "function quoteExactInputSingle(tuple(address tokenIn, address tokenOut, uint256 amountIn, uint24 fee, uint160 limit) params) returns ((uint256 amountOut, uint160 priceAfter) quote)";
    let params = json!({ "fee": 500, "limit": 0, "amountIn": "1000000000000000", "tokenOut": world.token("USDG"), "tokenIn": path[0] });
    let quote =
        client.read("contract_read", json!({ "address": quoter, "function": named, "args": [params] })).await;
    let [dollars, _]: [U256; 2] = serde_json::from_str(text(&quote["values"][0]["value"])).unwrap();
    assert!((units("2.9", 6)..units("3.1", 6)).contains(&dollars), "{quote}");

    for (arguments, error, words) in [
        (
            json!({ "address": router, "function": function, "args": [0, path] }),
            "simulation_failed",
            "INSUFFICIENT_INPUT_AMOUNT",
        ),
        (
            json!({ "address": router, "function": function, "args": ["1.5", path] }),
            "invalid_input",
            "whole number",
        ),
        (json!({ "address": router, "function": "getAmountsOut" }), "invalid_input", "with its types"),
        (json!({ "address": wallet, "function": "symbol" }), "invalid_input", "not a contract"),
    ] {
        let refusal = client.try_call("contract_read", arguments).await.refusal();
        assert!(refusal["error"] == error && text(&refusal["message"]).contains(words), "{refusal}");
    }
}

#[tokio::test]
async fn a_transaction_is_explained_on_its_own_chain_only() {
    let world = World::shared();
    let customer = world.customer().await;
    let (node, client) = (customer.on_bnb().await, &customer.client);
    let bought = customer.carry_out("token_buy", "buy 0.1 BNB of CAKE").await;
    let hash = text(&bought["transactions"][0]["hash"]);
    let told = client.query("transaction_explain", format!("explain {hash} on bnb")).await;
    assert_eq!(
        ["status", "value", "to_name"].map(|field| text(&told[field])),
        ["succeeded", "0.1", "PancakeSwap V2"]
    );
    assert_eq!(units(text(&told["network_fee"]), 18), node.fee_of(hash.parse().unwrap()).await);
    let arrived = entry(&told["transfers"], "to", customer.wallet).unwrap();
    assert_eq!(
        parse::<U256>(&arrived["raw_amount"]),
        node.tokens(world.token("CAKE"), customer.wallet).await
    );
    assert_eq!(
        client.try_call("transaction_explain", json!({ "hash": hash })).await.refusal()["error"],
        "not_found"
    );

    let too_much = Sending::call(
        world.token("USDG"),
        "transfer(address,uint256)",
        &(new_address(), U256::MAX).abi_encode(),
    );
    let reverted = client
        .query("transaction_explain", world.robinhood().transact(&customer.key, too_much).await.to_string())
        .await;
    assert_eq!(
        json!([&reverted["status"], &reverted["function"], &reverted["transfers"]]),
        json!(["reverted", "transfer(address,uint256)", []])
    );
}

#[tokio::test]
async fn a_call_shows_all_that_it_moves_and_is_signed_on_both_chains() {
    let world = World::shared();
    let customer = world.customer().await;
    for (node, coin, wrapped) in
        [(world.robinhood(), "ETH", "WETH"), (customer.on_bnb().await, "BNB", "WBNB")]
    {
        let wrapper = world.token(wrapped);
        let preview = customer
            .client
            .act("contract_action", format!("call deposit() on {wrapper} with 2 {coin}"))
            .await;
        assert_eq!(
            (&preview["call"]["function"], codes(&preview["warnings"])),
            (&json!("deposit()"), vec!["unseen_changes"])
        );
        assert_eq!([moved(&preview, "out"), moved(&preview, "in")], [units("2", 18); 2]);
        let first = customer.complete(&preview).await;

        let data = alloy::hex::encode_prefixed(
            [&keccak256("withdraw(uint256)")[..4], &units("0.5", 18).abi_encode()].concat(),
        );
        let second = customer
            .carry_out(
                "contract_action",
                json!({ "to": wrapper, "data": data, "value": "0", "chain": preview["chain"] }),
            )
            .await;
        assert_eq!(
            (text(&second["call"]["arguments"][0]["value"]), text(&effect(&second, "in")["amount"])),
            ("500000000000000000", "0.5")
        );
        assert_eq!(node.tokens(wrapper, customer.wallet).await, units("1.5", 18));
        assert_eq!(node.coins(customer.wallet).await, units("8.5", 18) - fee(&first) - fee(&second));
    }
    let reverting = json!({ "to": world.token("USDG"), "data": "0x12345678" });
    assert_eq!(customer.client.act("contract_action", reverting).await["status"], "rejected");
}

#[tokio::test]
async fn an_allowed_function_cannot_approve_pass_max_spend_or_pay_a_stranger() {
    let world = World::shared();
    let (trader, node, usdg, stranger) =
        (world.trader().await, world.robinhood(), world.token("USDG"), new_address());
    let call = async |function: &str, to: Address, amount: U256, max_spend: Value| {
        trader.client.act("contract_action", json!({ "to": usdg, "function": function, "args": [json!(to), json!(amount.to_string())], "max_spend": max_spend })).await
    };
    let (five, up_to) = (units("5", 6), |amount: u32| json!([{ "token": "usdg", "amount": amount }]));
    assert_eq!(
        codes(&call("transfer", trader.savings, U256::ONE, up_to(5)).await["reasons"]),
        ["needs_permission"]
    );
    for function in ["transfer(address,uint256)", "0x095ea7b3"] {
        allow(&trader, usdg, function).await;
    }
    let router = contracts::built_in()[0].v3[0].router.0;
    for (function, to, amount, max_spend, reason) in [
        ("transfer", trader.savings, five - U256::ONE, Value::Null, "over_max_spend"),
        ("transfer", trader.savings, five + U256::ONE, up_to(5), "over_max_spend"),
        ("transfer", trader.savings, units("300", 6), up_to(300), "over_action_limit"),
        ("transfer", stranger, five, up_to(5), "untrusted_recipient"),
        ("approve", stranger, five, up_to(5), "unusual_approval"),
        ("approve", router, U256::ONE, up_to(5), "unusual_approval"),
    ] {
        assert_eq!(codes(&call(function, to, amount, max_spend).await["reasons"]), [reason]);
    }
    let unlimited = call("approve", stranger, U256::MAX, Value::Null).await;
    assert_eq!(
        (codes(&unlimited["warnings"]), text(&unlimited["approvals"][0]["amount"])),
        (vec!["unlimited_approval", "unseen_changes"], "unlimited")
    );
    assert!(text(&unlimited["summary"]).contains("to spend unlimited \"USDG\""));
    assert_eq!(trader.nonce().await, U256::ZERO);

    assert_eq!(call("transfer", trader.savings, five, up_to(5)).await["status"], "completed");
    assert_eq!(
        (trader.saved().await, node.allowance(usdg, trader.wallet, stranger).await),
        (five, U256::ZERO)
    );
    assert!(trader.used().await >= five);
    trader.check_books().await;
}

#[tokio::test]
async fn an_allowed_swap_cannot_deliver_to_somebody_else() {
    let world = World::shared();
    let (trader, router) = (world.trader().await, contracts::built_in()[0].v2[0].router.0);
    let (function, path) =
        ("swapExactETHForTokensSupportingFeeOnTransferTokens", [world.token("WETH"), world.token("TAX")]);
    allow(&trader, router, function).await;
    let buy_for = async |to: Address| {
        trader.client.act("contract_action", json!({ "to": router, "function": function, "value": 0.01, "args": json!([0, path, to, 4_000_000_000u64]) })).await
    };
    assert_eq!(codes(&buy_for(new_address()).await["reasons"]), ["untrusted_recipient"]);
    // The router ignores what stands before an address.
    let mut data = [
        &keccak256(format!("{function}(uint256,address[],address,uint256)"))[..4],
        &(U256::ZERO, path.to_vec(), new_address(), U256::MAX).abi_encode_params(),
    ]
    .concat();
    data[4 + 2 * 32] = 1;
    let disguised = trader
        .client
        .act(
            "contract_action",
            json!({ "to": router, "data": alloy::hex::encode_prefixed(data), "value": 0.01 }),
        )
        .await;
    assert_eq!(codes(&disguised["reasons"]), ["untrusted_recipient"]);
    let own = buy_for(trader.wallet).await;
    assert_eq!(world.robinhood().tokens(path[1], trader.wallet).await, moved(&own, "in"));
}

#[tokio::test]
async fn an_approval_that_leaves_no_log_is_seen_all_the_same() {
    let world = World::shared();
    let (trader, node, spender) = (world.trader().await, world.robinhood(), new_address());
    // A call with one argument stores it. Any other, `allowance` among them, answers with what is stored.
    let token = node.place("0x3660241460125760005460005260206000f35b60043560005500").await;
    allow(&trader, token, "enrol(address)").await;
    let action =
        trader.client.act("contract_action", format!("call enrol(address) on {token} with {spender}")).await;
    assert!(codes(&action["reasons"]).contains(&"unusual_approval"), "{action}");
    assert_eq!(action["approvals"][0]["spender"], spender.to_string());
}

#[tokio::test]
async fn an_allowed_function_cannot_have_the_coin_paid_to_a_stranger() {
    let world = World::shared();
    let (trader, node) = (world.trader().await, world.robinhood());
    // A call of 68 bytes pays its second argument to its first. Any other does nothing.
    let vault = node.place("0x36604414600857005b60006000600060006024356004355af100").await;
    node.rpc("anvil_setBalance", json!([vault, units("10", 18)])).await;
    allow(&trader, vault, "withdrawTo(address,uint256)").await;
    let withdraw = async |to: Address| {
        trader
            .client
            .act("contract_action", format!("call withdrawTo(address,uint256) on {vault} with {to} and 5"))
            .await
    };
    assert_eq!(codes(&withdraw(new_address()).await["reasons"]), ["untrusted_recipient"]);
    assert_eq!(withdraw(trader.savings).await["status"], "completed");
    assert_eq!(node.coins(trader.savings).await, U256::from(5));
}
