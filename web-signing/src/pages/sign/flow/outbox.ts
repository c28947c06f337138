import { api } from "../../../api/client";
import { hasCode } from "../../../api/errors";
import type { Signing } from "../../../api/types";
import { messageOf } from "../../../lib/messageOf";
import { backoffMs, sleep } from "../../../lib/wait";
import type { Feed } from "./feed";
import { isSettled } from "./progress";
import { withStorage } from "./storage";

const ATTEMPTS = 3;
/** Stands in place of a hash for a claim that the wallet refused or never saw. */
const NOT_SENT = "not-sent";
/** Comes before a signature, to tell it from a hash. */
const SIGNED = "signed:";

/**
 * What the server has yet to hear about this browser's claims on one link: a hash, a signature, or a refusal.
 * Entries outlive a reload in localStorage, under a key each so that tabs cannot overwrite one another's.
 */
export class Outbox {
  readonly #feed: Feed;
  readonly #prefix: string;
  readonly #entries = new Map<string, string>();
  readonly #inFlight = new Set<string>();

  constructor(feed: Feed) {
    this.#feed = feed;
    this.#prefix = `countersign.claim.${feed.locator}.`;
    withStorage((storage) => {
      for (let position = 0; position < storage.length; position += 1) {
        const key = storage.key(position);
        const outcome = key?.startsWith(this.#prefix) && storage.getItem(key);
        if (key && outcome) this.#entries.set(key.slice(this.#prefix.length), outcome);
      }
    });
  }

  async report(claimId: string, hash: string): Promise<void> {
    this.#save(claimId, hash);
    await this.#deliver(claimId, hash);
  }

  /** No chain shows a signature, so this is the only copy. Gives the server's reason, if it refuses it for good. */
  handIn(claimId: string, signature: string): Promise<string | null> {
    this.#save(claimId, SIGNED + signature);
    return this.#deliver(claimId, SIGNED + signature);
  }

  /** A step can have two prompts, and a no to one must not lose the yes to the other. */
  async decline(claimId: string): Promise<void> {
    const ofAnyTab = withStorage((storage) => storage.getItem(this.#prefix + claimId));
    if ([this.#entries.get(claimId), ofAnyTab].some((outcome) => outcome && outcome !== NOT_SENT)) return;
    this.#save(claimId, NOT_SENT);
    await this.#deliver(claimId, NOT_SENT);
  }

  /** For a claim whose answer never came. It may still succeed, so it is declined once a release shows up. */
  declineIfReleased(claimId: string): Promise<void> {
    this.#save(claimId, NOT_SENT);
    return this.flush();
  }

  async flush(): Promise<void> {
    const action = this.#feed.state.signing?.action;
    if (!action) return;
    const released = action.status === "signing" || action.status === "unresolved";
    for (const [claimId, outcome] of [...this.#entries]) {
      if (outcome !== NOT_SENT || released) await this.#deliver(claimId, outcome);
      else if (isSettled(action)) this.#forget(claimId);
    }
  }

  /** Never throws: what cannot be delivered now waits for the next flush. Gives a lasting refusal's message. */
  async #deliver(claimId: string, outcome: string): Promise<string | null> {
    if (this.#inFlight.has(claimId)) return null;
    this.#inFlight.add(claimId);
    const isCurrent = (): boolean => this.#entries.get(claimId) === outcome;
    let refusal: string | null = null;
    for (let attempt = 1; attempt <= ATTEMPTS && isCurrent(); attempt += 1) {
      if (attempt > 1) await sleep(backoffMs(attempt - 1));
      try {
        this.#feed.accept(await post(this.#feed.locator, claimId, outcome));
        if (isCurrent()) this.#forget(claimId);
      } catch (error) {
        // These two can mean that another account is signed in, and the owner may come back.
        if (hasCode(error, "unauthorized", "not_found")) break;
        if (isPassing(error)) continue;
        refusal = messageOf(error);
        if (isCurrent()) this.#forget(claimId);
      }
    }
    this.#inFlight.delete(claimId);
    return refusal;
  }

  #save(claimId: string, outcome: string): void {
    this.#entries.set(claimId, outcome);
    withStorage((storage) => storage.setItem(this.#prefix + claimId, outcome));
  }

  #forget(claimId: string): void {
    this.#entries.delete(claimId);
    withStorage((storage) => storage.removeItem(this.#prefix + claimId));
  }
}

function post(locator: string, claim_id: string, outcome: string): Promise<Signing> {
  if (outcome === NOT_SENT) return api.decline(locator, { claim_id });
  return outcome.startsWith(SIGNED)
    ? api.signature(locator, { claim_id, signature: outcome.slice(SIGNED.length) })
    : api.report(locator, { claim_id, hash: outcome });
}

function isPassing(error: unknown): boolean {
  return hasCode(error, "network", "timeout", "internal_error", "provider_read_failed", "rate_limited");
}
