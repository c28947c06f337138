//! Wallets that make several calls at once, or that others send for: an upgraded account, a Safe and an ERC-4337 account,
//! each on its makers' bytecode.

use alloy::{
    network::TransactionBuilder,
    primitives::{Address, B256, Bytes, U256, address, eip191_hash_message},
    signers::{SignerSync, local::PrivateKeySigner},
    sol_types::SolValue,
};
use countersign_providers::delegation::{DELEGATE, code_after_upgrade};
use countersign_rules::scope::Scopes;
use countersign_sandbox::{fund_wallet, place_contracts};
use countersign_store::accounts::customers;
use serde_json::{Value, json};

use crate::harness::{grants::cache, *};

const ENTRY_POINT: Address = address!("0x0000000071727De22E5E9d8BAf0edAc6f37da032");
const OPERATION: &str = "(address,uint256,bytes,bytes,bytes32,uint256,bytes32,bytes,bytes)";
const SAFE_TRANSACTION: &str = "address,uint256,bytes,uint8,uint256,uint256,uint256,address,address";

type Call = (Address, U256, Bytes);
type Operation = (Address, U256, Bytes, Bytes, B256, U256, B256, Bytes, Bytes);

fn large(to: Address, signature: &str, arguments: &[u8]) -> Sending {
    Sending(Sending::call(to, signature, arguments).0.with_gas_limit(5_000_000))
}

/// Clicks as a page does whose wallet can batch, and gives the link with the calls that it released.
async fn release(customer: &Customer, action: &Value) -> (Link, Vec<Call>) {
    let link = customer.owner.open(action).await.claiming("takes_batch", json!(true));
    let released = link.claim().await.ok();
    let calls = released["calls"].as_array().cloned().unwrap_or_else(|| vec![released]);
    (
        link,
        calls.iter().map(|call| (parse(&call["to"]), parse(&call["value"]), parse(&call["data"]))).collect(),
    )
}

/// `sign` gives the wallet's signature on a message's hash.
async fn sign_in(
    world: &World,
    wallet: Address,
    key: &PrivateKeySigner,
    sign: impl AsyncFn(B256) -> Bytes,
) -> Customer {
    fund_wallet(&world.robinhood().url, "robinhood", wallet).await.unwrap();
    let mut owner = Owner::signed_out(&world.server, wallet);
    let message = owner.challenge(world.robinhood().chain_id).await;
    owner.present(&message, &sign(eip191_hash_message(&message)).await.to_string()).await.ok();
    let id =
        customers::find_any(&world.db, countersign_rules::address::Address(wallet)).await.unwrap().unwrap();
    Customer {
        world: world.clone(),
        id,
        key: key.clone(),
        wallet,
        client: world.client(id, Scopes::all()).await,
        owner,
    }
}

#[tokio::test]
async fn m4_an_approval_and_its_swap_are_one_prompt_and_one_transaction_whether_or_not_the_page_reports_it() {
    let world = World::shared();
    let (customer, node) = (world.customer().await, world.robinhood());
    customer.set_code(code_after_upgrade(DELEGATE)).await;
    for (dollars, reports) in [(7, true), (8, false)] {
        let (held, action) = (
            node.tokens(world.token("MEME"), customer.wallet).await,
            customer.client.act("token_buy", format!("buy MEME with {dollars} USDG")).await,
        );
        assert_eq!(customer.owner.open(&action).await.view().await.ok()["quote"]["steps_in_a_batch"], 2);
        let (link, calls) = release(&customer, &action).await;
        assert_eq!(calls.len(), 2);
        let batch = (B256::right_padding_from(&[1]), Bytes::from(calls.abi_encode())).abi_encode_params();
        let hash =
            node.transact(&customer.key, large(customer.wallet, "execute(bytes32,bytes)", &batch)).await;
        if reports {
            link.report(hash).await.ok();
        }
        let done = customer.client.until(&action, "completed").await;
        assert_eq!(
            (done["transactions"].as_array().unwrap().len(), fee(&done)),
            (1, node.fee_of(hash).await)
        );
        assert_eq!(node.tokens(world.token("MEME"), customer.wallet).await - held, moved(&done, "in"));
    }
    assert_eq!(node.tokens(world.token("USDG"), customer.wallet).await, units("985", 6));
}

struct Safe {
    node: Node,
    address: Address,
    multi_send: Address,
    /// By their addresses, as their signatures must be. The first is funded.
    owners: [PrivateKeySigner; 2],
}

