import type { ActionEntry, ChainHealth, FlagView, Health, Outcome } from "../../../api/types";
import { age, counted } from "./figures";
import type { Place } from "./place";
import { isOnForAnyone, reachInForce, SAFE_MODE } from "./rollout";

export type Concern = {
  tone: "danger" | "caution" | "info";
  title: string;
  advice: string;
  /** Where what it counts is listed. */
  to?: Place;
};

const PATIENCE_SECONDS = 60;
const TONES: Concern["tone"][] = ["danger", "caution", "info"];

type Watched = { health: Health; flags: FlagView[]; pendingReports: number };

/** What needs an operator's attention, the gravest first. */
export function concerns(
  { health, flags, pendingReports }: Watched,
  nameOf: (chain: string) => string,
): Concern[] {
  return [
    ...ofBacklog(health),
    ...flags.flatMap(ofFlag),
    ...health.chains.flatMap((chain) => ofChain(chainStatus(chain, health.troubled), nameOf(chain.chain))),
    ...ofReports(pendingReports),
  ].sort((left, right) => TONES.indexOf(left.tone) - TONES.indexOf(right.tone));
}

export type ChainStatus = "unset" | "down" | "stalled" | "unindexed" | "behind" | "healthy";

export function chainStatus(
  { chain, configured, rpc, index }: ChainHealth,
  troubled: Pick<ActionEntry, "chain" | "state" | "awaits_blocks">[],
): ChainStatus {
  if (!configured) return "unset";
  if (!rpc) return "down";
  // A chain may make no block because it has nothing to put in one, but not while a transaction waits.
  const waiting = troubled.filter((action) => action.chain === chain && action.state === "submitted");
  if (waiting.some((action) => action.awaits_blocks)) return "stalled";
  if (rpc.head_age_seconds > (waiting.length > 0 ? 1 : 5) * PATIENCE_SECONDS) return "stalled";
  if (!index) return "unindexed";
  // On a quiet chain the last indexed block is old, though nothing is left to read.
  return index.lag_blocks > 0 && index.lag_seconds - rpc.head_age_seconds > PATIENCE_SECONDS
    ? "behind"
    : "healthy";
}

function ofBacklog({ backlog }: Health): Concern[] {
  const { workers, stuck, unfunded, slow_bridges, unresolved, oldest_queued_seconds } = backlog;
  const listing = (outcome: Outcome): Place => ({ section: "actions", outcome });
  const found: Concern[] = [];
  if (workers === 0) {
    const advice = "Nothing is planned, signed or followed until you start one with “countersign worker”.";
    found.push({ tone: "danger", title: "No worker is running", advice });
  }
  if (stuck > 0) {
    const advice =
      "Queued for over a minute, or sent over two minutes ago and not complete. See the list below.";
    found.push({ tone: "danger", title: counted(stuck, "stuck action"), advice, to: listing("stuck") });
  }
  if (slow_bridges > 0) {
    const advice =
      "The deposit is in a block, and has waited over two minutes for a relayer. See the list below.";
    found.push({
      tone: "caution",
      title: counted(slow_bridges, "slow bridge transfer"),
      advice,
      to: listing("slow_bridge"),
    });
  }
  if (unfunded > 0) {
    const advice = "Its wallet cannot pay for it. It goes on once the customer adds funds.";
    found.push({
      tone: "info",
      title: counted(unfunded, "unfunded action"),
      advice,
      to: listing("unfunded"),
    });
  }
  if (oldest_queued_seconds > PATIENCE_SECONDS) {
    const advice = `Its oldest run has waited ${age(oldest_queued_seconds)}, for a worker or for its wallet’s turn. The list has the queued actions, and no other runs.`;
    found.push({ tone: "caution", title: "The queue is slow", advice, to: listing("queued") });
  }
  if (unresolved > 0) {
    const advice = "A wallet holds a transaction and may still send it. Only its owner can abandon it.";
    found.push({
      tone: "caution",
      title: counted(unresolved, "unresolved action"),
      advice,
      to: listing("unresolved"),
    });
  }
  return found;
}

function ofFlag(flag: FlagView): Concern[] {
  const isOn = isOnForAnyone(flag);
  if (flag.name === SAFE_MODE && isOn) {
    const tone = flag.rollout === "on" ? "danger" : "caution";
    return [{ tone, title: `Safe mode is ${reachInForce(flag)}`, advice: flag.meaning }];
  }
  if (flag.name === "DRY_RUN" && isOn) {
    return [{ tone: "info", title: `Dry run is ${reachInForce(flag)}`, advice: flag.meaning }];
  }
  if (flag.name === "ENABLE_CUSTOMER_MCP" && !isOn) {
    const advice = `${flag.name} is off for everybody. To begin, turn it on for your own wallet under Flags.`;
    return [{ tone: "caution", title: "No AI client can connect", advice }];
  }
  if (flag.name === "ENABLE_SIGNING_HANDOFFS" && flag.rollout !== "on") {
    const whose = isOn ? "For everybody else, an action" : "An action";
    const advice = `${whose} that needs a link is rejected with handoff_disabled. The switch is ${flag.name}, under Flags.`;
    return [{ tone: isOn ? "info" : "caution", title: `Signing links are ${reachInForce(flag)}`, advice }];
  }
  return [];
}

function ofReports(pending: number): Concern[] {
  if (pending === 0) return [];
  const advice = "A report blocks nothing until an admin accepts it under Screening.";
  return [
    {
      tone: "caution",
      title: `${counted(pending, "scam report")} to review`,
      advice,
      to: { section: "screening" },
    },
  ];
}

function ofChain(status: ChainStatus, name: string): Concern[] {
  switch (status) {
    case "down": {
      const advice =
        "Nothing on that chain can be read or sent. “countersign doctor” checks each of its URLs.";
      return [{ tone: "danger", title: `The RPC of ${name} does not answer`, advice }];
    }
    case "stalled": {
      const advice = "The chain has stopped, or its RPC has fallen behind.";
      return [{ tone: "caution", title: `The RPC of ${name} shows no new blocks`, advice }];
    }
    case "unindexed":
      return [{ tone: "caution", title: `${name} has no index yet`, advice: "A running worker makes it." }];
    case "behind": {
      const advice = "Until it catches up, what is read from it is out of date.";
      return [{ tone: "caution", title: `The index of ${name} is behind`, advice }];
    }
    default:
      return [];
  }
}
