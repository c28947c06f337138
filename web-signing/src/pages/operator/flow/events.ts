import type { AuditEvent } from "../../../api/types";

/** Where the recorded name says too little. Most are an action's states. */
const TITLES = new Map([
  ["awaiting_wallet", "Signing link issued"],
  ["released", "Given to the wallet"],
  ["submitted", "Sent to the chain"],
  ["included", "Included in a block"],
  ["bridging", "Deposited with the bridge"],
  ["refunded", "Refunded by the bridge"],
  ["order_created", "Standing order placed"],
  ["order_countersigned", "Standing order countersigned"],
  ["order_cancelled", "Standing order cancelled"],
  ["order_paused", "Standing order paused"],
  ["order_resumed", "Standing order resumed"],
  ["order_edited", "Standing order edited"],
  ["order_edit_proposed", "Edit of a standing order proposed"],
  ["order_declined", "Owner declined to countersign a standing order or its edit"],
  ["order_kept", "Standing order kept by its owner"],
  ["snipe_edit_proposed", "Edit of a snipe proposed"],
  ["snipe_declined", "Owner declined to countersign a snipe"],
  ["snipe_kept", "Snipe kept by its owner"],
  ["spender_created", "Spender created for a customer’s own wallet"],
  ["grant_made", "Grant to a spender came into force"],
  ["grant_ended", "Grant to a spender ended"],
  ["key_export_asked", "Export of an embedded wallet’s key asked for"],
  ["key_export_cancelled", "Export of an embedded wallet’s key cancelled"],
  ["key_exported", "Embedded wallet’s key exported"],
  ["x_linked", "Account on X linked"],
  ["x_unlinked", "Account on X unlinked"],
  ["dry_run", "Ended as a dry run"],
  ["asset_unlisted", "Operator’s entry taken back"],
  ["report_filed", "Scam reported"],
]);

/** Events whose title depends on one of their details, by that detail's name. */
const OUTCOMES = new Map<string, [field: string, titles: Record<string, string>]>([
  [
    "asset_listed",
    [
      "status",
      { blocked: "Asset blocked", allowed: "Asset allowed", service: "Asset labelled as a service" },
    ],
  ],
  [
    "asset_unlisted",
    [
      "status",
      { blocked: "Block taken back", allowed: "Asset no longer allowed", service: "Label taken back" },
    ],
  ],
  [
    "report_decided",
    [
      "state",
      { accepted: "Report accepted", rejected: "Report rejected", pending: "Decision on a report undone" },
    ],
  ],
]);

type Told = { title: string; details: Record<string, unknown> };

/** An event as a title, and the details that the title leaves out. */
export function tell({ event, detail }: Pick<AuditEvent, "event" | "detail">): Told {
  if (event === "flag_set") {
    const { flag, rollout, allowed, ...details } = detail;
    const listed = Array.isArray(allowed) && allowed.length > 0 ? allowed : null;
    const title = `${flag} set to ${rollout}${listed ? ", with an allow-list" : ""}`;
    return { title, details: { ...details, "allow-list": listed } };
  }
  const [field = "", titles = {}] = OUTCOMES.get(event) ?? [];
  const { [field]: outcome, ...rest } = detail;
  const outcomeTitle = titles[String(outcome)];
  if (outcomeTitle) return { title: outcomeTitle, details: rest };

  const title = TITLES.get(event) ?? inWords(event);
  const { from, to, ...others } = detail;
  return {
    title,
    details: isRecord(from) && isRecord(to) ? { ...others, ...differences(from, to) } : detail,
  };
}

/** Settings are recorded whole, before and after, which would bury the one that changed. */
function differences(from: Told["details"], to: Told["details"]): Told["details"] {
  const changed = Object.keys({ ...from, ...to }).filter(
    (name) => JSON.stringify(from[name]) !== JSON.stringify(to[name]),
  );
  return Object.fromEntries(
    changed.map((name) => [name, { from: from[name] ?? null, to: to[name] ?? null }]),
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** "daily_limit_usd" as "Daily limit USD". */
export function inWords(name: string): string {
  const words = name.replaceAll("_", " ").replace(/\b(usd|id|url)\b/g, (initials) => initials.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}
