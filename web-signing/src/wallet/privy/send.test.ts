import { defineChain, type Hex, keccak256, numberToHex } from "viem";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Call, send } from "./send";

const SIGNED: Hex = "0x02abcd";
const CALL: Call = { from: `0x${"11".repeat(20)}`, to: `0x${"22".repeat(20)}`, value: "0x0", data: "0x1234" };
const CHAIN = defineChain({
  id: 31337,
  name: "Test chain",
  nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
  rpcUrls: { default: { http: ["http://127.0.0.1:1"] } },
});

type Script = { gas?: number; balance?: bigint; minedAtSending?: number; refusal?: string };
type Seen = { sent: unknown[]; mostAtOnce: number; signed: object[] };

/** Sends through a node that accepts every sending, and drops all before `minedAtSending`. */
async function sendThrough({
  gas = 100_000,
  balance = 10n ** 18n,
  minedAtSending = 1,
  refusal,
}: Script): Promise<Seen> {
  const seen: Seen = { sent: [], mostAtOnce: 0, signed: [] };
  let inHand = 0;
  vi.stubGlobal("fetch", async (_: unknown, { body }: { body: string }): Promise<Response> => {
    const { id, method, params } = JSON.parse(body);
    inHand += 1;
    seen.mostAtOnce = Math.max(seen.mostAtOnce, inHand);
    await new Promise((resolve) => setTimeout(resolve, 10));
    inHand -= 1;
    if (method === "eth_sendRawTransaction" && seen.sent.push(params[0]) > 1 && refusal) {
      return Response.json({ id, error: { code: -32000, message: refusal } });
    }
    const results: Record<string, unknown> = {
      eth_getTransactionCount: "0x7",
      eth_estimateGas: numberToHex(gas),
      eth_getBlockByNumber: { baseFeePerGas: numberToHex(1_000) },
      eth_maxPriorityFeePerGas: "0x5",
      eth_getBalance: numberToHex(balance),
      eth_sendRawTransaction: keccak256(SIGNED),
      eth_getTransactionReceipt: seen.sent.length >= minedAtSending ? { status: "0x1" } : null,
    };
    return Response.json({ id, result: results[method] });
  });
  const sending = send(CHAIN, CALL, async (transaction) => {
    seen.signed.push(transaction);
    return SIGNED;
  });
  await vi.advanceTimersByTimeAsync(120_000);
  expect(await sending).toBe(keccak256(SIGNED));
  return seen;
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("twice the base fee is offered, and the same bytes go out until there is a receipt", async () => {
  const { signed, sent, mostAtOnce } = await sendThrough({ minedAtSending: 3 });
  expect(signed).toMatchObject([{ nonce: 7, maxFeePerGas: numberToHex(2_005) }]);
  expect(sent).toEqual([SIGNED, SIGNED, SIGNED]);
  expect(mostAtOnce).toBe(1);
});

test("the sending ends once another transaction has used the nonce", async () => {
  expect((await sendThrough({ minedAtSending: 99, refusal: "nonce too low" })).sent).toHaveLength(2);
});

test.each([
  [{ gas: 21_000 }, 21_000],
  [{ gas: 100_000 }, 400_000],
  [{ gas: 100_000, balance: 2_005n * 200_000n }, 200_000],
  [{ gas: 2_000_000 }, 2_500_000],
])("the gas limit has a cushion that the wallet can pay for (%#)", async (script, limit) => {
  expect((await sendThrough(script)).signed).toMatchObject([{ gasLimit: numberToHex(limit) }]);
});
