// An API and a worker with nothing to do, on one chain and then on all seven.
import { setTimeout as sleep } from "node:timers/promises";
import { BOOKS } from "./holdings.js";
import { relayTo } from "./relay.js";
import { memoryOf } from "./stage.js";
import { ROUNDS, ratioRow } from "./support.js";

const [SETTLING_SECONDS, IDLE_SECONDS] = [10, 20];
const FIRST_CHAIN_ID = 31_337;

/**
 * A chain that the sandbox lacks gets the first one's node, under another id. So does Base, whose
 * node's stand-in is frozen with the sandbox.
 */
async function idle(stage, books) {
  const [relays, env] = [{}, {}];
  for (const [at, { key }] of books.entries()) {
    const [local, chain_id] = [stage.chains[key], FIRST_CHAIN_ID + at];
    relays[key] = await relayTo((local ?? stage.chains.robinhood).rpc_url, local ? undefined : chain_id);
    env[`${key.toUpperCase()}_RPC_URL`] = relays[key].url;
    env[`${key.toUpperCase()}_CHAIN_ID`] = String(local?.chain_id ?? chain_id);
  }
  const settings = stage.settings(await stage.newDatabase(), env);
  const programs = [await stage.api(settings), await stage.worker(settings)];
  await sleep(SETTLING_SECONDS * 1_000);
  for (const relay of Object.values(relays)) relay.counts = {};
  await sleep(IDLE_SECONDS * 1_000);
  const rates = Object.entries(relays).map(([key, relay]) => [key, relay.total() / IDLE_SECONDS]);
  const measured = { rates: Object.fromEntries(rates), memory: memoryOf(programs) };
  await stage.close();
  return measured;
}

export async function idleChains(stage) {
  const rounds = [];
  while (rounds.length < ROUNDS)
    rounds.push([await idle(stage, BOOKS), await idle(stage, BOOKS.slice(0, 1))]);
  const requests = BOOKS.map(({ key }) => [
    `requests a second on ${key}, to one chain's`,
    ratioRow(
      rounds.map(([all, one]) => [all.rates[key], one.rates.robinhood]),
      { most: 1 },
    ),
  ]);
  const memory = rounds.map((round) => round.map((measured) => measured.memory));
  return { ...Object.fromEntries(requests), "MB, to one chain's": ratioRow(memory, { most: 1.5 }) };
}
