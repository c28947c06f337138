// Twenty open orders for each account. One of each sort and token is made through `order_manage`, and the book is copies of
// those rows. Its accounts are the sandbox's own, so each has a real embedded wallet, a live key and the default limits,
// and it is given the tokens that its orders sell.
import { parseEther } from "viem";
import { mintForMany } from "../holdings.js";
import { completed, mcpClient, until } from "../support.js";
import { OPENING_PRICE } from "./pools.js";

const ORDERS_EACH = 20;
/** In tokens. */
const SOLD = "10";
export const STOP_LOSS = { kind: "stop_loss", amount: SOLD, stop_percent: 5 };

const TRAILING_STOP = { kind: "trailing_stop", amount: SOLD, trail_percent: 5 };
const BRACKET = { ...STOP_LOSS, kind: "bracket", take_profit_percent: 20 };
/** Orders so near the market are the ones that tempt a server to quote each. */
const LIMITS = [
  { kind: "limit", side: "sell", amount: SOLD, limit_price_usd: `${OPENING_PRICE * 1.01}` },
  { kind: "limit", side: "buy", amount: "0.003", limit_price_usd: `${OPENING_PRICE * 0.99}` },
];
/** Every account has these on the token that falls. */
const STOPS = [STOP_LOSS, STOP_LOSS, TRAILING_STOP, BRACKET];
const SORTS = [STOP_LOSS, TRAILING_STOP, BRACKET, ...LIMITS];
const HOLDING = parseEther("1000");

/** Gives the id of its row. */
export async function place(url, { api_key }, market, fields) {
  const client = mcpClient(url, api_key);
  const asking = client.ask("order_manage", { operation: "create", token: market.address, ...fields });
  const { result } = await completed(client, asking);
  if (!result.fires_unattended)
    throw new Error(`an order would not fire unattended: ${JSON.stringify(result.warnings)}`);
  return result.order_id.replace("order_", "");
}

/** `holdings` pairs an account with a market. */
export function fund(stage, holdings) {
  const lots = holdings.map(([{ wallet }, { address }]) => [wallet, address, HOLDING]);
  return mintForMany(stage, lots);
}

/** Ordered and older than any new one, as real ids are. */
const idOf = (number) => number.toString(16).padStart(32, "0");

/** The first market is the one that falls. The book starts off the shelf: the worker has no orders. */
export async function writeBook(stage, { url, query }, accounts, [falling, ...others]) {
  const stops = STOPS.map((fields) => ({ market: falling, fields }));
  const rest = others.flatMap((market) => SORTS.map((fields) => ({ market, fields })));
  const [models, restEach] = [[...stops, ...rest], ORDERS_EACH - stops.length];
  const modelsOf = (at) => [
    ...stops,
    ...Array.from({ length: restEach }, (_, slot) => rest[(at * restEach + slot) % rest.length]),
  ];
  const makerOf = (at) => accounts[Math.floor(at / ORDERS_EACH)];
  const holdings = accounts.flatMap((account, at) => {
    const own = [...modelsOf(at), ...models.filter((_, number) => makerOf(number) === account)];
    return [...new Set(own.map(({ market }) => market))].map((market) => [account, market]);
  });
  await fund(stage, holdings);
  const client = mcpClient(url, accounts[0].api_key);
  await until("the verified tokens", () =>
    client.read("token_info", { token: falling.symbol }).catch(() => {}),
  );
  for (const [at, model] of models.entries())
    model.id = await place(url, makerOf(at), model.market, model.fields);

  const copies = accounts
    .flatMap(({ wallet }, at) => modelsOf(at).map((model) => ({ wallet, model })))
    .map(({ wallet, model }, at) => ({
      id: idOf(at + 1),
      wallet,
      model: model.id,
      isStop: stops.includes(model),
    }));
  await query("create table shelf (like mandates)");
  await query(
    `insert into shelf select (jsonb_populate_record(m, jsonb_build_object('id', copy.id, 'wallet', w.address,
         'customer_id', w.customer_id, 'connection_id', n.id, 'acting_connection_id', n.id))).*
     from jsonb_to_recordset($1) copy (id uuid, wallet text, model uuid)
     join mandates m on m.id = copy.model
     join wallets w on w.address = copy.wallet
     join connections n on n.customer_id = w.customer_id and 'trade' = any(n.scopes)`,
    [JSON.stringify(copies)],
  );
  await query("delete from mandates");
  let isOpen = false;
  return {
    size: copies.length,
    stops: copies.filter(({ isStop }) => isStop).map(({ id }) => id),
    /** Puts every order before the worker, or takes them all away. Gives whether that changed anything. */
    async setOpen(wanted) {
      if (wanted === isOpen) return false;
      const change = wanted
        ? "insert into mandates table shelf"
        : "delete from mandates where id in (select id from shelf)";
      const changed = await query(`${change} returning id`);
      if (changed.length !== copies.length) throw new Error(`the book has ${changed.length} orders`);
      await query("vacuum analyze mandates");
      isOpen = wanted;
      return true;
    },
  };
}
