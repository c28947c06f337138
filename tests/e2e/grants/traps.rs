//! The ways in which the delegation framework and EIP-7702 mislead, each met on its real bytecode.

use alloy::{
    primitives::{Address, B256, Bytes, U256, keccak256},
    signers::{SignerSync, local::PrivateKeySigner},
    sol_types::{SolStruct, SolValue, eip712_domain},
};
use countersign_providers::delegation::*;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::{
    harness::{grants::*, *},
    tokens::odd_token::{Habits, PLAIN},
};

async fn permitted(world: &World) -> Trader {
    world.permitted(Kind::Periodic, &[("USDG", "100")]).await
}

#[tokio::test]
async fn the_contracts_are_where_their_makers_say_on_every_built_in_chain() {
    let folder = countersign_sandbox::Package::pinned("@metamask/delegation-deployments")
        .unwrap()
        .fetch(&cache())
        .await
        .unwrap();
    let script = "console.log(JSON.stringify((await import(process.argv[1])).DELEGATOR_CONTRACTS['1.3.0']))";
    let mut node = tokio::process::Command::new("node");
    let output = node
        .args(["--input-type=module", "-e", script])
        .arg(folder.join("dist/index.mjs"))
        .output()
        .await
        .unwrap();
    let deployed: Value = serde_json::from_slice(&output.stdout).unwrap();
    let ours = json!({
        "DelegationManager": MANAGER, "EIP7702StatelessDeleGatorImpl": DELEGATE, "ERC20PeriodTransferEnforcer": TOKEN_PERIOD,
        "NativeTokenPeriodTransferEnforcer": COIN_PERIOD, "ValueLteEnforcer": MOST_VALUE, "ExactCalldataEnforcer": EXACT_CALLDATA,
        "TimestampEnforcer": TIMESTAMP, "NonceEnforcer": NONCE, "LimitedCallsEnforcer": LIMITED_CALLS,
    });
    for info in countersign_providers::chain::contracts::built_in() {
        assert!(info.grants);
        for (name, address) in ours.as_object().unwrap() {
            assert_eq!(&deployed[info.chain_id.to_string()][name], address, "{name} on {}", info.key);
        }
    }
}

#[tokio::test]
async fn no_batch_goes_to_a_spender_that_lacks_the_delegates_code() {
    let world = World::shared();
    let (trader, node) = (permitted(&world).await, world.robinhood());
    let (spender, first) =
        (trader.spender.unwrap(), trader.unattended("token_transfer", "send 1 USDG to savings").await);
    assert_eq!((first["transactions"].as_array().unwrap().len(), trader.nonce().await), (2, U256::from(3)));
    assert_eq!(
        (node.code(spender).await, trader.saved().await),
        (code_after_upgrade(DELEGATE).to_string(), units("1", 6))
    );

    // It would succeed, and do nothing.
    node.rpc(
        "anvil_setCode",
        json!([spender, code_after_upgrade(countersign_rules::address::Address(new_address()))]),
    )
    .await;
    node.mine(2).await;
    trader.left_to_owner("token_transfer", "send 2 USDG to savings", "its key may have leaked").await;
}

#[tokio::test]
async fn a_cancelled_upgrade_uses_both_nonces_too() {
    let rig = Rig::start(&[]).await;
    let trader = permitted(&rig.deployment.world).await;
    rig.proxy.set(|method, _| if method == SEND { Fault::Drop } else { Fault::None });
    let action = trader.start("token_transfer", "send 1 USDG to savings").await;
    trader.client.until(&action, "submitted").await;
    trader.client.run("action_cancel", action.clone()).await;
    let count = "select count(*) from attempts where is_cancel";
    let is_signed = async || {
        (sqlx::query_scalar::<_, i64>(count).fetch_one(&trader.world.db).await.unwrap() > 0).then_some(())
    };
    eventually("the cancellation", is_signed).await;
    rig.proxy.behave();
    trader.client.until(&action, "cancelled").await;
    assert_eq!((trader.nonce().await, trader.saved().await), (U256::from(2), U256::ZERO));
    trader.unattended("token_transfer", "send 2 USDG to savings").await;
    assert_eq!((trader.nonce().await, trader.saved().await), (U256::from(3), units("2", 6)));
}

