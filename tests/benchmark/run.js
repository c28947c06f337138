// Runs the named parts, or all but the soak, and prints each target as met or missed. Everything stays on loopback.
import { backfill } from "./backfill.js";
import { idleChains } from "./idle-chains.js";
import { listImport } from "./list-import.js";
import { nftIndex } from "./nft-index.js";
import { orders } from "./orders/index.js";
import { crowded, peers } from "./peers.js";
import { records } from "./records.js";
import { roundTrips } from "./round-trips/index.js";
import { routing } from "./routing/index.js";
import { rpcCalls } from "./rpc-calls.js";
import { scaleOut } from "./scale-out.js";
import { snipe } from "./snipe.js";
import { soak } from "./soak.js";
import { withStage } from "./stage.js";
import { timed } from "./support.js";
import { tools } from "./tools/index.js";

const staged = (part, customers) => () => withStage({ customers }, part);

const PARTS = {
  peers: staged(peers, 100),
  "rpc-calls": staged(rpcCalls, 32),
  "round-trips": staged(roundTrips, 3),
  routing: staged(routing, 1),
  "idle-chains": () => withStage({ customers: 1, chains: "bnb,ethereum" }, idleChains),
  tools,
  records: () => withStage({ customers: 2, chains: "bnb,ethereum" }, records),
  backfill: staged(backfill, 1),
  crowded: staged(crowded, 100),
  "scale-out": staged(scaleOut, 100),
  "list-import": staged(listImport, 1),
  snipe: staged(snipe, 2),
  orders,
  "nft-index": staged(nftIndex, 1),
  soak: staged(soak, 100),
};

const asked =
  process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS).filter((name) => name !== "soak");
if (!asked.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`The parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
for (const name of asked) {
  console.log(`\n${name}`);
  const { ms, result } = await timed(PARTS[name]);
  console.table(result);
  console.log(`${name} took ${Math.round(ms / 1_000)} s`);
}