impl Safe {
    async fn of_two_owners(world: &World) -> (Self, Customer) {
        let (node, [singleton, handler, multi_send, factory]) =
            (world.robinhood(), [(); 4].map(|()| new_address()));
        let names = [
            "safe-global/Safe",
            "safe-global/CompatibilityFallbackHandler",
            "safe-global/MultiSendCallOnly",
            "safe-global/SafeProxyFactory",
        ];
        let placed = names
            .into_iter()
            .zip([singleton, handler, multi_send, factory])
            .map(|(name, at)| (name, at, Vec::new()));
        place_contracts(&node.url, &cache(), "@safe-global/safe-contracts", placed.collect()).await.unwrap();
        let mut owners = [(); 2].map(|()| PrivateKeySigner::random());
        owners.sort_by_key(PrivateKeySigner::address);
        fund_wallet(&node.url, "robinhood", owners[0].address()).await.unwrap();
        let (none, addresses) = (Address::ZERO, owners.each_ref().map(PrivateKeySigner::address).to_vec());
        let setup = (addresses, U256::from(2), none, Bytes::new(), handler, none, U256::ZERO, none)
            .abi_encode_params();
        let setup =
            calldata("setup(address[],uint256,address,bytes,address,address,uint256,address)", &setup);
        let (create, arguments) = (
            "createProxyWithNonce(address,bytes,uint256)",
            (singleton, setup, U256::ZERO).abi_encode_params(),
        );
        let address = Address::from_word(node.read(factory, create, &arguments).await.into());
        node.transact(&owners[0], large(factory, create, &arguments)).await;
        let safe = Self { node, address, multi_send, owners };
        let sign = async |hash: B256| {
            let message = (Bytes::from(hash.to_vec()),).abi_encode_params();
            safe.sign(safe.node.read(address, "getMessageHash(bytes)", &message).await)
        };
        let customer = sign_in(world, address, &safe.owners[0], sign).await;
        (safe, customer)
    }

    fn sign(&self, hash: U256) -> Bytes {
        self.owners.iter().flat_map(|owner| owner.sign_hash_sync(&hash.into()).unwrap().as_bytes()).collect()
    }

    /// With `inner_gas`, a call that fails uses the Safe's nonce, and the transaction itself succeeds.
    async fn execute(&self, calls: Vec<Call>, inner_gas: u64) -> B256 {
        let ((to, value, data), operation) = match &calls[..] {
            [only] => (only.clone(), U256::ZERO),
            _ => {
                let pack = |(to, value, data): &Call| {
                    [&[0][..], &(*to, *value, U256::from(data.len()), data.clone()).abi_encode_packed()]
                        .concat()
                };
                let packed = (calls.iter().flat_map(pack).collect::<Bytes>(),).abi_encode_params();
                ((self.multi_send, U256::ZERO, calldata("multiSend(bytes)", &packed)), U256::ONE)
            }
        };
        let (gas, zero, none, nonce) = (
            U256::from(inner_gas),
            U256::ZERO,
            Address::ZERO,
            self.node.read(self.address, "nonce()", &[]).await,
        );
        let unsigned =
            (to, value, data.clone(), operation, gas, zero, zero, none, none, nonce).abi_encode_params();
        let signatures = self.sign(
            self.node
                .read(self.address, &format!("getTransactionHash({SAFE_TRANSACTION},uint256)"), &unsigned)
                .await,
        );
        let signed =
            (to, value, data, operation, gas, zero, zero, none, none, signatures).abi_encode_params();
        self.node
            .transact(
                &self.owners[0],
                large(self.address, &format!("execTransaction({SAFE_TRANSACTION},bytes)"), &signed),
            )
            .await
    }
}

