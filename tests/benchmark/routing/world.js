// Tokens at about a dollar, each with pools of every version that differ in depth, fee and price.
import {
  encodeAbiParameters,
  keccak256,
  maxUint256,
  parseAbiItem,
  parseAbiParameters,
  parseEther,
  slice,
  toHex,
  zeroAddress,
  zeroHash,
} from "viem";
import { BOOK, copyTokens, mint, rpc, sendAs, verifyTokens } from "../holdings.js";

export const TRADER = `0x${"d".repeat(40)}`;
export const WETH = { address: BOOK.wrapped_native, dollars: 3_000, decimals: 18 };
export const POOL_KEY = "(address,address,uint24,int24,address)";

const V4_LIQUIDITY_ROUTER = slice(keccak256(toHex("countersign sandbox: V4 liquidity router")), 12);
const TICK_SPACINGS = { 500: 10, 3000: 60, 10000: 200 };
const OUTERMOST_TICK = 887_272;
const PLENTY = parseEther("1000000000");

export const amountWorth = (dollars, token) =>
  BigInt(Math.round((dollars / token.dollars) * 10 ** token.decimals));
export const isToken0 = (one, other) => BigInt(one.address) < BigInt(other.address);
export const between = (random, least, most) => least * (most / least) ** random();

const read = (stage, address, signature, args) =>
  stage.chain.readContract({ address, abi: [parseAbiItem(`function ${signature}`)], args });

const v3Pool = (stage, one, other, fee) =>
  read(stage, BOOK.v3.factory, "getPool(address,address,uint24) view returns (address)", [
    one.address,
    other.address,
    fee,
  ]);

async function openV2(stage, { pair, amounts }) {
  await sendAs(stage, TRADER, BOOK.v2.factory, "createPair(address,address)", pair);
  const name = await read(stage, BOOK.v2.factory, "getPair(address,address) view returns (address)", pair);
  for (const [at, token] of pair.entries())
    await sendAs(stage, TRADER, token, "transfer(address,uint256)", [name, amounts[at]]);
  await sendAs(stage, TRADER, name, "mint(address)", [TRADER]);
  // Its first swap would otherwise pay to start the pair's price history, as no swap in a real pair does.
  await rpc(stage, "evm_increaseTime", 1);
  await sendAs(stage, TRADER, name, "sync()", []);
  return { name };
}

/** One position at every price, and two narrow ones, which a large trade runs through. */
async function openV3(stage, { tokens, pair, amounts, fee, price, ticks }, random) {
  const manager = BOOK.v3.position_manager;
  const opening = "createAndInitializePoolIfNecessary(address,address,uint24,uint160)";
  await sendAs(stage, TRADER, manager, opening, [...pair, fee, BigInt(Math.sqrt(price) * 2 ** 96)]);
  const spacing = TICK_SPACINGS[fee];
  const middle = Math.round(Math.log(price) / Math.log(1.0001) / spacing) * spacing;
  const narrow = () => {
    const width = Math.ceil(between(random, 200, 2_000) / spacing) * spacing;
    return [middle - width, middle + width, ...amounts.map((amount) => amount / 20n)];
  };
  const adding = "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))";
  for (const position of [[...ticks, ...amounts], narrow(), narrow()])
    await sendAs(stage, TRADER, manager, adding, [[...pair, fee, ...position, 0n, 0n, TRADER, maxUint256]]);
  return { name: await v3Pool(stage, ...tokens, fee) };
}

async function openV4(stage, { pair, amounts, fee, price, ticks }) {
  const key = [...pair, fee, TICK_SPACINGS[fee], zeroAddress];
  const rootPrice = BigInt(Math.sqrt(price) * 2 ** 96);
  await sendAs(stage, TRADER, BOOK.v4.pool_manager, `initialize(${POOL_KEY},uint160)`, [key, rootPrice]);
  const liquidity = BigInt(Math.round(Math.sqrt(Number(amounts[0]) * Number(amounts[1]))));
  const adding = `modifyLiquidity(${POOL_KEY},(int24,int24,int256,bytes32),bytes)`;
  await sendAs(stage, TRADER, V4_LIQUIDITY_ROUTER, adding, [key, [...ticks, liquidity, zeroHash], "0x"]);
  return { name: keccak256(encodeAbiParameters(parseAbiParameters(POOL_KEY), [key])), key };
}

/** From $10,000 to $1,000,000 a side, and up to 0.3% off the token's price. */
async function open(stage, token, [version, other, fee], random) {
  const [dollars, own] = [between(random, 1e4, 1e6), { ...token, dollars: between(random, 0.997, 1.003) }];
  const tokens = isToken0(own, other) ? [own, other] : [other, own];
  const amounts = tokens.map((side) => amountWorth(dollars, side));
  const edge = OUTERMOST_TICK - (OUTERMOST_TICK % TICK_SPACINGS[fee]);
  const terms = {
    tokens,
    pair: tokens.map(({ address }) => address),
    amounts,
    fee,
    price: Number(amounts[1]) / Number(amounts[0]),
    ticks: [-edge, edge],
  };
  return {
    version,
    other,
    fee,
    ...(await { 2: openV2, 3: openV3, 4: openV4 }[version](stage, terms, random)),
  };
}

/** Gives the tokens, each with its `pools`. No two of a token's paths from WETH share a pool. */
export async function unevenMarkets(stage, database, count, random) {
  const stablecoin = { address: stage.usdg, dollars: 1, decimals: 6 };
  const tokens = (await copyTokens(stage, count)).map((token) => ({ ...token, dollars: 1, decimals: 18 }));
  await rpc(stage, "anvil_setBalance", TRADER, toHex(2n * PLENTY));
  await sendAs(stage, TRADER, WETH.address, "deposit()", [], PLENTY);
  await mint(
    stage,
    TRADER,
    [stablecoin, ...tokens].map(({ address }) => [address, PLENTY]),
  );
  for (const { address } of [WETH, stablecoin, ...tokens]) {
    for (const spender of [BOOK.v3.position_manager, V4_LIQUIDITY_ROUTER])
      await sendAs(stage, TRADER, address, "approve(address,uint256)", [spender, maxUint256]);
  }
  const kinds = [
    [2, WETH, 3_000],
    [3, WETH, 500],
    [3, WETH, 3_000],
    [3, WETH, 10_000],
    [4, WETH, 3_000],
    [3, stablecoin, 3_000],
  ];
  for (const token of tokens) {
    token.pools = [];
    for (const kind of kinds) {
      if (token.pools.length < 2 || random() < 0.75) token.pools.push(await open(stage, token, kind, random));
    }
  }
  await verifyTokens(database, tokens);
  return tokens;
}
