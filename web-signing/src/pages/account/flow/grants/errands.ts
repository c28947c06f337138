// What the owner does with grants, each from the wallet's first prompt until the chain shows the result.
import { accountApi } from "../../../../api/account";
import type { GrantOffer, GrantPlace, SpenderView, WalletCall } from "../../../../api/types";
import { messageOf } from "../../../../lib/messageOf";
import { sleep } from "../../../../lib/wait";
import { grantIn, isInForce, spenderAt } from "./places";
import { deliver } from "./undelivered";

/** What an errand has to work with. */
export type Means = {
  place: GrantPlace;
  /** These two prompt the wallet. */
  sign: (permission: string) => Promise<string>;
  send: (call: WalletCall) => Promise<void>;
  /** Tells the person what it waits for. */
  say: (words: string) => void;
  show: (spenders: SpenderView[]) => Promise<void>;
  /** The person has left the place that it was started from. */
  isLeft: () => boolean;
};

type Seen = SpenderView | undefined;

const POLL_MS = 1_500;
const PATIENCE_MS = 180_000;
const SLOW =
  "The network has not shown the transaction yet. Look at your wallet’s activity before you try again. This page will show it once it is there.";
const SLOW_RETURN = "The gas float has not come back yet. Your history says what became of its return.";
const UNFILLED = "The grant was made, but the payment to its gas float was not confirmed.";

/** By place. A new grant is listed, with its own button for the float, while its first payment is still on its way. */
const fillings = new Map<string, Promise<void>>();

/** `onGranted` is called once there is a grant, whatever then becomes of the gas float. */
export async function makeGrant(means: Means, offer: GrantOffer, onGranted?: () => void): Promise<void> {
  if (offer.permission !== null) {
    means.say("Confirm the permission in your wallet. It may first ask to switch to a smart account.");
    const context = await means.sign(offer.permission);
    means.say("Checking the grant…");
    await means.show(await deliver({ ...means.place, context }));
  } else if (offer.approval !== null) {
    const before = grantIn(await look(means), offer.id);
    means.say("Confirm the allowance in your wallet.");
    await means.send(offer.approval);
    await until(means, SLOW, (seen) => {
      const grant = grantIn(seen, offer.id);
      // One that replaces an allowance of the same amount changes nothing.
      return grant !== undefined && (grant.left !== before?.left || grant.risk === offer.risk);
    });
  }
  onGranted?.();
  if (offer.float === null || means.isLeft()) return;
  await topUp(means).catch((cause: unknown) => {
    throw new Error(`${UNFILLED} ${messageOf(cause)}`, { cause });
  });
}

/** A float that is being filled, or has been filled meanwhile, is not paid for twice. */
export function topUp(means: Means): Promise<void> {
  const key = `${means.place.chain} ${means.place.wallet}`;
  const filling = fillings.get(key) ?? fill(means).finally(() => fillings.delete(key));
  fillings.set(key, filling);
  return filling;
}

async function fill(means: Means): Promise<void> {
  const payment = (await look(means))?.top_up;
  if (!payment) return;
  means.say("Confirm the payment to the gas float in your wallet.");
  await means.send(payment);
  await until(means, SLOW, (seen) => seen?.top_up === null);
}

export async function revoke(means: Means, id: string, revocation: WalletCall): Promise<void> {
  means.say("Confirm the revocation in your wallet.");
  await means.send(revocation);
  await until(means, SLOW, (seen) => {
    const grant = grantIn(seen, id);
    return grant === undefined || !isInForce(grant);
  });
}

export async function returnFloat(means: Means): Promise<void> {
  await accountApi.returnFloat(means.place);
  await until(means, SLOW_RETURN, (seen) => !seen?.can_return_float);
}

async function look({ place, show }: Means): Promise<Seen> {
  const spenders = await accountApi.reviewGrants(place);
  await show(spenders);
  return spenderAt(spenders, place);
}

async function until(means: Means, tooSlow: string, isDone: (seen: Seen) => boolean): Promise<void> {
  means.say("Waiting for the network…");
  const deadline = Date.now() + PATIENCE_MS;
  while (!means.isLeft()) {
    // A reading that fails says nothing of the transaction.
    const hasLanded = await look(means).then(
      (seen) => seen?.is_current !== false && isDone(seen),
      () => false,
    );
    if (hasLanded) return;
    if (Date.now() > deadline) throw new Error(tooSlow);
    await sleep(POLL_MS);
  }
}
