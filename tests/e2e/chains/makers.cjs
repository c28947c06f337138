// Prints, for each chain, the addresses that the makers' packages give, by their place in an address book.
// Its one argument is a JSON object with the folder of each package.

const Module = require("node:module");

const folders = JSON.parse(process.argv[2]);
const load = (name, file) => require(`${folders[name]}/${file}`);

// Only a few files of each package are unpacked, and none of their dependencies.
const anything = new Proxy(class {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => "" : key === "prototype" ? _.prototype : anything),
  apply: () => anything,
  construct: () => anything,
});
const standIns = {
  "./token": {
    Token: class Token {
      constructor(_, address) {
        this.address = address;
      }
    },
  },
  "../../utils/chain/defineChain.js": { defineChain: (chain) => chain },
  "@opensea/seaport-js/lib/constants": () => load("@opensea/seaport-js", "lib/constants.js"),
  "@uniswap/sdk-core": () => ({
    WETH9: anything,
    ...uniswap,
    ...load("@uniswap/sdk-core", "dist/cjs/src/chains.js"),
    Token: anything,
    Ether: anything,
    NativeCurrency: anything,
  }),
  "../../op-stack/chainConfig.js": () => ({ chainConfig: load("viem", "_cjs/op-stack/contracts.js") }),
};
const original = Module._load;
Module._load = (request, ...rest) => {
  const standIn = standIns[request];
  if (standIn) return typeof standIn === "function" ? standIn() : standIn;
  try {
    return original(request, ...rest);
  } catch (error) {
    if (error.code === "MODULE_NOT_FOUND") return anything;
    throw error;
  }
};

const uniswap = load("@uniswap/sdk-core", "dist/cjs/src/addresses.js");
const { WETH9 } = load("@uniswap/sdk-core", "dist/cjs/src/entities/weth9.js");
const { CHAIN_CONFIGS } = load("@uniswap/universal-router-sdk", "dist/cjs/src/utils/constants.js");
const { permit2Address } = load("@uniswap/permit2-sdk", "dist/cjs/src/constants.js");
const { tokens: listed } = load("@uniswap/default-token-list", "build/uniswap-default.tokenlist.json");
const { TOKEN_SYMBOLS_MAP: carried } = load("@across-protocol/constants", "dist/cjs/tokens.js");
const across = load("@across-protocol/contracts", "dist/broadcast/deployed-addresses.json");
const opensea = load("@opensea/sdk", "lib/utils/chain.js");
const { QUOTER_V2_ADDRESSES } = load("@uniswap/smart-order-router", "build/main/util/addresses.js");
const pancake = require("node:fs").readFileSync(`${folders["@pancakeswap/v3-sdk"]}/dist/index.js`, "utf8");
const ofPancake = (name) => pancake.match(new RegExp(`var ${name} = "(0x\\w+)"`))[1];

const CHAINS = {
  robinhood: { viem: "robinhood", dollar: "USDG" },
  bnb: { viem: "bsc", feeds: "BNB", coin: "BNB", dollar: "USDT-BNB", hasOpenSea: false },
  base: { viem: "base", feeds: "Base" },
  ethereum: { viem: "mainnet", feeds: "Ethereum" },
  arbitrum: { viem: "arbitrum", feeds: "Arbitrum" },
  optimism: { viem: "optimism", feeds: "Optimism" },
  polygon: { viem: "polygon", feeds: "Polygon", coin: "MATIC" },
};

function addressesOf(key, { viem, feeds: feedFile, coin = "ETH", dollar = "USDC", hasOpenSea = true }) {
  const { id, contracts } = load("viem", `_cjs/chains/definitions/${viem}.js`)[viem];
  const own = uniswap.CHAIN_TO_ADDRESSES_MAP[id];
  const feeds = feedFile ? load("@aave-dao/aave-address-book", `dist/Chainlink${feedFile}.js`) : {};
  const token = (symbol) => carried[`${symbol}-BNB`]?.addresses[id] ?? carried[symbol].addresses[id];
  const all = {
    chain_id: id,
    permit2: permit2Address(id),
    fee_oracle: contracts.gasPriceOracle?.address,
    multicall3: contracts.multicall3.address,
    ens_resolver: contracts.ensUniversalResolver?.address,
    sequencer_feed: feeds.L2_Sequencer_Uptime_Status_Feed,
    "native.feed.address": feeds[`${coin}__USD`],
    wrapped_native: WETH9[id].address,
    stablecoin: carried[dollar].addresses[id],
    "bridge.spoke_pool": across.chains[id].contracts.SpokePool.address,
    "bridge.carries.ether": token("WETH"),
    "bridge.carries.dollar": carried[dollar].addresses[id],
    "bridge.carries.usdc": token("USDC") ?? token("USDG"),
    "bridge.carries.usdt": token("USDT"),
    "tokens.ETH.address": token("WETH"),
    "tokens.AAPL.address": listed.find((one) => one.chainId === id && one.symbol === "AAPL")?.address,
    "v2.Uniswap V2.factory": uniswap.V2_FACTORY_ADDRESSES[id],
    "v2.Uniswap V2.router": uniswap.V2_ROUTER_ADDRESSES[id],
    "v3.Uniswap V3.factory": own.v3CoreFactoryAddress,
    "v3.Uniswap V3.position_manager": own.nonfungiblePositionManagerAddress,
    "v3.Uniswap V3.router": uniswap.SWAP_ROUTER_02_ADDRESSES(id),
    // The router's package is older than Robinhood Chain, which never had the first quoter.
    "v3.Uniswap V3.quoter": key === "robinhood" ? own.quoterAddress : QUOTER_V2_ADDRESSES[id],
    "v3.PancakeSwap V3.factory": ofPancake("FACTORY_ADDRESS"),
    "v3.PancakeSwap V3.position_manager": ofPancake("NFT_POSITION_MANAGER_ADDRESS"),
    "v4.Uniswap V4.pool_manager": own.v4PoolManagerAddress,
    "v4.Uniswap V4.state_view": own.v4StateView,
    "v4.Uniswap V4.quoter": own.v4QuoterAddress,
    "v4.Uniswap V4.router": CHAIN_CONFIGS[id].routerConfigs["2.1.2"].address,
  };
  for (const symbol of ["WETH", "WBNB", "WPOL", "USDC", "USDT", "USDG", "CAKE"]) {
    all[`tokens.${symbol}.address`] = token(symbol);
    all[`tokens.${symbol}.feed.address`] = feeds[`${symbol.replace("WETH", "ETH")}__USD`];
  }
  if (hasOpenSea) {
    Object.assign(all, {
      "nfts.seaport": opensea.getSeaportAddress(key),
      "nfts.conduit": opensea.getDefaultConduit(key).address,
      "nfts.conduit_key": opensea.getDefaultConduit(key).key,
      "nfts.currency": opensea.getListingPaymentToken(key),
      "nfts.opensea.signed_zone": opensea.getSignedZone(key),
      "nfts.opensea.fee_recipient": opensea.getFeeRecipient(key),
    });
  }
  return all;
}

console.log(
  JSON.stringify(
    Object.fromEntries(Object.entries(CHAINS).map(([key, chain]) => [key, addressesOf(key, chain)])),
  ),
);
