import { ApiError } from "../../../api/errors";
import type { ActionView } from "../../../api/types";
import { sleep } from "../../../lib/wait";

const PAUSE_MS = 750;
const MAX_ASKS = 40;

/**
 * Asks for an action until it has its signing link. `ask` must keep to one id, so that it makes no second action.
 * `amountField` is at fault if the wallet has too little.
 */
export async function signingLink(ask: () => Promise<ActionView>, amountField?: string): Promise<string> {
  let action: ActionView = await ask();
  for (let asks = 1; action.status === "queued" && asks < MAX_ASKS; asks += 1) {
    await sleep(action.retry_after_ms ?? PAUSE_MS);
    action = await ask();
  }
  if (action.status === "awaiting_wallet" && action.signing_url) return action.signing_url;
  if (action.status === "queued") throw new Error("The server is busy. Nothing was sent. Try again shortly.");
  const message = action.message ?? action.summary;
  throw action.error === "insufficient_funds"
    ? new ApiError(action.error, message, amountField)
    : new Error(message);
}
