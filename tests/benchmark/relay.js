// Stands before a node, counts the methods that pass, notes when the node took each transaction, and can be slow.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "./support.js";

/** With a `chainId`, it gives that as the node's. */
export async function relayTo(node, chainId) {
  const relay = { counts: {}, delayMs: 0, takenAt: new Map() };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    for (const { method } of [body].flat()) relay.counts[method] = (relay.counts[method] ?? 0) + 1;
    if (relay.delayMs) await sleep(relay.delayMs, undefined, { ref: false });
    const answer = await post(node, body).catch(() => ({}));
    for (const { id, method } of [body].flat()) {
      const own = [answer].flat().find((one) => one.id === id);
      if (method === "eth_chainId" && chainId && own) own.result = `0x${chainId.toString(16)}`;
      const hash = method === "eth_sendRawTransaction" && own?.result;
      if (hash && !relay.takenAt.has(hash)) relay.takenAt.set(hash, Date.now());
    }
    response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(relay, {
    url: `http://127.0.0.1:${server.address().port}`,
    total: () => Object.values(relay.counts).reduce((sum, count) => sum + count, 0),
  });
}