#[tokio::test]
async fn a_spender_has_one_transaction_in_flight_and_never_reverts_over_its_cap() {
    let rig = Rig::with_own_chain(&[]).await;
    let (trader, node) = (permitted(&rig.deployment.world).await, &rig.node);
    trader.unattended("token_transfer", "send 10 USDG to savings").await;
    node.stop_mining().await;
    let mut actions = Vec::new();
    for dollars in [31, 32, 33] {
        actions.push(trader.start("token_transfer", &format!("send {dollars} USDG to savings")).await);
    }
    for action in &actions[..2] {
        trader.client.until(action, "submitted").await;
        node.until_pending(1).await;
        let signed = sqlx::query_scalar::<_, i64>("select count(*) from steps where state = 'submitted'");
        assert_eq!(signed.fetch_one(&trader.world.db).await.unwrap(), 1);
        node.mine(1).await;
        trader.client.until(action, "completed").await;
    }
    assert_eq!(codes(&trader.client.until(&actions[2], "awaiting_wallet").await["reasons"]), ["not_granted"]);
    assert_eq!((trader.saved().await, trader.nonce().await), (units("73", 6), U256::from(5)));
}

alloy::sol! {
    struct Caveat { address enforcer; bytes terms; }
    struct Delegation { address delegate; address delegator; bytes32 authority; Caveat[] caveats; uint256 salt; }
}

/// What a wallet could be made to sign, or a page could make up.
#[derive(Clone)]
struct Forgery {
    delegation: Delegation,
    signer: PrivateKeySigner,
    chain_id: u64,
    manager: Address,
    args: Bytes,
    copies: usize,
}

impl Forgery {
    fn context(&self) -> Bytes {
        let domain = eip712_domain! { name: "DelegationManager", version: "1", chain_id: self.chain_id, verifying_contract: self.manager, };
        let signature = Bytes::from(
            self.signer.sign_hash_sync(&self.delegation.eip712_signing_hash(&domain)).unwrap().as_bytes(),
        );
        let Delegation { delegate, delegator, authority, caveats, salt } = self.delegation.clone();
        let caveats =
            Vec::from_iter(caveats.into_iter().map(|one| (one.enforcer, one.terms, self.args.clone())));
        vec![(delegate, delegator, authority, caveats, salt, signature); self.copies].abi_encode().into()
    }
}

