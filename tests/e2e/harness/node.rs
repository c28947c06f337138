//! A chain, asked directly. Money is judged here and not by our own tables.

use alloy::{
    network::TransactionBuilder,
    primitives::{Address, B256, Bytes, U256, keccak256},
    providers::{Provider, ProviderBuilder},
    rpc::types::TransactionRequest,
    signers::local::PrivateKeySigner,
    sol_types::SolValue,
};
use serde_json::{Value, json};

use super::{eventually, http, parse};

#[derive(Clone)]
pub struct Node {
    pub url: String,
    pub chain_id: u64,
}

/// A transaction as a wallet would send it.
pub struct Sending(pub TransactionRequest);

impl Sending {
    pub fn payload(released: &Value) -> Self {
        let request = TransactionRequest::default()
            .with_to(parse(&released["to"]))
            .with_value(parse(&released["value"]));
        // A fixed limit, so that a transaction which will revert is sent all the same.
        let data: Bytes = parse(&released["data"]);
        Self(
            request
                .with_gas_limit(if data.len() > 200 {
                    8_000_000.max(200 * data.len() as u64)
                } else {
                    400_000
                })
                .with_input(data),
        )
    }

    pub fn call(to: Address, signature: &str, arguments: &[u8]) -> Self {
        Self(
            TransactionRequest::default()
                .with_to(to)
                .with_input(calldata(signature, arguments))
                .with_gas_limit(400_000),
        )
    }

    pub fn coins(to: Address, value: U256) -> Self {
        Self(TransactionRequest::default().with_to(to).with_value(value))
    }
}

pub fn calldata(signature: &str, arguments: &[u8]) -> Bytes {
    [&keccak256(signature)[..4], arguments].concat().into()
}

impl Node {
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let mut answer: Value =
            http().post(&self.url).json(&request).send().await.unwrap().json().await.unwrap();
        assert_eq!(answer["error"], Value::Null, "{method}");
        answer["result"].take()
    }

    /// Transactions then wait in the pool until `mine`.
    pub async fn stop_mining(&self) {
        self.rpc("evm_setIntervalMining", json!([0])).await;
        self.rpc("evm_setAutomine", json!([false])).await;
    }

    /// A block that the timer makes during a rollback leaves anvil's chain with a gap, and its logs at odds with its state.
    pub async fn mine_only_for_transactions(&self) {
        self.stop_mining().await;
        self.rpc("evm_setAutomine", json!([true])).await;
    }

    pub async fn mine(&self, blocks: u64) {
        self.rpc("anvil_mine", json!([blocks])).await;
    }

    /// Mines enough to make every block so far final.
    pub async fn finalise(&self) {
        self.mine(20).await;
    }

    pub async fn until_pending(&self, count: usize) {
        let has_them = async || {
            (self.rpc("txpool_status", json!([])).await["pending"] == format!("{count:#x}")).then_some(())
        };
        eventually("the pool", has_them).await;
    }

    pub async fn coins(&self, holder: Address) -> U256 {
        parse(&self.rpc("eth_getBalance", json!([holder, "latest"])).await)
    }

    pub async fn tokens(&self, token: Address, holder: Address) -> U256 {
        self.read(token, "balanceOf(address)", &holder.abi_encode()).await
    }

    pub async fn allowance(&self, token: Address, owner: Address, spender: Address) -> U256 {
        self.read(token, "allowance(address,address)", &(owner, spender).abi_encode()).await
    }

    pub async fn read(&self, contract: Address, signature: &str, arguments: &[u8]) -> U256 {
        parse(
            &self
                .rpc(
                    "eth_call",
                    json!([{ "to": contract, "data": calldata(signature, arguments) }, "latest"]),
                )
                .await,
        )
    }

    /// Returns once the node has it.
    pub async fn send(&self, key: &PrivateKeySigner, Sending(request): Sending) -> B256 {
        let provider =
            ProviderBuilder::new().wallet(key.clone()).connect_reqwest(http(), self.url.parse().unwrap());
        *provider.send_transaction(request).await.unwrap().tx_hash()
    }

    /// Returns once it is mined.
    pub async fn transact(&self, key: &PrivateKeySigner, sending: Sending) -> B256 {
        let hash = self.send(key, sending).await;
        self.fee_of(hash).await;
        hash
    }

    pub async fn fee_of(&self, hash: B256) -> U256 {
        let find = async || {
            Some(self.rpc("eth_getTransactionReceipt", json!([hash])).await).filter(Value::is_object)
        };
        let receipt = eventually("a receipt", find).await;
        parse::<U256>(&receipt["gasUsed"]) * parse::<U256>(&receipt["effectiveGasPrice"])
    }

    pub async fn mint(&self, token: Address, to: &PrivateKeySigner, amount: U256) {
        self.mint_to(token, to, to.address(), amount).await;
    }

    pub async fn mint_to(&self, token: Address, by: &PrivateKeySigner, to: Address, amount: U256) {
        self.transact(by, Sending::call(token, "mint(address,uint256)", &(to, amount).abi_encode())).await;
    }

    pub async fn head(&self) -> u64 {
        parse::<U256>(&self.rpc("eth_blockNumber", json!([])).await).to()
    }

    /// Puts runtime code, in hexadecimal, at a new address.
    pub async fn place(&self, code: &str) -> Address {
        let address = super::new_address();
        self.rpc("anvil_setCode", json!([address, code])).await;
        address
    }

    /// Of a copy of a sandbox token, which keeps a short one in its second storage slot.
    pub async fn set_symbol(&self, token: Address, symbol: &str) {
        self.set_text(token, "0x1", symbol).await;
    }

    pub async fn set_text(&self, contract: Address, slot: &str, text: &str) {
        let mut word = B256::right_padding_from(text.as_bytes());
        word[31] = u8::try_from(text.len() * 2).unwrap();
        self.rpc("anvil_setStorageAt", json!([contract, slot, word])).await;
    }

    pub async fn code(&self, contract: Address) -> String {
        parse(&self.rpc("eth_getCode", json!([contract, "latest"])).await)
    }
}
