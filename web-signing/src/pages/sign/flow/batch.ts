import { backoffMs, sleep } from "../../../lib/wait";
import { readBatch } from "../../../wallet/batches";
import type { Provider } from "../../../wallet/provider";
import type { Outbox } from "./outbox";

/** Calls that a wallet has accepted. Their `id` is the wallet's own, and no transaction's hash. */
export type SentBatch = { id: string; claimId: string; provider: Provider };

/**
 * Asks the wallet until it names the batch's transaction, and reports that. The server also searches by itself.
 * A failure with no transaction reopens nothing: a wallet may give up on one that a node already has.
 */
export async function followBatch(
  { id, claimId, provider }: SentBatch,
  outbox: Outbox,
  signal: AbortSignal,
): Promise<"reported" | "failed" | "stopped"> {
  for (let attempt = 1; !signal.aborted; attempt += 1) {
    const { hash, hasFailed } = await readBatch(provider, id);
    if (hash !== null) {
      await outbox.report(claimId, hash);
      return "reported";
    }
    if (hasFailed) return "failed";
    await sleep(backoffMs(attempt));
  }
  return "stopped";
}
