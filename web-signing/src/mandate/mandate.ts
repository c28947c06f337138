import type { HoldCode, MandateKind, MandateStatus, SnipeView, StandingOrderView } from "../api/types";

/** An order, a recurring transfer, an alert or a snipe. */
export type Mandate = StandingOrderView | SnipeView;

export type StatusLook = { words: string; tone: "" | "good" | "caution" | "danger" };

const STATUSES: Record<MandateStatus, StatusLook> = {
  open: { words: "Open", tone: "good" },
  armed: { words: "Armed", tone: "good" },
  awaiting_reveal: { words: "Waiting for the reveal", tone: "" },
  firing: { words: "Under way", tone: "good" },
  paused: { words: "Paused", tone: "caution" },
  held: { words: "On hold", tone: "caution" },
  completed: { words: "Completed", tone: "good" },
  cancelled: { words: "Cancelled", tone: "" },
  expired: { words: "Expired", tone: "" },
  exhausted: { words: "Stopped: too many failures", tone: "danger" },
};
const ENDINGS: MandateStatus[] = ["completed", "cancelled", "expired", "exhausted"];
const NEEDS_OWNER: StatusLook = { words: "Needs you", tone: "caution" };

/** Any other hold is "On hold". */
const HOLDS: Partial<Record<HoldCode, StatusLook>> = {
  needs_countersignature: NEEDS_OWNER,
  needs_grant: NEEDS_OWNER,
  awaiting_signature: NEEDS_OWNER,
  market_closed: { words: "Market closed", tone: "" },
  failing: { words: "Failing", tone: "danger" },
};

export function isSnipe(mandate: Mandate): mandate is SnipeView {
  return "snipe_id" in mandate;
}

export function idOf(mandate: Mandate): string {
  return isSnipe(mandate) ? mandate.snipe_id : mandate.order_id;
}

export function kindOf(mandate: Mandate): MandateKind {
  return isSnipe(mandate) ? "snipe" : mandate.kind;
}

export function proposedEdit(mandate: Mandate): string | undefined {
  return isSnipe(mandate) ? undefined : mandate.proposed_edit;
}

export function isLive({ status }: Mandate): boolean {
  return !ENDINGS.includes(status);
}

/** The server's status can be `open` for one that would not fire, and only one that would is green. */
export function statusOf(mandate: Mandate): StatusLook {
  const { status, hold } = mandate;
  if (!isLive(mandate) || status === "paused") return STATUSES[status];
  if (hold) return HOLDS[hold.code] ?? STATUSES.held;
  if (proposedEdit(mandate) !== undefined) return NEEDS_OWNER;
  if (!mandate.fires_unattended)
    return { words: mandate.declined ? "Asks you each time" : "May need you", tone: "caution" };
  const hasJustFailed =
    !isSnipe(mandate) && ["failed", "rejected"].includes(mandate.firings[0]?.status ?? "");
  return hasJustFailed ? { words: "Last try failed", tone: "caution" } : STATUSES[status];
}
