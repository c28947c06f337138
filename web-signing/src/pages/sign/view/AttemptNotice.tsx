import type { ReactNode } from "react";
import type { Signing } from "../../../api/types";
import { Notice } from "../../../ui/Notice";
import type { Attempt } from "../flow/useAttempt";

/** What came of the last click, for as long as the server knows no better. */
export function AttemptNotice({ attempt, signing }: { attempt: Attempt; signing: Signing }): ReactNode {
  const { action, quote, unanswered } = signing;
  const { status } = action;
  if (status !== "awaiting_wallet" && (!unanswered || unanswered.is_abandoned)) return null;
  switch (attempt.phase) {
    case "not_asked":
    case "not_approved":
    case "wallet_busy":
      return <Notice tone="danger">{attempt.message}</Notice>;
    case "declined":
      return (
        <Notice tone="info" alert>
          {unanswered?.was_shown_again
            ? "You declined in your wallet, but another prompt for this may still be open there."
            : "You declined in your wallet. Nothing was sent."}
        </Notice>
      );
    case "price_moved":
      // There are no new figures to check, and the obstacle says why.
      if (quote?.obstacle) return null;
      return (
        <Notice tone="info" alert>
          Nothing was sent: the figures changed before your click. Check them again.
        </Notice>
      );
    case "approved":
      return (
        status === "awaiting_wallet" && (
          <Notice tone="info" alert>
            The figures changed after you signed, so it was held back. Check them and sign again.
          </Notice>
        )
      );
    case "claimed_elsewhere":
      return (
        <Notice tone="info" alert>
          Another tab got there first, so this one sent nothing.
        </Notice>
      );
    case "possibly_sent":
      return (
        <Notice tone="caution" alert>
          Your wallet gave an error, but it may have sent the transaction. Check its activity.
        </Notice>
      );
    case "possibly_signed":
      return (
        <Notice tone="caution" alert>
          {attempt.refusal ?? "Your wallet gave an error, but it may have signed the order."}
        </Notice>
      );
    default:
      return null;
  }
}
