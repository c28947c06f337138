//! The sandbox's two collections, and the three collectors who have traded them.

use alloy::primitives::{Address, Bytes, U256, keccak256};
use alloy::signers::{SignerSync, local::PrivateKeySigner};
use alloy::sol_types::SolValue;
use anyhow::{Context, Result};
use countersign_providers::{
    chain::contracts::{ChainInfo, NftVenue},
    nfts::{
        self, seadrop,
        seaport::{self, Document, Fillable},
    },
    tokens::erc20,
};
use countersign_rules::{
    address,
    amount::Amount,
    bounds::Extent,
    nft::{Collection, Draft, Order, Standard, TokenId, Word},
    plan::Call,
};
use serde_json::json;

use super::{
    deployer::{Deployer, Sender, calldata},
    invented_address,
};

/// The unit of the prices here: 0.0001 ETH.
const UNIT: u64 = 100_000_000_000_000;
const CATS: u64 = 40;
/// Of cats 1 to 10.
const LISTINGS: [u64; 10] = [100, 110, 120, 130, 140, 150, 160, 170, 180, 200];
/// Of cats 31 to 38.
const SALES: [u64; 8] = [80, 92, 86, 100, 112, 104, 96, 105];
/// The collector, the cat unless it is for any, and the price.
const OFFERS: [(usize, Option<u64>, u64); 3] = [(1, None, 90), (2, None, 85), (2, Some(3), 95)];
/// Together they fit in the hour that a new world lies in the past.
const SECONDS_BETWEEN_SALES: u64 = 400;
const YEAR_2100: u64 = 4_102_444_800;

pub fn all() -> [(&'static str, Address); 2] {
    ["sandbox-cats", "sandbox-drop"].map(|slug| (slug, invented_address(slug)))
}

/// An ERC-1155 contract with nothing minted, whose code can be copied.
pub fn editions_template() -> Address {
    invented_address("editions")
}

fn collector(number: usize) -> Result<PrivateKeySigner> {
    Ok(PrivateKeySigner::from_bytes(&keccak256(format!("countersign sandbox: collector {number}")))?)
}

fn cats() -> Collection {
    let [(slug, contract), _] = all();
    let contract_address = address::Address(contract);
    Collection {
        slug: slug.to_owned(),
        name: "Sandbox Cats".to_owned(),
        contract_address,
        standard: Standard::Erc721,
        verified: true,
    }
}

fn price(units: u64) -> Amount {
    Amount(U256::from(units)).times(UNIT)
}

fn signed(book: &ChainInfo, number: usize, make: impl Fn(&Draft) -> Order) -> Result<(Order, Bytes)> {
    let (key, venue) = (collector(number)?, book.nfts.as_ref().context("the chain has no Seaport")?);
    let order = make(&Draft {
        maker: address::Address(key.address()),
        starts_at: 0,
        ends_at: YEAR_2100,
        salt: Word::default(),
        counter: Word::default(),
        conduit_key: venue.conduit_key,
        zone: None,
        fees: Vec::new(),
    });
    let digest = Document::new(book.chain_id, venue.seaport, std::slice::from_ref(&order))?.digest;
    Ok((order, key.sign_hash_sync(&digest)?.as_bytes().into()))
}

fn listing(book: &ChainInfo, id: u64, units: u64) -> Result<(Order, Bytes)> {
    signed(book, 0, |draft| draft.listing(cats().item(TokenId(U256::from(id))), price(units)))
}

/// The same at every start, each with its signature.
pub fn collectors_orders(book: &ChainInfo) -> Result<Vec<(Order, Bytes)>> {
    let offers = OFFERS.map(|(number, id, units)| {
        signed(book, number, |draft| {
            draft.offer(&cats(), id.map(|id| TokenId(U256::from(id))), book.wrapped_native, price(units))
        })
    });
    (1..).zip(LISTINGS).map(|(id, units)| listing(book, id, units)).chain(offers).collect()
}

async fn make(sender: &Sender<'_>, call: Call) -> Result<()> {
    sender.send(call.to.0, call.value.0, call.data).await
}

/// The sales are spread over time only if the chain's clock `is_behind`.
pub async fn deploy(
    deployer: &Deployer<'_>,
    book: &ChainInfo,
    venue: &NftVenue,
    is_behind: bool,
) -> Result<()> {
    let ([(_, cats_at), (_, drop_at)], rpc) = (all(), deployer.rpc);
    deployer.install("SandboxEditions", editions_template()).await?;
    for (contract, name, is_revealed, max_supply) in
        [(cats_at, "Sandbox Cats", true, 1_000), (drop_at, "Sandbox Drop", false, 10_000)]
    {
        deployer.install("SandboxCollection", contract).await?;
        let arguments = (name.to_owned(), is_revealed, U256::from(max_supply)).abi_encode_params();
        deployer.send(contract, U256::ZERO, calldata("setUp(string,bool,uint256)", &arguments)).await?;
    }
    let seadrop = venue.seadrop.context("the chain has no SeaDrop")?;
    let fee_recipient = venue.opensea.as_ref().map_or(seadrop, |opensea| opensea.fee_recipient);
    let stage = (seadrop.0, fee_recipient.0, price(10).0, U256::ONE, U256::from(YEAR_2100), U256::from(100));
    deployer
        .send(
            drop_at,
            U256::ZERO,
            calldata("openDrop(address,address,uint80,uint48,uint48,uint16)", &stage.abi_encode()),
        )
        .await?;

    let mut collectors = Vec::new();
    for number in 0..3 {
        collectors.push(Sender::begin(rpc, collector(number)?.address()).await?);
    }
    let seller = &collectors[0];
    seller
        .send(
            cats_at,
            U256::ZERO,
            calldata("mint(address,uint256)", &(seller.address, U256::from(CATS)).abi_encode()),
        )
        .await?;
    make(seller, nfts::approve(address::Address(cats_at), venue.conduit, Extent::WholeCollection)).await?;
    for bidder in &collectors[1..] {
        make(bidder, erc20::wrap(book.wrapped_native, price(1_000))).await?;
        make(bidder, erc20::approve(book.wrapped_native, venue.conduit, price(1_000))).await?;
    }
    for ((id, units), buyer) in (31..).zip(SALES).zip(collectors[1..].iter().cycle()) {
        if is_behind {
            rpc.execute("evm_increaseTime", json!([SECONDS_BETWEEN_SALES])).await?;
        }
        let (order, signature) = listing(book, id, units)?;
        let terms = order.terms().context("a listing has no terms")?;
        let listing = Fillable { order, terms, signature, extra_data: Bytes::new(), suffix: Bytes::new() };
        make(buyer, seaport::buy(venue, address::Address(buyer.address), &[listing])).await?;
    }
    make(seller, seadrop::mint(seadrop, address::Address(drop_at), fee_recipient, 5, price(50))).await?;
    for collector in &collectors {
        collector.end().await?;
    }
    Ok(())
}