#[tokio::test]
async fn a_safe_whose_owners_take_hours_is_followed_to_its_own_effects() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node, friend) = (&rig.deployment.world, &rig.node, new_address());
    let (safe, customer) = Safe::of_two_owners(world).await;

    // With gas set aside for the call, the Safe logs its failure and does not revert.
    let (failing, coins) = (
        customer.client.act("token_transfer", format!("send 3 ETH to {friend}")).await,
        node.coins(safe.address).await,
    );
    let (_, calls) = release(&customer, &failing).await;
    node.rpc("anvil_setBalance", json!([safe.address, U256::ZERO])).await;
    safe.execute(calls, 50_000).await;
    assert_eq!(customer.client.until(&failing, "failed").await["error"], "reverted");
    node.rpc("anvil_setBalance", json!([safe.address, coins])).await;
    node.mine(2).await;

    // The coin leaves no log, and the page is told only the Safe's own hash, which is no transaction's.
    let payment = customer.client.act("token_transfer", format!("send 10 ETH to {friend}")).await;
    let (link, calls) = release(&customer, &payment).await;
    link.report(B256::repeat_byte(7)).await.ok();
    safe.execute(vec![(new_address(), U256::ZERO, Bytes::new())], 0).await;
    let hash = safe.execute(calls, 0).await;
    let paid = customer.client.until(&payment, "completed").await;
    assert_eq!(
        (parse::<B256>(&paid["transactions"][0]["hash"]), moved(&paid, "out"), fee(&paid)),
        (hash, node.coins(friend).await, U256::ZERO)
    );

    let swap = customer.client.act("token_buy", "buy MEME with 25 USDG").await;
    let (_, calls) = release(&customer, &swap).await;
    world.age(&swap, "update steps set state_since = now() - interval '3 hours' where action_id = $1").await;
    assert!(
        text(&customer.client.until(&swap, "unresolved").await["message"]).contains("may still be signing")
    );
    node.rpc("evm_increaseTime", json!([3 * 3_600])).await;
    node.finalise().await;
    safe.execute(calls, 0).await;
    let bought = customer.client.until(&swap, "completed").await;
    assert_eq!(moved(&bought, "in"), node.tokens(world.token("MEME"), safe.address).await);
    assert_eq!(node.tokens(world.token("USDG"), safe.address).await, units("975", 6));

    let elsewhere =
        customer.client.ask_in_vain("token_transfer", format!("send 1 BNB to {friend} on bnb")).await;
    assert!(text(&elsewhere["message"]).contains("transacts only there"), "{elsewhere}");
}

/// MetaMask's ERC-4337 account, with one signer.
struct Account {
    customer: Customer,
    init_code: Bytes,
}

impl Account {
    async fn not_yet_deployed(world: &World, implementation: Address, factory: Address) -> Self {
        let (node, key) = (world.robinhood(), PrivateKeySigner::random());
        let setup =
            calldata("initialize(address[],uint256)", &(vec![key.address()], U256::ONE).abi_encode_params());
        let proxy = countersign_sandbox::Contracts::of("@metamask/delegation-abis", &cache()).await.unwrap();
        let code = Bytes::from(
            [&proxy.code("metamask/ERC1967Proxy").unwrap()[..], &(implementation, setup).abi_encode_params()]
                .concat(),
        );
        let (wallet, deployment) = (
            factory.create2_from_code(B256::ZERO, &code),
            calldata("deploy(bytes,bytes32)", &(code, B256::ZERO).abi_encode_params()),
        );
        let wrap = |key: &PrivateKeySigner, hash| {
            let signature = Bytes::from(key.sign_hash_sync(&hash).unwrap().as_bytes());
            Bytes::from(
                [(factory, deployment.clone(), signature).abi_encode_params(), [0x64, 0x92].repeat(16)]
                    .concat(),
            )
        };

        let mut stranger = Owner::signed_out(&world.server, wallet);
        let message = stranger.challenge(node.chain_id).await;
        let forged = wrap(&PrivateKeySigner::random(), eip191_hash_message(&message));
        assert_eq!(stranger.present(&message, &forged.to_string()).await.error(), (401, "unauthorized"));

        let customer = sign_in(world, wallet, &key, async |hash| wrap(&key, hash)).await;
        assert_eq!(node.code(wallet).await, "0x");
        Self { customer, init_code: [factory.as_slice(), &deployment].concat().into() }
    }

