// The reads that cover a whole account, a long past or many sales. The swaps and the sales are put straight in the
// database, in the rows that the index makes of them.
import { relayTo } from "./relay.js";
import {
  completed,
  mcpClient,
  percentile,
  ROUNDS,
  ratioRow,
  rounded,
  timed,
  verdict,
  withDatabase,
} from "./support.js";

const DELAYS_MS = { robinhood: 40, bnb: 100, ethereum: 70 };
const [SWAPS, POOLS, OTHER_TOKENS] = [1_000_000, 3, 100];
const WINDOWS = ["1h", "24h", "7d", "30d"];
const [CALLS, MOST_MS] = [300, 20];
const DISPOSALS = [10_000, 1_000];

async function times(count, work) {
  const all = [];
  while (all.length < count) all.push((await timed(work)).ms);
  return all;
}

const median = async (work) => percentile(await times(9, work), 0.5);

async function rounds(...works) {
  const all = [];
  while (all.length < ROUNDS) {
    all.push([]);
    for (const work of works) all.at(-1).push(await median(work));
  }
  return all;
}

async function wholeAccount(client, relays) {
  const read = (chain) => async () => {
    const portfolio = await client.read("wallet_portfolio", { everywhere: true, chain });
    const unread = portfolio.unavailable_sources.filter((source) => source in relays);
    if (unread.length > 0) throw new Error(`${unread} could not be read`);
  };
  for (const [key, relay] of Object.entries(relays)) relay.delayMs = DELAYS_MS[key];
  const measured = await rounds(read(), ...Object.keys(relays).map(read));
  for (const relay of Object.values(relays)) relay.delayMs = 0;
  const pairs = measured.map(([whole, ...chains]) => [whole, Math.max(...chains)]);
  return ratioRow(pairs, { most: 1.5 });
}

/** Spread over 30 days. Other tokens are swapped in every minute too, so that the table is no smaller than a busy chain's. */
async function swap(query, token) {
  await query(
    `insert into token_volume (chain, minutes, minute, token, pool, block, buys, sells, amount, micros, first_place, last_place, open, high, low, close)
     select 'robinhood', minutes, date_bin(minutes * interval '1 minute', time, 'epoch') as minute, $1, 'pool' || n % $3, 0,
            count(*) filter (where n % 2 = 0), count(*) filter (where n % 2 = 1), count(*) * 1e21, count(*) * 1e7, min(n), max(n),
            min(price), max(price), min(price), max(price)
     from generate_series(1, $2::int) n, unnest(array[1, 60]) minutes,
          lateral (select now() - ($2 - n) * interval '30 days' / $2 as time, round((1 + sin(n / 9e3) / 5)::numeric, 6) * 1e-20 as price) swap
     where minutes = 60 or time > now() - interval '25 hours' group by 2, 3, 5 on conflict do nothing`,
    [token, SWAPS, POOLS],
  );
  await query(
    `insert into token_volume (chain, minutes, minute, token, pool, block, buys, sells, amount, micros, first_place, last_place, open, high, low, close)
     select chain, minutes, minute, '0x' || lpad(n::text, 40, '0'), pool, 0, buys, sells, amount, micros, first_place, last_place, open, high, low, close
     from token_volume, generate_series(1, $2::int) n where token = $1 and pool = 'pool0'`,
    [token, OTHER_TOKENS],
  );
  await query("analyze token_volume");
}

async function priceHistory(client, window) {
  const all = await times(CALLS, async () => {
    const { candles } = await client.read("token_price_history", { token: "MEME", window });
    if (candles.length < 10) throw new Error(`only ${candles.length} candles in ${window}`);
  });
  const [ours, p50] = [percentile(all, 0.99), percentile(all, 0.5)].map(rounded);
  return { ours, spread: `median ${p50}`, target: `under ${MOST_MS}`, result: verdict(ours < MOST_MS) };
}

/** All the purchases come first, so that every sale has many lots to choose from. */
function trade(query, wallet, token, count) {
  return query(
    `insert into wallet_movements (chain, wallet, token, block, position, is_gain, amount, micros, time, tx_hash, is_trade)
     select 'robinhood', $1, $2, 1, 1000000 + n, n <= $3, 1e20, 1000000 + n * 7919 % 500000, now(), '0x' || encode(sha256(($1 || n)::bytea), 'hex'), true
     from generate_series(1, 2 * $3::int) n`,
    [wallet, token, count],
  );
}

function taxReport(client, method, count) {
  return async () => {
    const { totals } = (await completed(client, client.call("tax_report", { method }))).result;
    if (totals.sales + totals.sales_of_unknown_gain < count)
      throw new Error(`${JSON.stringify(totals)}, and not ${count} sales`);
  };
}

export async function records(stage) {
  const [relays, env, database] = [{}, {}, await stage.newDatabase()];
  for (const key of Object.keys(DELAYS_MS)) {
    relays[key] = await relayTo(stage.chains[key].rpc_url);
    env[`${key.toUpperCase()}_RPC_URL`] = relays[key].url;
    env[`${key.toUpperCase()}_CHAIN_ID`] = String(stage.chains[key].chain_id);
  }
  const settings = stage.settings(database, env);
  const { url } = await stage.api(settings);
  const customers = stage.customers.unattended;
  const clients = customers.map(({ api_key }) => mcpClient(url, api_key));
  const rows = { "ms for the whole account, to its slowest chain's": await wholeAccount(clients[0], relays) };

  const token = stage.chains.robinhood.tokens.MEME;
  await withDatabase(database, async (query) => {
    await swap(query, token);
    for (const [at, count] of DISPOSALS.entries()) await trade(query, customers[at].wallet, token, count);
    await query("analyze wallet_movements");
  });
  for (const window of WINDOWS)
    rows[`p99 ms of ${window} of prices`] = await priceHistory(clients[0], window);
  await stage.worker(settings);
  for (const method of ["fifo", "hifo", "average"]) {
    const pairs = await rounds(...DISPOSALS.map((count, at) => taxReport(clients[at], method, count)));
    rows[`ms for 10,000 disposals, to 1,000: ${method}`] = ratioRow(pairs, { most: 12 });
  }
  return rows;
}
