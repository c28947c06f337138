import type { HoldCode, Warning } from "../../../api/types";
import { isLive, type Mandate, proposedEdit } from "../../../mandate/mandate";
import { wordsFor } from "./orders";
import type { Section } from "./sections";

/** Why a mandate does not fire, as its owner is told, and the section in which they can see to it. */
export type Reason = { words: string; remedy?: { to: Section; label: string } };

/** The holds that somebody's setting causes. Without `words`, the server's own fit. */
const SWITCHES: Partial<Record<string, Partial<Reason>>> = {
  paused: { words: "You have paused it, and it does nothing until you resume it." },
  credential_expired: { words: "It has stopped, because the key or connection that made it has expired." },
  credential_revoked: { words: "It has stopped, because the connection that made it was revoked." },
  clients_paused: {
    words: "Your AI clients are paused, and their orders with them.",
    remedy: { to: "overview", label: "Resume them" },
  },
  safe_mode: {
    words: "Safe mode is on, so nothing runs, not even a stop-loss.",
    remedy: { to: "limits", label: "Change safe mode" },
  },
  dry_run: {
    words: "Dry run is on, so it does not run.",
    remedy: { to: "limits", label: "Change dry run" },
  },
  not_delegated: { remedy: { to: "limits", label: "Change unattended trading" } },
  no_signer: { remedy: { to: "wallets", label: "See your wallets" } },
  suspended: {},
  unattended_disabled: {},
} satisfies Partial<Record<HoldCode, Partial<Reason>>>;

const TO_GRANTS: Reason["remedy"] = { to: "limits", label: "See your grants" };

/** A link has its own place on the Overview, and the others pass by themselves. */
const NEEDS_NOBODY: HoldCode[] = ["awaiting_signature", "market_closed", "dip", "awaiting_finality"];

export function isSwitch({ code }: Warning): boolean {
  return code in SWITCHES;
}

export function hasLostCredential({ hold }: Mandate): boolean {
  return hold?.code === "credential_expired" || hold?.code === "credential_revoked";
}

export function needsOwner(mandate: Mandate): boolean {
  const { hold } = mandate;
  if (!isLive(mandate)) return false;
  if (proposedEdit(mandate) !== undefined) return true;
  return hold !== null && !NEEDS_NOBODY.includes(hold.code) && (hold.code !== "paused" || isByOther(hold));
}

/** `hold` is the mandate's own, or one of its warnings. */
export function reasonOf(mandate: Mandate, hold: Warning): Reason {
  const { firing } = wordsFor(mandate);
  const words = hold.message.replace(/\bfiring(?=s?\b)/g, firing);
  switch (hold.code) {
    case "needs_countersignature":
      return {
        words:
          mandate.status === "held"
            ? `A ${firing} is due now, and waits until you countersign or choose to be asked each time.`
            : "It will not run unattended until you countersign it.",
      };
    case "awaiting_signature":
      return { words: `A ${firing} waits for your signature.` };
    case "needs_grant":
      return { words: words.replace(/needs the owner(?= until)/, "needs you"), remedy: TO_GRANTS };
    case "no_signer":
      return /\bgrant\b/.test(words)
        ? { words: "Its wallet has no grant left. It runs again once you make one.", remedy: TO_GRANTS }
        : { words, ...SWITCHES.no_signer };
    case "unfunded":
      return { words, remedy: { to: "wallets", label: "Add funds" } };
    default:
      return isByOther(hold) ? { words } : { words, ...SWITCHES[hold.code] };
  }
}

/** A pause, safe mode and dry run each have one code, whoever turned them on. Only the message tells who. */
function isByOther({ message }: Warning): boolean {
  return /^(The operator|An AI client) /.test(message);
}
