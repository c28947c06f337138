import type { ActionEntry, Health } from "../../../api/types";
import { chainStatus } from "./concerns";
import { inWords } from "./events";
import { age } from "./figures";

type Tone = "good" | "caution" | "danger" | "";
export type Progress = { tone: Tone; label: string; cause: string | null };

const STATES = new Map<string, [Tone, string]>([
  ["awaiting_wallet", ["", "At its signing link"]],
  ["released", ["", "With the wallet"]],
  ["unresolved", ["caution", "Unresolved"]],
  ["included", ["good", "Completed"]],
  ["finalized", ["good", "Completed"]],
  ["dry_run", ["good", "Would run"]],
  ["rejected", ["caution", "Rejected"]],
  ["failed", ["danger", "Failed"]],
  ["failed_in_block", ["danger", "Failed"]],
  ["cancelled_in_block", ["", "Cancelled"]],
]);

/** How far an action has come, and what holds it up if that is known. With `health`, it is known to be overdue. */
export function progressOf(
  action: ActionEntry,
  nameOf: (chain: string) => string,
  health?: Health,
): Progress {
  const { state, chain, destination, parked } = action;
  if (state === "queued" && health) return { tone: "danger", label: "Stuck in the queue", cause: parked };
  if (state === "bridging") {
    const there = destination ? nameOf(destination) : "the other chain";
    const trouble = health && destination && outage(destination, health, there);
    const cause = `The deposit is in a block of ${nameOf(chain)}, and no relayer has been seen to pay it out on ${there}. If none does by its deadline, the bridge refunds it.`;
    return {
      tone: "caution",
      label: `Deposited, waiting for a relayer on ${there}`,
      cause: trouble ? `${trouble} ${cause}` : cause,
    };
  }
  if (state === "submitted") {
    if (action.awaits_funds) return { tone: "caution", label: "Waiting for funds", cause: parked };
    const cause = (health && outage(chain, health, nameOf(chain))) ?? parked;
    return { tone: health || parked ? "danger" : "", label: "Sent, in no block", cause };
  }
  const [tone, label] = STATES.get(state) ?? ["", inWords(state)];
  return { tone, label, cause: null };
}

function outage(key: string, { chains, troubled }: Health, name: string): string | null {
  const chain = chains.find(({ chain }) => chain === key);
  if (!chain?.configured) return null;
  if (!chain.rpc) return `The RPC of ${name} does not answer.`;
  if (chainStatus(chain, troubled) !== "stalled") return null;
  return `${name} has shown no new block for ${age(chain.rpc.head_age_seconds)}. The chain has stopped, or its RPC has fallen behind.`;
}
