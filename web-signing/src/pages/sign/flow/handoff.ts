import { api } from "../../../api/client";
import { hasCode } from "../../../api/errors";
import type { ClaimRequest, Released, ShownAgain } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import { messageOf } from "../../../lib/messageOf";
import { backoffMs, sleep } from "../../../lib/wait";
import { isBatchRefusal, takesBatches } from "../../../wallet/batches";
import { explainWalletError, isUserRejection, whyUnsent } from "../../../wallet/errors";
import { type Provider, readIdentity } from "../../../wallet/provider";
import type { SentBatch } from "./batch";
import type { Outbox } from "./outbox";
import { type Prompt, promptFor } from "./prompt";

const CLAIM_ATTEMPTS = 4;
const BATCH_REFUSED =
  "Your wallet would not take the steps together, so nothing was sent. You can sign them one at a time.";

/** A link, with the wallet and the network that it shows. */
export type Target = { locator: string; wallet: string; chainId: number };

/** What the person saw and approved with their click. */
export type Approved = Target & { quoteId: string; asBatch: boolean };

export type Outcome =
  /** With `batch`, the wallet has yet to name the transaction. */
  | { phase: "sent"; batch?: SentBatch }
  | { phase: "signed" }
  | { phase: "declined" }
  | { phase: "possibly_sent" }
  | { phase: "possibly_signed"; refusal?: string }
  | { phase: "claimed_elsewhere" }
  | { phase: "price_moved" }
  | { phase: "wallet_busy"; message: string }
  /** With `quoteId`, a newer quote disproves the message. */
  | { phase: "not_asked"; message: string; quoteId?: string; refusedBatch?: true };

/**
 * Claims the next step, prompts the wallet once and tells the server what came of it.
 * The link is reopened only when it is certain that nothing was sent or signed.
 */
export async function handOff(
  approved: Approved,
  provider: Provider,
  outbox: Outbox,
  onPrompt: () => void,
): Promise<Outcome> {
  let request: ClaimRequest;
  let released: Released;
  try {
    const wallet = await checkWallet(provider, approved);
    const takesBatch = approved.asBatch && (await takesBatches(provider, wallet, approved.chainId));
    request = {
      claim_id: crypto.randomUUID(),
      quote_id: approved.quoteId,
      wallet,
      chain_id: approved.chainId,
      ...(takesBatch && { takes_batch: true }),
    };
    released = await claim(approved.locator, request, outbox);
  } catch (error) {
    if (hasCode(error, "already_claimed")) return { phase: "claimed_elsewhere" };
    if (hasCode(error, "price_moved")) return { phase: "price_moved" };
    if (hasCode(error, "wallet_busy")) return { phase: "wallet_busy", message: messageOf(error) };
    if (hasCode(error, "insufficient_funds")) {
      return { phase: "not_asked", message: messageOf(error), quoteId: approved.quoteId };
    }
    return { phase: "not_asked", message: messageOf(error) };
  }
  return promptWith({ claim_id: request.claim_id, released }, approved, provider, outbox, onPrompt);
}

/** Prompts for the step that the wallet already has. The server gives only one that does no more when used twice. */
export async function askAgain(
  target: Target,
  provider: Provider,
  outbox: Outbox,
  onPrompt: () => void,
): Promise<Outcome> {
  let shown: ShownAgain;
  try {
    await checkWallet(provider, target);
    shown = await api.showAgain(target.locator);
  } catch (error) {
    return { phase: "not_asked", message: messageOf(error) };
  }
  return promptWith(shown, target, provider, outbox, onPrompt);
}

async function promptWith(
  { claim_id, released }: ShownAgain,
  target: Target,
  provider: Provider,
  outbox: Outbox,
  onPrompt: () => void,
): Promise<Outcome> {
  let prompt: Prompt;
  try {
    prompt = promptFor(released, target.wallet, target.chainId);
    // A claim takes seconds, and some wallets ignore `chainId` and send on whichever network is selected.
    await checkWallet(provider, target);
  } catch (error) {
    await outbox.decline(claim_id);
    return { phase: "not_asked", message: messageOf(error) };
  }

  const unknown: Outcome = { phase: released.kind === "typed_data" ? "possibly_signed" : "possibly_sent" };
  onPrompt();
  let answer: string | null;
  try {
    answer = await prompt(provider);
  } catch (error) {
    if (released.kind === "batch" && isBatchRefusal(error)) {
      await outbox.decline(claim_id);
      return { phase: "not_asked", message: BATCH_REFUSED, refusedBatch: true };
    }
    const message = whyUnsent(error);
    if (message === null && !isUserRejection(error)) return unknown;
    await outbox.decline(claim_id);
    return message === null ? { phase: "declined" } : { phase: "not_asked", message };
  }
  if (answer === null) return unknown;
  if (released.kind === "typed_data") {
    const refusal = await outbox.handIn(claim_id, answer);
    return refusal === null ? { phase: "signed" } : { phase: "possibly_signed", refusal };
  }
  if (released.kind === "batch") return { phase: "sent", batch: { id: answer, claimId: claim_id, provider } };
  await outbox.report(claim_id, answer);
  return { phase: "sent" };
}

/** Returns the wallet's address, if its account and network are the approved ones. */
async function checkWallet(provider: Provider, target: Target): Promise<string> {
  const { address, chainId } = await readIdentity(provider).catch((error: unknown) => {
    throw explainWalletError(error);
  });
  if (!address || !sameAddress(address, target.wallet)) {
    throw new Error("Your wallet is locked or on another account. Nothing was sent.");
  }
  if (chainId !== target.chainId) throw new Error("Your wallet is on another network. Nothing was sent.");
  return address;
}

/** Repeating a claim under the same id is safe, because the wallet has not been prompted yet. */
async function claim(locator: string, request: ClaimRequest, outbox: Outbox): Promise<Released> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await api.claim(locator, request);
    } catch (error) {
      const unanswered = hasCode(error, "network", "timeout");
      if (unanswered && attempt < CLAIM_ATTEMPTS) {
        await sleep(backoffMs(attempt));
        continue;
      }
      const mayHaveSucceeded = attempt > 1 || hasCode(error, "internal_error");
      if (mayHaveSucceeded) await outbox.declineIfReleased(request.claim_id);
      throw error;
    }
  }
}
