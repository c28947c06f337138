//! Puts Seaport, OpenSea's conduit, and stand-ins for SeaDrop and OpenSea's zone at their production addresses.

use alloy::primitives::{Address, B256, Bytes, U256, address, b256, hex, keccak256};
use alloy::sol_types::SolValue;
use anyhow::Result;
use countersign_providers::chain::contracts::NftVenue;
use serde_json::json;

use super::deployer::{Deployer, Sender, calldata};

const CONTROLLER: Address = address!("0x00000000f9490004c11cef243f5400493c00ad63");
/// Seaport works out a conduit's address from this hash of its creation code, and the packaged conduit is another build.
const CONDUIT_CODE_HASH: B256 = b256!("0x023d904f2503c37127200ca07b976c3a53cc562623f67023115bf311f5805059");

pub async fn deploy(deployer: &Deployer<'_>, venue: &NftVenue) -> Result<()> {
    let (rpc, seaport, key) = (deployer.rpc, venue.seaport.0, venue.conduit_key.0);
    deployer.place("opensea/LocalConduitController", CONTROLLER, Vec::new()).await?;
    deployer.place("opensea/Seaport", seaport, CONTROLLER.abi_encode()).await?;

    // Only the address that a key begins with may make its conduit.
    let owner = Sender::begin(rpc, Address::from_slice(&key[..20])).await?;
    let creation = calldata("createConduit(bytes32,address)", &(key, owner.address).abi_encode());
    let made = Address::abi_decode(&owner.call(CONTROLLER, creation.clone()).await?)?;
    owner.send(CONTROLLER, U256::ZERO, creation).await?;
    owner.end().await?;

    let code_at = |address| rpc.request::<Bytes>("eth_getCode", json!([address, "latest"]));
    rpc.execute("anvil_setCode", json!([venue.conduit, code_at(made).await?])).await?;
    let channel = keccak256((seaport, U256::ZERO).abi_encode());
    rpc.execute("anvil_setStorageAt", json!([venue.conduit, channel, B256::with_last_byte(1)])).await?;
    let (packaged, _) = <(B256, B256)>::abi_decode(
        &deployer.call(CONTROLLER, calldata("getConduitCodeHashes()", &[])).await?,
    )?;
    let patched =
        code_at(seaport).await?.to_string().replace(&hex::encode(packaged), &hex::encode(CONDUIT_CODE_HASH));
    rpc.execute("anvil_setCode", json!([seaport, patched])).await?;

    if let Some(seadrop) = venue.seadrop {
        deployer.install("SandboxSeaDrop", seadrop.0).await?;
    }
    if let Some(opensea) = &venue.opensea {
        deployer.install("SandboxZone", opensea.signed_zone.0).await?;
    }
    Ok(())
}
