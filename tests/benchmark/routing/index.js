// Our routes beside every single route and every split. All are simulated on one router, so their gas compares.
import { formatUnits } from "viem";
import { relayTo } from "../relay.js";
import { countRoundTrips, pause } from "../round-trips/delays.js";
import { mcpClient, percentile, ROUNDS, rounded, seededRandom, verdict, wholeRow } from "../support.js";
import { quotes, simulate } from "./trial.js";
import { amountWorth, between, unevenMarkets, WETH } from "./world.js";

const [TOKENS, TRADES] = [10, Number(process.env.TRADES ?? 200)];
const SEED = Number(process.env.SEED ?? 4663);
/** The brute force divides a trade into so many equal shares. */
const SHARES = 40;
/** A quoter's gas is not the router's, so this many of the divisions that look best are simulated. */
const SIMULATED_DIVISIONS = 4;

const descending = (one, other) => Math.sign(Number(other.left - one.left));

/** For each set of pools, the best of all the ways to deal the shares among them. */
function bestDivisions(curves) {
  let sets = [[{ left: 0n, shares: [] }]];
  for (const curve of curves) {
    const without = sets.map((bests) => bests.map((best) => ({ ...best, shares: [...best.shares, 0] })));
    const including = sets.map((bests) => {
      const next = [];
      bests.forEach((best, dealt) => {
        for (let own = 1; dealt + own <= SHARES; own += 1) {
          const left = best.left + curve[own - 1];
          if (!(next[dealt + own]?.left >= left)) next[dealt + own] = { left, shares: [...best.shares, own] };
        }
      });
      return next;
    });
    sets = [...without, ...including];
  }
  return sets.flatMap((bests) => bests[SHARES] ?? []).sort(descending);
}

/** `weights` has one for each of the trade's pools. The last part takes what rounding leaves. */
function partsOf({ pools, amount }, weights, whole) {
  const all = pools.map((pool, at) => ({ pool, amount: (amount * BigInt(weights[at])) / BigInt(whole) }));
  const parts = all.filter((part) => part.amount > 0n);
  parts.at(-1).amount += amount - parts.reduce((sum, part) => sum + part.amount, 0n);
  return parts;
}

function askFor(client, { pay, receive, amount }) {
  const [from_token, to_token] = [pay.address, receive.address];
  return client.read("swap_quote", { from_token, to_token, amount: formatUnits(amount, pay.decimals) });
}

async function compare(stage, client, trade, gasPrice) {
  const worthOf = (gas) => (gas * gasPrice * BigInt(WETH.dollars)) / BigInt(trade.receive.dollars);
  const afterGas = ([out, gas]) => out - worthOf(gas);
  const leftBy = async (weights, whole) =>
    afterGas(await simulate(stage, trade, partsOf(trade, weights, whole)));
  const amounts = Array.from({ length: SHARES }, (_, at) => (trade.amount * BigInt(at + 1)) / BigInt(SHARES));
  const curves = await Promise.all(trade.pools.map((pool) => quotes(stage, trade, pool, amounts)));
  const divisions = bestDivisions(curves.map((curve) => curve.map(afterGas))).slice(0, SIMULATED_DIVISIONS);
  const splits = await Promise.all(divisions.map(({ shares }) => leftBy(shares, SHARES)));
  const alone = (one) => trade.pools.map((pool) => Number(pool === one));
  const singles = await Promise.all(trade.pools.map((pool) => leftBy(alone(pool), 1)));

  const { route, receive } = await askFor(client, trade);
  const shareOf = ({ name }) =>
    route.find(({ pool }) => pool.toLowerCase() === name.toLowerCase())?.share_bps ?? 0;
  const parts = partsOf(trade, trade.pools.map(shareOf), 10_000);
  const [out, gas] = await simulate(stage, trade, parts);
  const percentAbove = (others) => 100 * (Number(afterGas([out, gas])) / Math.max(...others.map(Number)) - 1);
  return {
    isSplit: parts.length > 1,
    aboveSingle: percentAbove(singles),
    aboveForced: percentAbove([...singles, ...splits]),
    aboveQuote: 100 * (Number(out) / Number(receive.raw_amount) - 1),
  };
}

function percentRow(samples, least) {
  const [lowest, highest] = [Math.min(...samples), Math.max(...samples)];
  return {
    ours: rounded(percentile(samples, 0.5)),
    spread: `${rounded(lowest)} to ${rounded(highest)}`,
    target: `never under ${least}`,
    result: verdict(lowest >= least),
    "under it": samples.filter((sample) => sample < least).length,
  };
}

/** Beside a trade of a dollar in the same pair, which no split can pay for. */
async function addedRoundTrips(relay, client, trade) {
  const count = async (amount) =>
    (await countRoundTrips({ relay }, () => askFor(client, { ...trade, amount }), pause)).roundTrips;
  return (await count(trade.amount)) - (await count(amountWorth(1, trade.pay)));
}

export async function routing(stage) {
  const [database, random] = [await stage.newDatabase(), seededRandom(SEED)];
  const tokens = await unevenMarkets(stage, database, TOKENS, random);
  const relay = await relayTo(stage.chains.robinhood.rpc_url);
  const { url } = await stage.api(stage.settings(database, { ROBINHOOD_RPC_URL: relay.url }));
  const client = mcpClient(url, stage.customers.unattended[0].api_key);
  const [gasPrice, results] = [await stage.chain.getGasPrice(), []];
  while (results.length < TRADES) {
    const token = tokens[Math.floor(random() * TOKENS)];
    const [pay, receive] = random() < 0.5 ? [WETH, token] : [token, WETH];
    const dollars = between(random, 20, 50_000);
    const trade = { pay, receive, pools: token.pools, amount: amountWorth(dollars, pay) };
    const result = await compare(stage, client, trade, gasPrice);
    if (result.aboveSingle < 0 || result.aboveForced < -0.1)
      console.log(`$${rounded(dollars)} of ${token.symbol}:`, JSON.stringify(result));
    results.push({ trade, ...result });
  }
  const [split, added] = [results.filter(({ isSplit }) => isSplit), []];
  for (const { trade } of split.slice(0, ROUNDS)) added.push(await addedRoundTrips(relay, client, trade));
  console.log(`${split.length} of ${TRADES} trades were split. Gas cost ${formatUnits(gasPrice, 9)} gwei.`);
  const of = (figure) => results.map((result) => result[figure]);
  return {
    "% above the best single route": percentRow(of("aboveSingle"), 0),
    "% above the best of brute force": percentRow(of("aboveForced"), -0.1),
    "% above what we quoted": percentRow(of("aboveQuote"), 0),
    "round trips that a split adds": wholeRow(added, 1),
  };
}
