import type { ActionsQuery, Outcome, OutcomesRange } from "../../../api/types";
import { oneOf, type Place } from "./place";

export const RANGES: Record<OutcomesRange, string> = {
  hour: "Last hour",
  day: "Last day",
  month: "Last month",
};
export const PERIODS: Record<OutcomesRange, string> = {
  hour: "five minutes",
  day: "hour",
  month: "day (UTC)",
};

export const OUTCOMES: Record<Outcome, string> = {
  completed: "Completed, or would run",
  unattended: "Completed unattended",
  by_link: "Completed by link",
  rejected: "Rejected",
  failed: "Failed",
  dropped: "Cancelled or expired",
  open: "Still open",
  queued: "Queued",
  stuck: "Stuck",
  unfunded: "Waiting for funds",
  slow_bridge: "Waiting for a relayer",
  unresolved: "Unresolved",
};

export const MODES = { live: "Live only", dry_run: "Dry runs only" };

/** The list of actions that a place asks for. A choice that the address misspells is no choice. */
export function queryAt({ find, show, outcome, error, mode, period, after }: Required<Place>): ActionsQuery {
  const range = oneOf({ ...RANGES, "": "" }, show, "") || undefined;
  const kind = oneOf({ ...MODES, "": "" }, mode, "");
  return {
    find: find || undefined,
    outcome: oneOf({ ...OUTCOMES, "": "" }, outcome, "") || undefined,
    error: error || undefined,
    dry_run: kind ? kind === "dry_run" : undefined,
    range,
    period: range && !Number.isNaN(Date.parse(period)) ? new Date(period).toISOString() : undefined,
    cursor: after.at(-1),
  };
}