#[tokio::test]
async fn only_a_delegation_that_is_whole_and_signed_is_a_grant_and_its_terms_are_its_caveats() {
    let world = World::shared();
    let (customer, usdg) = (world.customer().await, world.token("USDG"));
    let spender = parse(&customer.offer(Kind::Periodic, "USDG", "1").await.ok()["spender"]);
    let caveat = |enforcer: countersign_rules::address::Address, terms: Vec<u8>| Caveat {
        enforcer: enforcer.0,
        terms: terms.into(),
    };
    let terms = (usdg, units("77", 6), U256::from(3_600), U256::ONE).abi_encode_packed();
    let caveats = vec![caveat(TOKEN_PERIOD, terms), caveat(MOST_VALUE, vec![0; 32])];
    let delegation = Delegation {
        delegate: spender,
        delegator: customer.wallet,
        authority: B256::repeat_byte(0xff),
        caveats,
        salt: U256::ZERO,
    };
    let (signer, chain_id) = (customer.key.clone(), world.robinhood().chain_id);
    let sound = Forgery { delegation, signer, chain_id, manager: MANAGER.0, args: Bytes::new(), copies: 1 };
    let flaws: [fn(&mut Forgery); 13] = [
        |it| it.manager = new_address(),
        |it| it.chain_id += 1,
        |it| it.signer = PrivateKeySigner::random(),
        |it| it.delegation.delegate = new_address(),
        |it| {
            (it.signer, it.delegation.delegator) =
                Some(PrivateKeySigner::random()).map(|key| (key.clone(), key.address())).unwrap()
        },
        |it| it.delegation.authority = keccak256("another"),
        |it| it.copies = 2,
        |it| it.delegation.caveats.clear(),
        |it| it.delegation.caveats.truncate(1),
        |it| it.delegation.caveats[0].enforcer = new_address(),
        |it| it.delegation.caveats[1].terms = U256::ONE.abi_encode().into(),
        |it| it.delegation.caveats[0].terms.truncate(115),
        |it| it.delegation.caveats.push(Caveat { enforcer: new_address(), terms: Bytes::new() }),
    ];
    for (number, flaw) in flaws.iter().enumerate() {
        let mut forgery = sound.clone();
        flaw(&mut forgery);
        let reply = customer.hand_in(&forgery.context()).await;
        assert!(["invalid_input", "wrong_wallet"].contains(&reply.error().1), "flaw {number}");
    }
    assert!(customer.review_grants().await.is_null());

    // The wallet gave more than was asked, with no expiry, and somebody added to what is not signed.
    customer
        .hand_in(&Forgery { args: Bytes::from_static(b"unsigned"), ..sound.clone() }.context())
        .await
        .ok();
    let grant = customer.grant_of("USDG").await;
    assert_eq!(
        json!([grant["cap"], grant["period_seconds"], grant["expires_at"]]),
        json!(["77", 3_600, null])
    );
    assert!(text(&grant["risk"]).ends_with("It never expires."));
    let stored = sqlx::query_scalar("select periodic -> 'context' from grants where wallet = $1")
        .bind(customer.wallet.to_string());
    assert_eq!(parse::<Bytes>(&stored.fetch_one(&world.db).await.unwrap()), sound.context());
}

#[tokio::test]
async fn a_wallet_that_is_no_smart_account_only_suspends_its_grant() {
    let trader = permitted(&World::shared()).await;
    trader.set_code(Bytes::new()).await;
    trader
        .left_to_owner("token_transfer", "send 1 USDG to savings", "until the wallet is a smart account")
        .await;
    let grant = trader.grant_of("USDG").await;
    assert!(grant["state"] == "not_upgraded" && grant["risk"].is_string() && grant["revocation"].is_object());
    trader.set_code(code_after_upgrade(DELEGATE)).await;
    trader.unattended("token_transfer", "send 2 USDG to savings").await;
}

#[tokio::test]
async fn what_the_enforcer_says_is_left_counts_for_nothing_after_a_revocation_or_the_expiry() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    // Each keeps a second grant, so that it is the planning which has to notice.
    let traders = join_all([(); 3].map(|()| world.permitted(Kind::Periodic, &[("USDG", "100")]))).await;
    join_all(traders.iter().map(|trader| trader.grant(Kind::Allowance, "MEME", "1"))).await;
    traders[0].revoke("USDG").await;
    node.transact(
        &traders[1].key,
        Sending::call(NONCE.0, "incrementNonce(address)", &MANAGER.0.abi_encode()),
    )
    .await;
    for revoked in &traders[..2] {
        revoked.left_to_owner("token_transfer", "send 1 USDG to savings", "has been revoked").await;
        assert_eq!(revoked.grant_of("USDG").await["left"], "0");
    }
    let expiry =
        parse::<chrono::DateTime<chrono::Utc>>(&traders[2].grant_of("USDG").await["expires_at"]).timestamp();
    node.rpc("evm_setNextBlockTimestamp", json!([expiry - 30])).await;
    node.mine(2).await;
    traders[2].left_to_owner("token_transfer", "send 1 USDG to savings", "has expired").await;
}

