import type { Moment, Party } from "../../../api/types";

const EVENTS: Record<string, string> = {
  awaiting_wallet: "Offered to you for signing",
  released: "Given to your wallet to send",
  submitted: "Sent to the network",
  unresolved: "The network had not seen it",
  bridging: "Deposited with the bridge",
  refunded: "The bridge refunded it",
  included: "Confirmed in a block",
  finalized: "Became final",
  failed_in_block: "Failed in a block",
  cancelled_in_block: "A cancellation took its place in a block",
  dry_run: "Simulated only, as a dry run",
  rejected: "Refused by a safety rule",
  failed: "Failed",
  expired: "Expired",
  shown_again: "Shown to your wallet again",
  abandoned: "You abandoned it",
  cancel_requested: "A client asked to cancel it",
  cancellation_signed: "A cancellation was sent",
  fee_raised: "Its network fee was raised",
  reorged: "The network dropped the block that it was in",
  sent_twice: "Your wallet sent it a second time",
};

/** Orders pass through a transaction's states, though no block has a part in them. Null hides one. */
const ORDER_EVENTS: Record<string, string | null> = {
  released: "Given to your wallet to sign",
  unresolved: "No signature had come back",
  submitted: null,
  included: "The order was signed",
  finalized: null,
};

const CANCELLED: Record<Party, string> = {
  owner: "You cancelled it",
  client: "A client cancelled it",
  operator: "The operator cancelled it",
  server: "Cancelled",
};

export type Line = { at: string; words: string };

/** With `endsInOrders`, what follows the last time in the queue is about orders. */
export function linesOf(moments: Moment[], endsInOrders: boolean): Line[] {
  const lastStep = moments.map(({ event }) => event).lastIndexOf("queued");
  return moments.flatMap((moment, position) => {
    const special = endsInOrders && position > lastStep ? ORDER_EVENTS[moment.event] : undefined;
    if (special === null) return [];
    return { at: moment.at, words: special ?? inWords(moment, moments.slice(0, position)) };
  });
}

/** An action can enter one state for several reasons, which the state before it tells apart. */
export function inWords({ event, by }: Moment, earlier: Moment[]): string {
  const before = earlier.at(-1)?.event;
  if (event === "queued") {
    if (before === undefined) return by === "owner" ? "You asked for it" : "The client asked for it";
    if (before === "bridging") return "The funds arrived, and the next step began";
    return before === "awaiting_wallet" ? "You approved it" : "A step was confirmed, and the next began";
  }
  if (event === "awaiting_wallet" && before === "released") return "Not sent, so offered to you again";
  if (event === "included" && before === "bridging") return "Arrived on the other network";
  if (event === "failed" && before === "bridging") return "No relayer delivered it in time";
  if (event === "bridging" && before === "included")
    return "The other network dropped the block that it arrived in";
  if (event === "cancelled") return CANCELLED[by];
  return EVENTS[event] ?? event.charAt(0).toUpperCase() + event.slice(1).replaceAll("_", " ");
}
