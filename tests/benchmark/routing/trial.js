// What a trade gives along any parts, by the pools' own quoters and by a simulation on the Universal Router.
import {
  concat,
  decodeAbiParameters,
  encodeAbiParameters,
  encodePacked,
  multicall3Abi,
  pad,
  parseAbiParameters,
  toHex,
} from "viem";
import { BOOK, calldata, rpc } from "../holdings.js";
import { isToken0, POOL_KEY, TRADER, WETH } from "./world.js";

const COMMANDS = { 2: "0x08", 3: "0x00", 4: "0x10", sweep: "0x04" };
/** V4's actions: swap in one pool, settle, and take. */
const SWAP_SETTLE_TAKE = "0x060b0e";
const PERMIT2 = "0x000000000022D473030F116dDEE9F6B43aC78BA3";
const THE_ROUTER = pad("0x02", { size: 20 });
const STABLECOIN_POOL_FEE = 500;
/** The V2 router's quote comes without one. */
const V2_GAS = 60_000n;

const encoded = (types, values) => encodeAbiParameters(parseAbiParameters(types), values);

function v3Path({ pay, receive }, { other, fee }) {
  if (other === WETH)
    return encodePacked(["address", "uint24", "address"], [pay.address, fee, receive.address]);
  const [first, second] = pay === WETH ? [STABLECOIN_POOL_FEE, fee] : [fee, STABLECOIN_POOL_FEE];
  return encodePacked(
    ["address", "uint24", "address", "uint24", "address"],
    [pay.address, first, other.address, second, receive.address],
  );
}

/** The contract to ask, the call, and how to read the output and the gas from its answer. */
function quoting(trade, pool, amount) {
  const { pay, receive } = trade;
  return {
    2: () => [
      BOOK.v2.router,
      calldata("getAmountsOut(uint256,address[])", [amount, [pay.address, receive.address]]),
      "uint256[]",
      ([amounts]) => [amounts[1], V2_GAS],
    ],
    3: () => [
      BOOK.v3.quoter,
      calldata("quoteExactInput(bytes,uint256)", [v3Path(trade, pool), amount]),
      "uint256,uint160[],uint32[],uint256",
      ([out, , , gas]) => [out, gas],
    ],
    4: () => [
      BOOK.v4.quoter,
      calldata(`quoteExactInputSingle((${POOL_KEY},bool,uint128,bytes))`, [
        [pool.key, isToken0(pay, receive), amount, "0x"],
      ]),
      "uint256,uint256",
      (both) => both,
    ],
  }[pool.version]();
}

/** The output and the gas for each amount, along the path that ends in that pool. */
export async function quotes(stage, trade, pool, amounts) {
  const asked = amounts.map((amount) => quoting(trade, pool, amount));
  const answers = await stage.chain.readContract({
    address: BOOK.multicall3,
    abi: multicall3Abi,
    functionName: "aggregate3",
    args: [asked.map(([target, callData]) => ({ target, callData, allowFailure: false }))],
  });
  return asked.map(([, , types, pick], at) =>
    pick(decodeAbiParameters(parseAbiParameters(types), answers[at].returnData)),
  );
}

function swapInput(trade, { pool, amount }, to) {
  const { pay, receive } = trade;
  if (pool.version === 2)
    return encoded("address,uint256,uint256,address[],bool", [
      to,
      amount,
      0n,
      [pay.address, receive.address],
      false,
    ]);
  if (pool.version === 3)
    return encoded("address,uint256,uint256,bytes,bool", [to, amount, 0n, v3Path(trade, pool), false]);
  return encoded("bytes,bytes[]", [
    SWAP_SETTLE_TAKE,
    [
      encoded(`(${POOL_KEY},bool,uint128,uint128,bytes)`, [
        [pool.key, isToken0(pay, receive), amount, 0n, "0x"],
      ]),
      encoded("address,uint256,bool", [pay.address, amount, false]),
      encoded("address,address,uint256", [receive.address, to, 0n]),
    ],
  ]);
}

/** V4 needs the Universal Router, and so does any split but one within V3. It takes a second approval. */
const needsPermit2 = (parts) =>
  parts.some(({ pool }) => pool.version === 4 || (pool.version === 2 && parts.length > 1));

/** What arrives, and the gas that it took. A split gathers its output first, as it must to bound the whole. */
export async function simulate(stage, trade, parts) {
  const [router, isSplit] = [BOOK.v4.router, parts.length > 1];
  const commands = parts.map(({ pool }) => COMMANDS[pool.version]);
  const inputs = parts.map((part) => swapInput(trade, part, isSplit ? THE_ROUTER : TRADER));
  if (isSplit) {
    commands.push(COMMANDS.sweep);
    inputs.push(encoded("address,address,uint256", [trade.receive.address, TRADER, 0n]));
  }
  const balance = [trade.receive.address, calldata("balanceOf(address)", [TRADER])];
  const calls = [
    balance,
    [trade.pay.address, calldata("transfer(address,uint256)", [router, trade.amount])],
    [router, calldata("execute(bytes,bytes[])", [concat(commands), inputs])],
    balance,
    [
      PERMIT2,
      calldata("approve(address,address,uint160,uint48)", [trade.pay.address, router, trade.amount, 1]),
    ],
  ].map(([to, data]) => ({ from: TRADER, to, data, gas: toHex(3_000_000) }));
  const [block] = await rpc(stage, "eth_simulateV1", { blockStateCalls: [{ calls }] }, "latest");
  const [before, , swap, after, approval] = block.calls;
  if (swap.status !== "0x1") throw new Error(`a simulated swap reverted: ${JSON.stringify(swap.error)}`);
  const gas = BigInt(swap.gasUsed) + BigInt(needsPermit2(parts) ? approval.gasUsed : 0);
  return [BigInt(after.returnData) - BigInt(before.returnData), gas];
}