#[tokio::test]
async fn a_paused_manager_stops_periodic_grants_and_no_allowance() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    let trader = permitted(world).await;
    let owner = Address::from_word(node.read(MANAGER.0, "owner()", &[]).await.into());
    node.rpc("anvil_impersonateAccount", json!([owner])).await;
    node.rpc("anvil_setBalance", json!([owner, units("1", 18)])).await;
    let pausing = node
        .rpc(
            "eth_sendTransaction",
            json!([{ "from": owner, "to": MANAGER, "data": calldata("pause()", &[]) }]),
        )
        .await;
    node.fee_of(parse(&pausing)).await;
    trader.left_to_owner("token_transfer", "send 1 USDG to savings", "paused").await;
    trader.grant(Kind::Allowance, "USDG", "5").await;
    trader.unattended("token_transfer", "send 2 USDG to savings").await;
}

#[tokio::test]
async fn the_effects_are_the_wallets_and_the_fee_and_the_key_are_the_spenders_own() {
    let world = World::shared();
    let (trader, node) = (permitted(&world).await, world.robinhood());
    let (coins, float) = (node.coins(trader.wallet).await, trader.float().await);
    let bought = trader.unattended("token_buy", "buy MEME with 9 USDG").await;
    assert_eq!((node.coins(trader.wallet).await, float - trader.float().await), (coins, fee(&bought)));
    assert_eq!((parse::<Address>(&bought["wallet"]), moved(&bought, "out")), (trader.wallet, units("9", 6)));
    assert!(trader.used().await > units("9", 6));

    let embedded = trader.owner.post("account/wallet", json!({})).await.ok()["embedded_wallet"].take();
    assert_ne!(Some(parse(&embedded)), trader.spender);
    assert_eq!(
        Some(parse(&trader.offer(Kind::Allowance, "MEME", "1").await.ok()["spender"])),
        trader.spender
    );
}

#[tokio::test]
async fn a_token_with_a_fee_pays_it_no_more_often_than_from_the_wallet() {
    let world = World::shared();
    let (trader, node) = (world.permitted(Kind::Periodic, &[("ETH", "0.05")]).await, world.robinhood());
    let token = trader.odd_token(&Habits { tax_bps: 500, ..PLAIN }).await;
    trader.grant(Kind::Allowance, &token.to_string(), "100").await;
    let bought = trader.unattended("token_buy", format!("buy 0.01 ETH of {token}")).await;
    assert_eq!(node.tokens(token, trader.wallet).await, moved(&bought, "in"));
    let quoted = trader
        .client
        .read("swap_quote", json!({ "from_token": token, "to_token": "ETH", "amount": "10" }))
        .await;
    let (coins, sold) =
        (node.coins(trader.wallet).await, trader.unattended("token_sell", format!("sell 10 {token}")).await);
    assert_eq!(node.coins(trader.wallet).await - coins, moved(&sold, "in"));
    assert!(quoted.to_string().contains(text(&effect(&sold, "in")["amount"])), "{quoted} {sold}");
    assert_eq!(node.tokens(token, trader.spender.unwrap()).await, U256::ZERO);
}

#[tokio::test]
async fn a_token_that_refuses_a_stop_on_the_way_is_sold_at_a_link() {
    let world = World::shared();
    let (trader, token) = (permitted(&world).await, world.new_token("MEME").await);
    world.open_pool(tokens::V3, token, "USDG", 100_000).await;
    trader.grant(Kind::Periodic, &token.to_string(), "100").await;
    trader.unattended("token_buy", format!("buy {token} with 20 USDG")).await;
    // True for any call of the router's.
    let router = countersign_providers::chain::contracts::built_in()[0].v4.as_ref().unwrap().router.0;
    world.robinhood().guard_token(token, &format!("3373{router:x}14")).await;
    world.robinhood().mine(2).await;
    let sale = trader
        .left_to_owner("token_sell", format!("sell 5 {token} for USDG"), "The spender cannot do it")
        .await;
    assert_eq!(moved(&trader.complete(&sale).await, "out"), units("5", 18));
}