    async fn operation(&self, nonce: u64, calls: Vec<Call>) -> Operation {
        let (node, wallet, pair) =
            (self.customer.world.robinhood(), self.customer.wallet, |high: u128, low: u128| {
                B256::from((U256::from(high) << 128_usize) | U256::from(low))
            });
        let data = calldata(
            "execute(bytes32,bytes)",
            &(B256::right_padding_from(&[1]), Bytes::from(calls.abi_encode())).abi_encode_params(),
        );
        let init_code = if nonce == 0 { self.init_code.clone() } else { Bytes::new() };
        let (gas, fees) = (pair(1_000_000, 800_000), pair(1_000_000_000, 5_000_000_000));
        let mut operation = (
            wallet,
            U256::from(nonce),
            init_code,
            data,
            gas,
            U256::from(50_000),
            fees,
            Bytes::new(),
            Bytes::new(),
        );
        // An account that is not deployed is asked with its deployment simulated first.
        let hashing = json!({ "to": wallet, "data": calldata(&format!("getPackedUserOperationTypedDataHash({OPERATION})"), &(operation.clone(),).abi_encode_params()) });
        let deploying = json!({ "to": Address::from_slice(&self.init_code[..20]), "data": Bytes::copy_from_slice(&self.init_code[20..]) });
        let simulated = node
            .rpc(
                "eth_simulateV1",
                json!([{ "blockStateCalls": [{ "calls": [deploying, hashing] }] }, "latest"]),
            )
            .await;
        operation.8 = self
            .customer
            .key
            .sign_hash_sync(&parse(&simulated[0]["calls"][1]["returnData"]))
            .unwrap()
            .as_bytes()
            .into();
        operation
    }
}

#[tokio::test]
async fn accounts_that_are_not_deployed_sign_in_and_each_is_followed_to_its_own_part_of_one_bundle() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node, bundler, friend) = (&rig.deployment.world, &rig.node, &rig.trader.key, new_address());
    let (implementation, factory, manager) =
        (new_address(), new_address(), countersign_providers::delegation::MANAGER.0);
    let entry_point = vec![("account-abstraction/EntryPoint", ENTRY_POINT, Vec::new())];
    place_contracts(&node.url, &cache(), "@account-abstraction/contracts", entry_point).await.unwrap();
    let accounts = vec![
        ("metamask/MultiSigDeleGator", implementation, (manager, ENTRY_POINT).abi_encode()),
        ("metamask/SimpleFactory", factory, Vec::new()),
    ];
    place_contracts(&node.url, &cache(), "@metamask/delegation-abis", accounts).await.unwrap();
    let buyer = Account::not_yet_deployed(world, implementation, factory).await;
    let payer = Account::not_yet_deployed(world, implementation, factory).await;
    let bundle = async |operations: Vec<Operation>| {
        let arguments = (operations, bundler.address()).abi_encode_params();
        node.transact(bundler, large(ENTRY_POINT, &format!("handleOps({OPERATION}[],address)"), &arguments))
            .await
    };

    let swap = buyer.customer.client.act("token_buy", "buy MEME with 25 USDG").await;
    let payment = payer.customer.client.act("token_transfer", format!("send 0.5 ETH to {friend}")).await;
    let ((link, swapping), (_, paying)) =
        (release(&buyer.customer, &swap).await, release(&payer.customer, &payment).await);
    // The same wallet's other operation is no effect of the swap.
    let gift = (
        world.token("USDG"),
        U256::ZERO,
        calldata("transfer(address,uint256)", &(friend, units("100", 6)).abi_encode()),
    );
    let hash = bundle(vec![
        buyer.operation(0, vec![gift]).await,
        payer.operation(0, paying).await,
        buyer.operation(1, swapping).await,
    ])
    .await;
    link.report(hash).await.ok();
    let (bought, paid) = (
        buyer.customer.client.until(&swap, "completed").await,
        payer.customer.client.until(&payment, "completed").await,
    );
    let held = node.tokens(world.token("MEME"), buyer.customer.wallet).await;
    assert_eq!(
        (moved(&bought, "out"), moved(&bought, "in"), bought["effects"].as_array().unwrap().len()),
        (units("25", 6), held, 2)
    );
    let deposit = node.read(ENTRY_POINT, "balanceOf(address)", &payer.customer.wallet.abi_encode()).await;
    assert_eq!((moved(&paid, "out"), node.coins(friend).await), (units("0.5", 18), units("0.5", 18)));
    assert_eq!(units("9.5", 18) - node.coins(payer.customer.wallet).await - deposit, fee(&paid));

    // The bundle succeeds, and the operation does not.
    let failing = payer.customer.client.act("token_transfer", format!("send 3 USDG to {friend}")).await;
    let mut calls = release(&payer.customer, &failing).await.1;
    calls.push((friend, units("1000", 18), Bytes::new()));
    bundle(vec![payer.operation(1, calls).await]).await;
    assert_eq!(payer.customer.client.until(&failing, "failed").await["error"], "reverted");
}
