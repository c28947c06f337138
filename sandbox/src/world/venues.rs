//! Puts the makers' exchange contracts at their production addresses.

use alloy::primitives::{Address, B256, U64, address, b256, hex};
use alloy::sol_types::{SolValue, eip712_domain};
use anyhow::Result;
use countersign_providers::chain::contracts::{ChainInfo, PERMIT2, UniversalRouterVersion, V3Router};
use serde_json::json;

use super::{
    deployer::{Deployer, calldata},
    invented_address,
};

const V2_PAIR_CODE_HASH: B256 = b256!("0x96e8ac4277198ff8b6f785478aa9a39f403cb768dd02cbee326c3e7da348845f");
const V3_POOL_CODE_HASH: B256 = b256!("0xe34f199b19b2b4f47f68442619d555527d244f78a3297ea89325f843f87b8b54");
const PANCAKE_POOL_DEPLOYER: Address = address!("0x41ff9AA7e16B8B1a8a8dc4f0eFacd93D02d071c9");
const NONE: Address = Address::ZERO;

/// Where a package lacks production's contract, the book must describe the one that is here.
pub fn as_deployed(mut book: ChainInfo) -> ChainInfo {
    // Uniswap's V2 stands in for PancakeSwap's.
    book.v2.iter_mut().for_each(|v2| v2.fee = 3_000);
    book.v4.iter_mut().for_each(|v4| v4.router_version = UniversalRouterVersion::Plain);
    book
}

/// Adds V4 liquidity for whoever calls it.
pub fn v4_liquidity_router() -> Address {
    invented_address("V4 liquidity router")
}

pub async fn deploy(deployer: &Deployer<'_>, book: &ChainInfo) -> Result<()> {
    let (wrapper, mut contracts) = (book.wrapped_native.0, Vec::new());
    // Uniswap's own, which its routers know.
    let v2_factory = book.v2.iter().find(|v2| v2.universal_router).map_or(NONE, |v2| v2.factory.0);
    let (v3_factory, positions) = book
        .v3
        .iter()
        .find(|v3| v3.universal_router)
        .map_or((NONE, NONE), |v3| (v3.factory.0, v3.position_manager.0));
    for v2 in &book.v2 {
        contracts.extend([
            ("uniswap/UniswapV2Factory", v2.factory.0, NONE.abi_encode()),
            ("uniswap/UniswapV2Router02", v2.router.0, (v2.factory.0, wrapper).abi_encode()),
        ]);
    }
    for v3 in &book.v3 {
        let (factory, positions) = (v3.factory.0, v3.position_manager.0);
        if v3.router_kind == V3Router::Second {
            contracts.extend([
                ("uniswap/UniswapV3Factory", factory, Vec::new()),
                ("uniswap/NonfungiblePositionManager", positions, (factory, wrapper, NONE).abi_encode()),
                ("uniswap/SwapRouter02", v3.router.0, (v2_factory, factory, positions, wrapper).abi_encode()),
                ("uniswap/QuoterV2", v3.quoter.0, (factory, wrapper).abi_encode()),
            ]);
        } else {
            let (template, periphery) =
                (invented_address("PancakeSwap pool code"), (PANCAKE_POOL_DEPLOYER, factory, wrapper));
            deployer.copy("pancakeswap/PancakeV3Pool", template).await?;
            contracts.extend([
                ("SandboxPoolDeployer", PANCAKE_POOL_DEPLOYER, template.abi_encode()),
                ("pancakeswap/PancakeV3Factory", factory, PANCAKE_POOL_DEPLOYER.abi_encode()),
                ("pancakeswap/NonfungiblePositionManager", positions, (periphery, NONE).abi_encode()),
                ("pancakeswap/SwapRouter", v3.router.0, periphery.abi_encode()),
                ("pancakeswap/QuoterV2", v3.quoter.0, periphery.abi_encode()),
            ]);
        }
    }
    if let Some(v4) = &book.v4 {
        let manager = v4.pool_manager.0;
        let router = (
            PERMIT2.0,
            wrapper,
            v2_factory,
            v3_factory,
            V2_PAIR_CODE_HASH,
            V3_POOL_CODE_HASH,
            manager,
            positions,
            NONE,
            NONE,
        );
        install_permit2(deployer).await?;
        contracts.extend([
            ("uniswap/PoolManager", manager, deployer.address.abi_encode()),
            ("uniswap/StateView", v4.state_view.0, manager.abi_encode()),
            ("uniswap/V4Quoter", v4.quoter.0, manager.abi_encode()),
            ("uniswap/PoolModifyLiquidityTestNoChecks", v4_liquidity_router(), manager.abi_encode()),
            ("uniswap/UniversalRouter", v4.router.0, router.abi_encode()),
        ]);
    }
    for (name, address, arguments) in contracts {
        deployer.place(name, address, arguments).await?;
    }
    Ok(())
}

/// The package has only runtime code, with the EIP-712 domain of the address where that was made.
async fn install_permit2(deployer: &Deployer<'_>) -> Result<()> {
    let chain_id = deployer.rpc.request::<U64>("eth_chainId", json!([])).await?.to();
    deployer.copy("uniswap/DeployPermit2", PERMIT2.0).await?;
    let packaged = deployer.call(PERMIT2.0, calldata("DOMAIN_SEPARATOR()", &[])).await?;
    let own =
        eip712_domain! { name: "Permit2", chain_id: chain_id, verifying_contract: PERMIT2.0, }.separator();
    let code: String = deployer.rpc.request("eth_getCode", json!([PERMIT2, "latest"])).await?;
    deployer
        .rpc
        .execute("anvil_setCode", json!([PERMIT2, code.replace(&hex::encode(packaged), &hex::encode(own))]))
        .await
}
