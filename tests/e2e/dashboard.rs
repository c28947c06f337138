//! What the account page reads and changes, besides its history.

use alloy::{
    primitives::{Address, U256},
    signers::{SignerSync, local::PrivateKeySigner},
    sol_types::SolValue,
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn the_owner_revokes_an_approval_while_everything_else_is_stopped() {
    let world = World::shared();
    let (customer, node, usdg, spender) =
        (world.customer().await, world.robinhood(), world.token("USDG"), new_address());
    node.transact(
        &customer.key,
        Sending::call(usdg, "approve(address,uint256)", &(spender, U256::MAX).abi_encode()),
    )
    .await;
    customer.adjust(json!({ "safe_mode": true, "dry_run": true })).await;
    customer.change(json!({ "kind": "pause_clients", "paused": true })).await.ok();
    let open = eventually("the approval", async || {
        entry(&customer.owner.get("account/approvals").await.ok()[0]["approvals"], "spender", spender)
            .cloned()
    })
    .await;
    assert_eq!(open["amount"], "unlimited");

    let request = json!({ "client_request_id": "r", "chain": "robinhood", "wallet": customer.wallet, "token": usdg, "spender": spender });
    customer.sign(&customer.owner.post("account/approvals/revoke", request).await.ok()).await;
    assert!(node.allowance(usdg, customer.wallet, spender).await.is_zero());
}

#[tokio::test]
async fn a_wallet_is_linked_by_both_signatures_and_unlinking_ends_its_sign_ins() {
    let world = World::shared();
    let (customer, other, second) =
        (world.customer().await, world.customer().await, PrivateKeySigner::random());
    let link = async |wallet: &PrivateKeySigner, by: &PrivateKeySigner, and_by: &PrivateKeySigner| {
        let proposal = customer
            .owner
            .post("account/change", json!({ "kind": "link_wallet", "wallet": wallet.address() }))
            .await
            .ok();
        let message = text(&proposal["message_to_sign"]);
        let [own, its] =
            [by, and_by].map(|key| key.sign_message_sync(message.as_bytes()).unwrap().to_string());
        customer
            .owner
            .post(
                "account/confirm",
                json!({ "message": message, "signature": own, "linked_wallet_signature": its }),
            )
            .await
    };
    assert_eq!(link(&second, &customer.key, &customer.key).await.error(), (403, "wrong_wallet"));
    assert_eq!(link(&second, &second, &second).await.error(), (403, "wrong_wallet"));
    assert_eq!(link(&other.key, &customer.key, &other.key).await.error(), (400, "invalid_input"));
    link(&second, &customer.key, &second).await.ok();
    customer.change(json!({ "kind": "default_wallet", "wallet": second.address() })).await.ok();
    let signed_in = Owner::sign_in(&world.server, &second).await;
    assert_eq!(signed_in.get("account").await.ok()["wallets"][1]["address"], customer.wallet.to_string());

    assert_eq!(
        customer.change(json!({ "kind": "unlink_wallet", "wallet": customer.wallet })).await.error(),
        (400, "invalid_input")
    );
    let account = customer.change(json!({ "kind": "unlink_wallet", "wallet": second.address() })).await.ok();
    assert_eq!(
        json!([account["default_wallet"], account["wallets"].as_array().unwrap().len()]),
        json!([customer.wallet.to_string(), 1])
    );
    assert_eq!(signed_in.get("account").await.error(), (401, "unauthorized"));
}

#[tokio::test]
async fn a_safes_address_book_keeps_its_chains_and_names_and_can_be_exported() {
    let world = World::shared();
    let (customer, [here, there, mainnet, ana]) = (world.customer().await, [(); 4].map(|()| new_address()));
    customer.on_bnb().await;
    let import = async |into: &Customer, file: String| {
        let request = into.owner.request(Method::POST, "account/aliases/import");
        Reply::to(request.header("origin", &world.server.origin).body(file)).await.ok()
    };
    let names = ["Ana's Ledger", "José", "Owner #1", "alice.eth"];
    let rows: String = names.iter().map(|name| format!("{ana},{name},\n")).collect();
    let file = format!(
        "address,name,chainId\n{here},Payroll,31337\n{there},Payroll,31338\n{mainnet},Team Safe,1\n{rows}"
    );
    assert_eq!(import(&customer, file).await["added"], 7);

    let pay = async |words: &str| customer.client.act("token_transfer", format!("send {words}")).await;
    let sentences = names.map(|name| (format!("1 USDG to {name}"), ana));
    for (words, to) in sentences
        .into_iter()
        .chain([("1 USDG to Payroll".into(), here), ("1 USDT to payroll on bnb".into(), there)])
    {
        let action = pay(&words).await;
        assert_eq!(effect(&action, "out")["recipient"], to.to_string(), "{words}");
        assert!(!codes(&action["warnings"]).contains(&"recipient_on_other_chain"));
    }
    assert!(codes(&pay("1 USDG to team safe").await["warnings"]).contains(&"recipient_on_other_chain"));
    for (name, error) in [("Jose", "needs_clarification"), ("bob.eth", "invalid_input")] {
        assert_eq!(
            customer.client.ask_in_vain("token_transfer", format!("send 1 USDG to {name}")).await["error"],
            error
        );
    }

    let exported = customer
        .owner
        .request(Method::GET, "account/aliases.csv")
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let other = world.customer().await;
    import(&other, exported).await;
    let book = async |of: &Customer| of.owner.get("account").await.ok()["aliases"].take();
    assert_eq!(book(&other).await, book(&customer).await);
    other.change(json!({ "kind": "remove_alias", "alias": "payroll", "chain_id": 31_337 })).await.ok();
    let left = book(&other).await;
    assert_eq!(
        (entry(&left, "address", here), &entry(&left, "address", there).unwrap()["chain_id"]),
        (None, &json!(31_338))
    );
}

#[tokio::test]
async fn an_import_adds_every_name_unconfirmed_or_none() {
    let customer = World::shared().customer().await;
    let import = async |file: String| {
        let request = customer.owner.request(Method::POST, "account/aliases/import");
        Reply::to(request.header("origin", &customer.world.server.origin).body(file)).await
    };
    let (rent, cold) = (new_address(), new_address());
    customer.change(json!({ "kind": "add_alias", "alias": " Rent ", "address": rent })).await.ok();
    let again = customer.change(json!({ "kind": "add_alias", "alias": "rent", "address": rent })).await;
    assert_eq!((again.error(), &again.body["field"]), ((400, "invalid_input"), &json!("alias")));
    let clash = import(format!("cold,{cold}\nrent,{cold}")).await;
    assert_eq!(clash.error(), (400, "invalid_input"));
    assert!(text(&clash.body["message"]).starts_with("Row 2: \"rent\" already stands for"), "{}", clash.body);
    assert_eq!(import("x".repeat(300_000)).await.error(), (413, "payload_too_large"));
    assert_eq!(
        import(format!("Name;Address\r\nCold;{cold}\r\nRENT;{rent}\r\n")).await.ok(),
        json!({ "added": 1, "unchanged": 1 })
    );
    customer.change(json!({ "kind": "remove_alias", "alias": "rent" })).await.ok();
    assert_eq!(
        customer.owner.get("account").await.ok()["aliases"],
        json!([{ "alias": "cold", "address": cold.to_string(), "trusted": false, "trusted_from": Value::Null }])
    );
}

#[tokio::test]
async fn a_name_that_a_client_gave_another_address_says_so_whatever_the_client_does_next() {
    let (customer, [rent, thief, other]) =
        (World::shared().customer().await, [(); 3].map(|()| new_address()));
    for (alias, address) in [("rent", rent), ("own", other)] {
        customer.change(json!({ "kind": "add_alias", "alias": alias, "address": address })).await.ok();
    }
    for (operation, alias, address) in [
        ("remove", "rent", rent),
        ("add", "rent", thief),
        ("remove", "rent", thief),
        ("add", "rent", thief),
        ("add", "own", other),
    ] {
        let edit = json!({ "operation": operation, "alias": alias, "address": address });
        assert_eq!(customer.client.run("address_book_manage", edit).await["status"], "completed");
    }
    let book = customer.owner.get("account").await.ok()["aliases"].take();
    let added_by = |address| &entry(&book, "address", address).unwrap()["added_by"];
    assert_eq!(
        json!([added_by(thief)["client"], added_by(thief)["former_addresses"], added_by(other)]),
        json!(["Test client", [rent.to_string()], null])
    );
    let edits = customer.owner.get("account/aliases/edits").await.ok();
    assert_eq!(json!([edits[4]["is_removal"], edits[4]["address"]]), json!([true, rent.to_string()]));
}

#[tokio::test]
async fn items_on_another_chain_are_listed_and_withdrawn_in_any_quantity() {
    let world = World::shared();
    let (trader, minter) = (world.trader().await, world.customer().await);
    let (bnb, _) = (trader.on_bnb().await, minter.on_bnb().await);
    let cats = world
        .robinhood()
        .code(parse(&world.manifest["chains"]["robinhood"]["collections"]["sandbox-cats"]))
        .await;
    let editions = world.robinhood().code(countersign_sandbox::editions_template()).await;
    let (cats, editions) = (bnb.place(&cats).await, bnb.place(&editions).await);
    let seven = U256::from(7);
    for (contract, function, arguments) in [
        (cats, "setUp(string,bool,uint256)", ("Far Cats".to_owned(), true, seven).abi_encode_params()),
        (cats, "mint(address,uint256)", (trader.wallet, U256::ONE).abi_encode()),
        (
            editions,
            "mint(address,uint256[],uint256[])",
            (trader.wallet, vec![seven], vec![U256::from(25)]).abi_encode_params(),
        ),
    ] {
        bnb.transact(&minter.key, Sending::call(contract, function, &arguments)).await;
    }
    let items = eventually("both items", async || {
        let places = trader.owner.get("account/nfts").await.body;
        let place = places
            .as_array()?
            .iter()
            .find(|place| place["chain"] == "bnb" && place["wallet"] == trader.wallet.to_string())?;
        let is_named = place["items"].to_string().contains("Far Cats");
        place["items"].as_array().filter(|items| items.len() == 2 && is_named).cloned()
    })
    .await;
    let listed = |contract: Address| {
        items.iter().find(|item| item["collection"]["contract_address"] == contract.to_string()).unwrap()
    };
    assert_eq!(
        json!([listed(cats)["collection"]["name"], listed(editions)["quantity"]]),
        json!(["Far Cats", "25"])
    );

    let withdraw = async |contract: Address, id: &str, quantity: &str| {
        let request = json!({
            "client_request_id": new_address(), "chain": "bnb", "contract_address": contract, "token_id": id, "quantity": quantity,
        });
        trader.owner.post("account/nfts/withdraw", request).await
    };
    for (contract, id, quantity, field) in [
        (new_address(), "7", "1", "contract_address"),
        (editions, "8", "1", "token_id"),
        (editions, "7", "26", "quantity"),
        (editions, "7", "1.5", "quantity"),
        (cats, "1", "2", "quantity"),
    ] {
        assert_eq!(withdraw(contract, id, quantity).await.body["field"], field, "{id} {quantity}");
    }
    let owner = trader.key.address();
    for (contract, id, quantity, held) in
        [(cats, "#1", "all", 0), (editions, "7", " 10 ", 10), (editions, "7", "all", 25)]
    {
        let action = withdraw(contract, id, quantity).await.ok();
        trader.countersign(&action).await.ok();
        trader.client.until(&action, "completed").await;
        assert_eq!(
            bnb.read(editions, "balanceOf(address,uint256)", &(owner, seven).abi_encode()).await,
            U256::from(held)
        );
    }
    assert_eq!(bnb.tokens(cats, owner).await, U256::ONE);
}

#[tokio::test]
async fn a_withdrawal_of_all_the_coin_names_its_address_and_keeps_back_only_for_its_own_fee() {
    let trader = World::shared().trader().await;
    let withdraw = async || {
        let request = json!({ "client_request_id": new_address(), "chain": "robinhood", "token": null, "amount": "all" });
        trader.owner.post("account/withdraw", request).await.ok()
    };
    let action = withdraw().await;
    assert!(text(&action["summary"]).contains(&format!("ETH to {}: ", trader.key.address())), "{action}");
    trader.countersign(&action).await.ok();
    let done = trader.client.until(&action, "completed").await;
    assert!(trader.world.robinhood().coins(trader.wallet).await < fee(&done) * U256::from(20), "{done}");
}
