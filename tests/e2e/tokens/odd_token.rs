//! Deploys the tokens of `sandbox/contracts/OddToken.sol`.

use std::collections::HashMap;

use alloy::{
    network::TransactionBuilder,
    primitives::{Address, Bytes, U256},
    rpc::types::TransactionRequest,
    sol_types::SolValue,
};
use countersign_providers::chain::contracts;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::harness::{tokens::Venue, *};

alloy::sol! {
    #[derive(Debug, PartialEq)]
    enum Rounding { None, Down, Up, OneMore }
    #[derive(Debug, PartialEq)]
    enum Items { None, Own, Mirror, UnnamedMirror }
    #[derive(Debug, PartialEq)]
    enum Approvals { Any, NeverZero, OnlyFromZero }

    #[derive(Debug)]
    struct Habits {
        uint16 tax_bps;
        uint256 sells_tax_at;
        bool adds_liquidity;
        uint16 reflection_bps;
        uint16 surcharge_bps;
        uint256 dividend;
        Rounding rounding;
        bool earns_interest;
        Items items;
        Approvals approvals;
        uint8 wait_blocks;
        address victim;
    }
}

pub const PLAIN: Habits = Habits {
    tax_bps: 0,
    sells_tax_at: U256::ZERO,
    adds_liquidity: false,
    reflection_bps: 0,
    surcharge_bps: 0,
    dividend: U256::ZERO,
    rounding: Rounding::None,
    earns_interest: false,
    items: Items::None,
    approvals: Approvals::Any,
    wait_blocks: 0,
    victim: Address::ZERO,
};

/// Keeps 4% of each trade, and sells some of that during every sale.
pub const SELLS_TAX: Habits = Habits { tax_bps: 400, sells_tax_at: U256::ONE, ..PLAIN };

pub fn router() -> Address {
    contracts::built_in()[0].v2[0].router.0
}

impl Customer {
    pub async fn deploy(&self, contract: &str, arguments: &[u8]) -> Address {
        static CODE: OnceCell<HashMap<String, Bytes>> = OnceCell::const_new();
        let cache = dirs::cache_dir().unwrap().join("countersign");
        let code = CODE.get_or_try_init(|| countersign_sandbox::compile_odd_tokens(&cache)).await.unwrap();
        let creation =
            TransactionRequest::default().with_deploy_code([&code[contract][..], arguments].concat());
        let node = self.world.robinhood();
        let hash = node.transact(&self.key, Sending(creation)).await;
        parse(&node.rpc("eth_getTransactionReceipt", json!([hash])).await["contractAddress"])
    }

    /// Worth a dollar, in a V2 pool against 100 ETH.
    pub async fn odd_token(&self, habits: &Habits) -> Address {
        let (token, node) = (self.deploy("OddToken", &habits.abi_encode()).await, self.world.robinhood());
        node.rpc("anvil_setBalance", json!([token, units("1", 18)])).await;
        self.world.open_pool(Venue::V2, token, "WETH", 300_000).await;
        let factory = contracts::built_in()[0].v2[0].factory.0;
        let pair = node
            .read(factory, "getPair(address,address)", &(token, self.world.token("WETH")).abi_encode())
            .await;
        node.transact(
            &self.key,
            Sending::call(token, "open(address,address)", &(pair, router()).abi_encode()),
        )
        .await;
        token
    }
}

impl Node {
    /// The contract that holds the token's NFTs.
    pub async fn collection_of(&self, token: Address) -> Address {
        let mirror = Address::from_word(self.read(token, "mirrorERC721()", &[]).await.into());
        if mirror.is_zero() { token } else { mirror }
    }

    pub async fn items_of(&self, token: Address, holder: Address) -> U256 {
        self.read(self.collection_of(token).await, "itemsOf(address)", &holder.abi_encode()).await
    }
}
