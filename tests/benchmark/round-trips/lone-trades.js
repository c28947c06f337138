// One unattended trade at a time, from the call to `completed`, on a chain that mines each transaction at once.
import { parseEther } from "viem";
import { relayTo } from "../relay.js";
import { AMOUNT, RAW_AMOUNT } from "../stage.js";
import { completed, mcpClient, percentile, ROUNDS, rounded, spreadOf, wholeRow } from "../support.js";
import { countRoundTrips, pause } from "./delays.js";
import { plainScript } from "./plain-script.js";

/** `raw` is the same amount for the plain script. A sale's two transactions are its approval and its swap. */
const TRADES = {
  transfer: {
    tool: "token_transfer",
    command: `send ${AMOUNT} USDG to savings`,
    raw: RAW_AMOUNT,
    sends: 1,
    most: 4,
  },
  buy: { tool: "token_buy", command: "buy $25 of MEME", raw: parseEther("25") / 3_000n, sends: 1, most: 5 },
  sale: { tool: "token_sell", command: "sell 1,500 MEME", raw: parseEther("1500"), sends: 2, most: 5 },
};

function trading(client, { tool, command, sends }) {
  let repeat_of;
  return async () => {
    const { action_id, transactions } = await completed(client, client.ask(tool, { command, repeat_of }));
    // A spender's first trade, which is not timed, also sets it up.
    if (repeat_of && transactions.length !== sends)
      throw new Error(`${command} took ${transactions.length} transactions`);
    repeat_of = action_id;
  };
}

/** It pays in the stablecoin, whose grant has room for every round. */
const SMALL_SWAP = { tool: "token_buy", command: "buy MEME with 2 USDG" };

/** The same swap from an embedded wallet, which needs an approval, and under a grant. */
export async function permittedSwap({ url, relays }, embedded, permitted) {
  const swaps = [
    trading(mcpClient(url, embedded.api_key), { ...SMALL_SWAP, sends: 2 }),
    trading(mcpClient(url, permitted.api_key), { ...SMALL_SWAP, sends: 1 }),
  ];
  const counts = swaps.map(() => []);
  for (const swap of swaps) await swap();
  while (counts[0].length < ROUNDS) {
    for (const [at, swap] of swaps.entries())
      counts[at].push((await countRoundTrips(relays, swap, pause)).roundTrips);
  }
  const usual = rounded(percentile(counts[0], 0.5));
  return {
    "round trips for a swap under a grant": {
      ...wholeRow(counts[1], Math.round(usual) + 2),
      embedded: usual,
    },
  };
}

export async function loneTrades(stage, { url, relays }, { api_key }) {
  const { rpc_url, tokens } = stage.chains.robinhood;
  const [client, plainRelay, rows] = [mcpClient(url, api_key), await relayTo(rpc_url), {}];
  const script = plainScript(plainRelay.url, stage.customers.confirming[0], tokens);
  for (const [name, trade] of Object.entries(TRADES)) {
    const [ours, theirs] = [trading(client, trade), () => script[name](trade.raw)];
    const [own, plain] = [[], []];
    await ours();
    await theirs();
    while (own.length < ROUNDS) {
      own.push((await countRoundTrips(relays, ours, pause)).roundTrips);
      plain.push((await countRoundTrips({ plainRelay }, theirs)).roundTrips);
    }
    rows[`round trips for a lone ${name}`] = {
      ...wholeRow(own, trade.most),
      "plain viem": rounded(percentile(plain, 0.5)),
      "its spread": spreadOf(plain),
    };
  }
  return rows;
}
