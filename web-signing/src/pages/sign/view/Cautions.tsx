import type { ReactNode } from "react";
import type { ActionView, Warning } from "../../../api/types";
import { Notice } from "../../../ui/Notice";
import { hasEnded } from "../flow/progress";
import { Lookalike } from "./Lookalike";

/** These tell of what happened. Other warnings are advice on whether to sign, and end with the action. */
const LASTING_WARNINGS = [
  "sent_twice",
  "approval_left",
  "filled_first",
  "not_on_opensea",
  "earlier_listing",
  "funds_bridged",
];
const GRAVE_WARNINGS = ["sent_twice", "unlimited_approval", "imitates_verified_token"];

/** Where on the account page the person can act on a warning. */
const REMEDIES: Record<string, { path: string; words: string }> = {
  approval_left: { path: "/account/wallets", words: "Revoke it under Wallets" },
  earlier_listing: { path: "/account/nfts", words: "Cancel it under NFTs" },
  revives_order: { path: "/account/nfts", words: "See your orders under NFTs" },
  similar_recent_action: { path: "/account/history", words: "See the earlier one in History" },
  funds_bridged: { path: "/account/wallets", words: "See them under Wallets" },
  needs_permission: { path: "/account/limits", words: "See what is allowed under Limits" },
  not_granted: { path: "/account/limits", words: "See your grants under Limits" },
  key_exported: { path: "/account/limits", words: "See the other ways to trade unattended under Limits" },
};

/** Why the action needs a signature, and what to know before or after giving it. */
export function Cautions({ action }: { action: ActionView }): ReactNode {
  const all = withStrangersAsOne(action.warnings).filter(
    // The status says that the person has stopped waiting.
    ({ code }) => code !== "abandoned" && (!hasEnded(action) || LASTING_WARNINGS.includes(code)),
  );
  const grave = all.filter(({ code }) => GRAVE_WARNINGS.includes(code));
  const unsaid = withStrangersAsOne(action.reasons).filter(
    (reason) =>
      action.status === "awaiting_wallet" && reason.code !== "external_wallet" && !isAmong(grave, reason),
  );
  const warnings = all.filter((warning) => !isAmong(unsaid, warning));
  const reasons = unsaid.filter((reason) => !isLookalike(reason));
  return (
    <>
      {[...warnings, ...unsaid].filter(isLookalike).map(({ message }) => (
        <Lookalike key={message} message={message} />
      ))}
      {reasons.length > 0 && (
        <Notice tone={reasons.some((reason) => isAmong(all, reason)) ? "caution" : "info"}>
          <strong>Why this needs your signature</strong>
          {reasons.map(({ code, message }) => (
            <p key={code + message}>
              {message}
              <Remedy code={code} />
            </p>
          ))}
        </Notice>
      )}
      {warnings
        .filter((warning) => !isLookalike(warning))
        .map(({ code, message }) => (
          <Notice key={code + message} tone={GRAVE_WARNINGS.includes(code) ? "danger" : "caution"}>
            {message}
            <Remedy code={code} />
          </Notice>
        ))}
    </>
  );
}

/** A notice for each of a batch's recipients would bury the others. */
function withStrangersAsOne(warnings: Warning[]): Warning[] {
  const others = warnings.filter(({ code }) => code !== "untrusted_recipient");
  const count = warnings.length - others.length;
  const message = `${count} of the recipients are not trusted. Check every character: a transfer cannot be undone.`;
  return count > 3 ? [{ code: "untrusted_recipient", message }, ...others] : warnings;
}

function Remedy({ code }: { code: string }): ReactNode {
  const remedy = REMEDIES[code];
  return (
    remedy && (
      <>
        {" "}
        <a href={remedy.path}>{remedy.words}</a>.
      </>
    )
  );
}

function isAmong(warnings: Warning[], { message }: Warning): boolean {
  return warnings.some((warning) => warning.message === message);
}

function isLookalike({ code }: Warning): boolean {
  return code === "lookalike_recipient";
}
