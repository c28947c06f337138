//! A thief has the database and the spender's key, and sends whatever they like.

use alloy::{
    primitives::{Address, Bytes, U256},
    signers::local::PrivateKeySigner,
    sol_types::SolValue,
};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use countersign_providers::delegation::MANAGER;
use serde_json::{Value, json};

use crate::{
    harness::{grants::Kind, *},
    orders::order::assert_says,
};

const DAY: u64 = 86_400;

struct Thief {
    node: Node,
    key: PrivateKeySigner,
    /// Every signed delegation that the database has.
    contexts: Vec<Bytes>,
    victim: Address,
    den: Address,
}

impl Thief {
    async fn breaking_into(trader: &Trader) -> Self {
        let db = &trader.world.db;
        let stolen = sqlx::query_as("select address, sealed from sealed_keys where spends_for = $1")
            .bind(trader.wallet.to_string());
        let (spender, sealed): (String, Vec<u8>) = stolen.fetch_one(db).await.unwrap();
        let cipher = XChaCha20Poly1305::new(
            &Deployment::WALLET_KEY.parse::<alloy::primitives::B256>().unwrap().0.into(),
        );
        let ((nonce, msg), aad) = (
            sealed.split_first_chunk::<24>().unwrap(),
            format!("countersign wallet v1 {} {spender}", trader.id),
        );
        let key = PrivateKeySigner::from_slice(
            &cipher.decrypt(&(*nonce).into(), Payload { msg, aad: aad.as_bytes() }).unwrap(),
        );
        let contexts: Vec<Value> =
            sqlx::query_scalar("select periodic -> 'context' from grants where periodic is not null")
                .fetch_all(db)
                .await
                .unwrap();
        let (node, contexts) = (trader.world.robinhood(), contexts.iter().map(parse).collect());
        Self { node, key: key.unwrap(), contexts, victim: trader.wallet, den: new_address() }
    }

    async fn succeeds(&self, key: &PrivateKeySigner, sending: Sending) -> bool {
        let hash = self.node.transact(key, sending).await;
        self.node.rpc("eth_getTransactionReceipt", json!([hash])).await["status"] == "0x1"
    }

    /// Whether any delegation lets `key` have the wallet make that call, in that mode.
    async fn redeems(&self, key: &PrivateKeySigner, mode: u8, execution: &[u8]) -> bool {
        for context in &self.contexts {
            let mode = alloy::primitives::B256::right_padding_from(&[mode]);
            let arguments = (vec![context.clone()], vec![mode], vec![Bytes::from(execution.to_vec())])
                .abi_encode_params();
            if self
                .succeeds(
                    key,
                    Sending::call(MANAGER.0, "redeemDelegations(bytes[],bytes32[],bytes[])", &arguments),
                )
                .await
            {
                return true;
            }
        }
        false
    }

    async fn calls(&self, to: Address, value: U256, data: Bytes) -> bool {
        self.redeems(&self.key, 0, &(to, value, data).abi_encode_packed()).await
    }

    fn transfer(&self, amount: U256) -> Bytes {
        calldata("transfer(address,uint256)", &(self.den, amount).abi_encode())
    }

    /// By a delegation or by an allowance.
    async fn takes(&self, token: Option<Address>, amount: U256) -> bool {
        let Some(token) = token else { return self.calls(self.den, amount, Bytes::new()).await };
        let by_allowance = Sending::call(
            token,
            "transferFrom(address,address,uint256)",
            &(self.victim, self.den, amount).abi_encode(),
        );
        self.calls(token, U256::ZERO, self.transfer(amount)).await
            || self.succeeds(&self.key, by_allowance).await
    }

    /// Exactly that much can be had, and then not one unit more.
    async fn drains(&self, token: Option<Address>, cap: U256) {
        assert!(!self.takes(token, cap + U256::ONE).await);
        assert!(cap.is_zero() || (self.takes(token, cap).await && !self.takes(token, U256::ONE).await));
    }

    async fn waits_until(&self, time: u64) {
        self.node.rpc("evm_setNextBlockTimestamp", json!([time])).await;
        self.node.mine(1).await;
    }
}

#[tokio::test]
async fn a_thief_gets_the_caps_and_the_float_and_nothing_after_revocation_or_expiry() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    let (usdg, meme, weth) = (world.token("USDG"), world.token("MEME"), world.token("WETH"));
    let trader = world.permitted(Kind::Periodic, &[("USDG", "100"), ("ETH", "0.05")]).await;
    node.mint(meme, &trader.key, units("1000", 18)).await;
    node.transact(
        &trader.key,
        Sending::asked(&json!({ "to": weth, "value": units("1", 18).to_string(), "data": "0xd0e30db0" })),
    )
    .await;
    trader.grant(Kind::Allowance, "MEME", "400").await;
    let [revoke_usdg, revoke_meme] = [trader.grant_of("USDG").await, trader.grant_of("MEME").await]
        .map(|grant| Sending::asked(&grant["revocation"]));
    assert_says(&trader.grant_of("USDG").await["risk"], "at most 3,000 USDG");
    let expiry = parse::<chrono::DateTime<chrono::Utc>>(&trader.grant_of("ETH").await["expires_at"])
        .timestamp()
        .unsigned_abs();
    let thief = Thief::breaking_into(&trader).await;
    assert_eq!(Some(thief.key.address()), trader.spender);

    // The database alone is no use.
    assert!(
        !thief
            .redeems(&rig.trader.key, 0, &(usdg, U256::ZERO, thief.transfer(U256::ONE)).abi_encode_packed())
            .await
    );
    // Nor is anything but a plain payment of the granted asset.
    let approval = calldata("approve(address,uint256)", &(thief.den, U256::ONE).abi_encode());
    assert!(
        !thief.calls(usdg, U256::ZERO, approval.clone()).await && !thief.takes(Some(weth), U256::ONE).await
    );
    assert!(
        !thief.calls(weth, U256::ONE, approval).await
            && !thief.calls(usdg, U256::ONE, thief.transfer(U256::ONE)).await
    );
    assert!(
        !thief
            .redeems(&thief.key, 1, &vec![(usdg, U256::ZERO, thief.transfer(U256::ONE))].abi_encode())
            .await
    );

    let (dollars, coins) = (units("100", 6), units("0.05", 18));
    thief.drains(Some(usdg), dollars).await;
    thief.drains(None, coins).await;
    assert!(
        thief.takes(Some(meme), units("300", 18)).await && !thief.takes(Some(meme), units("101", 18)).await
    );

    // Periods are fixed windows, so a second cap can follow the first at once.
    thief.waits_until(expiry - 29 * DAY + 600).await;
    thief.drains(Some(usdg), dollars).await;
    for revocation in [revoke_usdg, revoke_meme] {
        node.transact(&trader.key, revocation).await;
    }
    thief.waits_until(expiry - 600).await;
    thief.drains(Some(usdg), U256::ZERO).await;
    thief.drains(Some(meme), U256::ZERO).await;
    assert!(thief.takes(None, U256::ONE).await);
    thief.waits_until(expiry).await;
    thief.drains(None, U256::ZERO).await;

    let loot =
        [node.tokens(usdg, thief.den).await, node.coins(thief.den).await, node.tokens(meme, thief.den).await];
    assert_eq!(loot, [dollars * U256::from(2), coins + U256::ONE, units("300", 18)]);
    assert_eq!(
        (node.tokens(usdg, trader.wallet).await, node.tokens(weth, trader.wallet).await),
        (units("800", 6), units("1", 18))
    );
}
