// Verified tokens with no feed, each in a Uniswap V3 pool against the coin, and a trader who moves their prices.
import { setTimeout as sleep } from "node:timers/promises";
import { maxUint256, parseAbiItem, parseEther, toHex } from "viem";
import { BOOK, calldata, copyTokens, mint, rpc, sendAs, verifyTokens } from "../holdings.js";

/** In dollars, as the pools open. */
export const OPENING_PRICE = 1;

const { v3, wrapped_native: WETH } = BOOK;
const TRADER = `0x${"c".repeat(40)}`;
const [DOLLARS_A_COIN, DOLLARS_A_SIDE] = [3_000, 5_000_000];
const [FEE, OUTERMOST_TICK] = [3_000, 887_220];
/** More seconds with a trade than any pool has here. */
const OBSERVATIONS = 120;
/** It starts with the pool's opening time, in its last four bytes. */
const FIRST_OBSERVATION_SLOT = "0x8";
const PLENTY = parseEther("1000000000");
const POLL_MS = 10;

const isToken0 = ({ address }) => BigInt(address) < BigInt(WETH);
const ordered = (token, own, coins) => (isToken0(token) ? [own, coins] : [coins, own]);

function rootPrice(token, dollars) {
  const [amount0, amount1] = ordered(token, DOLLARS_A_COIN, dollars);
  return BigInt(Math.round(Math.sqrt(amount1 / amount0) * 2 ** 96));
}

/** Policy counts a sale at its half-hour average, so a pool must be older than that for one to run unattended. */
async function backdate(stage, pool) {
  const first = await stage.chain.getStorageAt({ address: pool, slot: FIRST_OBSERVATION_SLOT });
  await rpc(
    stage,
    "anvil_setStorageAt",
    pool,
    FIRST_OBSERVATION_SLOT,
    toHex(BigInt(first) - 3_600n, { size: 32 }),
  );
}

async function openPool(stage, token) {
  const [pair, manager] = [ordered(token, token.address, WETH), v3.position_manager];
  const opening = "createAndInitializePoolIfNecessary(address,address,uint24,uint160)";
  await sendAs(stage, TRADER, manager, opening, [...pair, FEE, rootPrice(token, OPENING_PRICE)]);
  const pool = await stage.chain.readContract({
    address: v3.factory,
    abi: [parseAbiItem("function getPool(address,address,uint24) view returns (address)")],
    args: [...pair, FEE],
  });
  await backdate(stage, pool);
  await sendAs(stage, TRADER, pool, "increaseObservationCardinalityNext(uint16)", [OBSERVATIONS]);
  const [own, coins] = [OPENING_PRICE, DOLLARS_A_COIN].map((price) =>
    parseEther(`${DOLLARS_A_SIDE / price}`),
  );
  const position = [...pair, FEE, -OUTERMOST_TICK, OUTERMOST_TICK, ...ordered(token, own, coins)];
  const adding = "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))";
  await sendAs(stage, TRADER, manager, adding, [[...position, 0n, 0n, TRADER, maxUint256]]);
  return { ...token, pool, price: OPENING_PRICE };
}

export async function openMarkets(stage, database, count) {
  const [tokens, markets] = [await copyTokens(stage, count), []];
  await rpc(stage, "anvil_setBalance", TRADER, toHex(2n * PLENTY));
  await sendAs(stage, TRADER, WETH, "deposit()", [], PLENTY);
  await mint(
    stage,
    TRADER,
    tokens.map(({ address }) => [address, PLENTY]),
  );
  for (const address of [WETH, ...tokens.map(({ address }) => address)]) {
    for (const spender of [v3.position_manager, v3.router]) {
      await sendAs(stage, TRADER, address, "approve(address,uint256)", [spender, maxUint256]);
    }
  }
  for (const token of tokens) markets.push(await openPool(stage, token));
  await verifyTokens(database, tokens);
  await rpc(stage, "anvil_impersonateAccount", TRADER);
  return markets;
}

/** Gives what it waited for, and the last moment at which that may not have been so. */
async function awaited(look) {
  for (let at = performance.now(); ; await sleep(POLL_MS)) {
    const [askedAt, found] = [performance.now(), await look()];
    if (found) return { at, found };
    at = askedAt;
  }
}

/** Multiplies their prices in one transaction, and gives the number of its block and when that was mined. */
export async function move(stage, markets, factor) {
  const swap = (market) => {
    market.price *= factor;
    const path = factor < 1 ? [market.address, WETH] : [WETH, market.address];
    const untilThatPrice = [PLENTY / 10n, 0n, rootPrice(market, market.price)];
    const signature = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))";
    return calldata(signature, [[...path, FEE, TRADER, ...untilThatPrice]]);
  };
  const [data, gas] = [calldata("multicall(bytes[])", [markets.map(swap)]), toHex(300_000 * markets.length)];
  const hash = await rpc(stage, "eth_sendTransaction", { from: TRADER, to: v3.router, data, gas });
  const { at, found: receipt } = await awaited(() => rpc(stage, "eth_getTransactionReceipt", hash));
  if (receipt.status !== "0x1") throw new Error("a price could not be moved");
  return { block: BigInt(receipt.blockNumber), minedAt: at };
}

export async function whenMined(stage, block) {
  return (await awaited(async () => BigInt(await rpc(stage, "eth_blockNumber")) >= block)).at;
}

/** How many times one of those wallets has sold into the pool since that block. */
export async function salesSince(stage, fromBlock, { address, pool }, accounts) {
  const event = parseAbiItem("event Transfer(address indexed from, address indexed to, uint256 value)");
  const logs = await stage.chain.getLogs({ address, event, args: { to: pool }, fromBlock });
  const wallets = new Set(accounts.map(({ wallet }) => wallet.toLowerCase()));
  return logs.filter(({ args }) => wallets.has(args.from.toLowerCase())).length;
}
