// What a far node costs. Round trips one after another are the time that a delay on every request adds, over that delay.
import { relayTo } from "../relay.js";
import { bursts } from "./bursts.js";
import { loneTrades, permittedSwap } from "./lone-trades.js";
import { manyTokens } from "./many-tokens.js";

export async function roundTrips(stage) {
  const [database, { rpc_url }] = [await stage.newDatabase(), stage.chains.robinhood];
  // Apart, so that a read's requests are not mixed with the index's.
  const relays = { api: await relayTo(rpc_url), worker: await relayTo(rpc_url) };
  const settings = ({ url }) => stage.settings(database, { ROBINHOOD_RPC_URL: url });
  const server = { database, relays, startApi: () => stage.api(settings(relays.api)) };
  const [api] = [await server.startApi(), await stage.worker(settings(relays.worker))];
  const [trader, payer, holder] = stage.customers.unattended;
  const trades = await loneTrades(stage, { url: api.url, relays }, trader);
  const permitted = await permittedSwap({ url: api.url, relays }, trader, stage.customers.permitted[0]);
  const blocks = await bursts(stage, { url: api.url, relays }, payer);
  await api.stop();
  return { ...trades, ...permitted, ...blocks, ...(await manyTokens(stage, server, holder)) };
}
