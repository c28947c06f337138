//! A token of the test's own, whose price one transaction puts anywhere.

use std::cell::Cell;

use alloy::{
    primitives::{Address, B256, U256, U512},
    signers::local::PrivateKeySigner,
    sol_types::SolValue,
};
use serde_json::{Value, json};

use super::order::Order;
use crate::harness::{nfts::with, tokens::V3, *};

const FEE: u32 = 3_000;

pub struct Pool {
    pub token: Address,
    node: Node,
    usdg: Address,
    mover: PrivateKeySigner,
    /// Where it was last put.
    price: Cell<U256>,
}

fn router() -> Address {
    countersign_providers::chain::contracts::built_in()[0].v3[0].router.0
}

impl Pool {
    /// At a dollar, and so deep that the orders' own trades hardly move it.
    pub async fn open(world: &World) -> Self {
        Self::of_depth(world, 200_000).await
    }

    pub async fn of_depth(world: &World, dollars: u64) -> Self {
        let (node, mover, usdg) = (world.robinhood(), PrivateKeySigner::random(), world.token("USDG"));
        let token = world.new_token("MEME").await;
        world.open_pool(V3, token, "USDG", dollars).await;
        node.rpc("anvil_setBalance", json!([mover.address(), units("10", 18)])).await;
        for (side, amount) in [(token, units("10000000", 18)), (usdg, units("200000", 6))] {
            node.mint(side, &mover, amount).await;
            let approval =
                Sending::call(side, "approve(address,uint256)", &(router(), U256::MAX).abi_encode());
            node.transact(&mover, approval).await;
        }
        Self { token, node, usdg, mover, price: units("1", 18).into() }
    }

    /// Returns once that is in a block, and gives its number.
    pub async fn move_to(&self, dollars: &str) -> u64 {
        let hash = self.send_move(dollars).await;
        self.node.fee_of(hash).await;
        let receipt = self.node.rpc("eth_getTransactionReceipt", json!([hash])).await;
        assert_eq!(receipt["status"], "0x1", "the price was not moved");
        parse::<U256>(&receipt["blockNumber"]).to()
    }

    /// A swap of any size, which stops at that price.
    pub async fn send_move(&self, dollars: &str) -> B256 {
        let (price, one) = (units(dollars, 18), units("1", 30));
        let is_fall = price < self.price.replace(price);
        let (pay, receive) = if is_fall { (self.token, self.usdg) } else { (self.usdg, self.token) };
        let (over, under) = if self.token < self.usdg { (price, one) } else { (one, price) };
        let limit: U256 = ((U512::from(over) << 192_usize) / U512::from(under)).root(2).to();
        let swap = (pay, receive, FEE, self.mover.address(), one, U256::ZERO, limit).abi_encode();
        let signature = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))";
        self.node.send(&self.mover, Sending::call(router(), signature, &swap)).await
    }

    /// A purchase that the server made is what lets it count a sale of this token against the limits.
    pub async fn sell_to(&self, trader: &Trader, dollars: u32) -> U256 {
        let bought = trader.client.act("token_buy", format!("buy {} with {dollars} USDG", self.token)).await;
        assert_eq!(bought["status"], "completed", "{bought}");
        moved(&bought, "in")
    }

    pub async fn give(&self, trader: &Trader, tokens: &str) {
        self.node.mint_to(self.token, &self.mover, trader.wallet, units(tokens, 18)).await;
    }

    pub async fn held_by(&self, trader: &Trader) -> U256 {
        self.node.tokens(self.token, trader.wallet).await
    }

    /// An order for this token against USDG.
    pub async fn order<'a>(&self, trader: &'a Trader, fields: Value) -> Order<'a> {
        self.order_by(&trader.client, trader, fields).await
    }

    pub async fn order_by<'a>(&self, client: &Client, trader: &'a Trader, fields: Value) -> Order<'a> {
        let fields = with(json!({ "token": self.token, "against": "USDG" }), fields);
        Order::create_by(client, trader, "order_manage", fields).await
    }

    /// `field` is `above_usd` or `below_usd`.
    pub async fn alert<'a>(&self, trader: &'a Trader, field: &str, dollars: &str) -> Order<'a> {
        Order::create(trader, "alert_manage", json!({ "token": self.token, field: dollars })).await
    }
}
