import type { ActionView, Signing } from "../../../api/types";
import { isCrossing } from "../../../bridge/crossing";
import { hasReachedOrders } from "../../../nft/orders";
import type { IconName } from "../../../ui/Icon";
import { confirmedSteps, isWithOwners } from "../flow/progress";
import type { Attempt } from "../flow/useAttempt";

export type Headline = {
  tone: "neutral" | "good" | "caution" | "danger";
  icon: IconName;
  title: string;
  detail: string;
};

/** The live status in words: the server's account, sharpened by what only this tab knows. */
export function headlineOf(signing: Signing, attempt: Attempt, timeIsUp: boolean): Headline {
  const { action, quote, embedded, requester, unanswered, is_permitted, is_contract_wallet } = signing;
  const isOrder = Boolean(quote?.orders_expire_at);
  const bridgesFirst = Boolean(quote?.bridges_first);
  const approved = isOrder ? APPROVED_ORDER : bridgesFirst && !action.bridge ? APPROVED_BRIDGE : APPROVED;
  const expired = requester.kind === "x" ? EXPIRED_REPLY : EXPIRED;
  const moved = whatMoved(action);
  const detail = (fallback: string): string => action.message ?? fallback;

  if (unanswered?.is_abandoned) {
    if (is_contract_wallet) return ABANDONED_WITH_OWNERS;
    return unanswered.sent_as ? ABANDONED_AFTER_SENDING : ABANDONED;
  }
  const ofOwners = isWithOwners(signing) && withOwners(signing, attempt);
  if (ofOwners) return ofOwners;
  if (is_permitted && ["queued", "signing"].includes(action.status)) return UNDER_GRANT;
  if (unanswered?.sent_as) return action.status === "signing" ? SUBMITTED : SENT_LONG_AGO;
  switch (action.status) {
    case "queued":
      if (hasJustCrossed(action) && attempt.phase !== "approved") return ARRIVED;
      if (embedded) return approved;
      return confirmedSteps(action) > 0
        ? waiting("Preparing the next step", "Keep this page open. There is more to sign.")
        : waiting("Preparing", "The request is being simulated.");
    case "awaiting_wallet":
      return inThisTab(attempt) ?? (timeIsUp ? expired : ready(action, embedded, isOrder, bridgesFirst));
    case "signing": {
      if (embedded) return approved;
      const isUnsent = attempt.phase === "declined" || attempt.phase === "not_asked";
      return inThisTab(attempt) ?? (isUnsent && !unanswered?.was_shown_again ? REOPENING : ELSEWHERE);
    }
    case "submitted":
      if (isCrossing(action)) return bridgesFirst ? CROSSING_FIRST : CROSSING;
      return submitted(action);
    case "completed":
      if (hasReachedOrders(action)) return signedOrders(action);
      return action.finalized
        ? { tone: "good", icon: "check", title: "Completed and final", detail: "You can close this page." }
        : {
            tone: "good",
            icon: "check",
            title: "Completed",
            detail: "It is in a block. You can close this page while the network settles it.",
          };
    case "dry_run":
      return {
        tone: "neutral",
        icon: "info",
        title: "Dry run",
        detail: detail("This was only simulated. Nothing was signed."),
      };
    case "rejected":
      return { tone: "danger", icon: "shield", title: "Blocked by policy", detail: detail(moved) };
    case "failed":
      if (action.bridge?.status === "refund_due") return { ...REFUND_DUE, detail: detail(REFUND_DUE.detail) };
      if (action.bridge?.status === "refunded") return { ...REFUNDED, detail: detail(REFUNDED.detail) };
      return {
        tone: "danger",
        icon: "cross",
        title: "Failed",
        detail: detail("The action did not go through."),
      };
    case "cancelled": {
      const why = action.error === "declined" ? "You rejected this request." : detail("It was called off.");
      return { tone: "neutral", icon: "cross", title: "Cancelled", detail: `${why} ${moved}` };
    }
    // The server words these two for the AI client.
    case "expired":
      if (hasReachedOrders(action)) return LAPSED_ORDER;
      return { ...expired, detail: `${moved} ${expired.detail}` };
    case "unresolved":
      if (attempt.phase === "prompting") return PROMPTING;
      if (attempt.phase === "signed") return SIGNED;
      if (hasReachedOrders(action)) return UNRESOLVED_ORDER;
      return {
        tone: "caution",
        icon: "alert",
        title: "Outcome unknown",
        detail: embedded
          ? "It was signed and may still reach a block. Do not ask for it again."
          : "Your wallet was given this transaction, and the network has not seen it. If your wallet shows it, answer it there.",
      };
  }
}

const EXPIRED: Headline = {
  tone: "neutral",
  icon: "clock",
  title: "Link expired",
  detail: "Ask your AI client for a new link.",
};
const EXPIRED_REPLY: Headline = { ...EXPIRED, detail: "Reply on X again for a new link." };
const PROMPTING = waiting("Confirm in your wallet", "Keep this page open until you have answered.");
const ABANDONED: Headline = {
  tone: "neutral",
  icon: "cross",
  title: "You stopped waiting",
  detail: "Your wallet is free for other requests. To try this again, make a new request.",
};
const ABANDONED_AFTER_SENDING: Headline = {
  ...ABANDONED,
  detail: "Your wallet did send this. Cancel it there before you ask for the same again.",
};
const ABANDONED_WITH_OWNERS: Headline = {
  ...ABANDONED,
  detail: "Your wallet’s owners can still sign this. Reject it there before you ask for the same again.",
};
const UNDER_GRANT = waiting(
  "Going ahead under your grant",
  "You are asked to sign here only if your grants or your limits do not cover it.",
);
const SENT_LONG_AGO: Headline = {
  tone: "caution",
  icon: "alert",
  title: "Sent, but in no block",
  detail: "It may still go through, so do not ask for it again.",
};
const SUBMITTED = waiting("Submitted", "Waiting for the network to confirm it.");
const APPROVED = waiting(
  "Approved",
  "Your embedded wallet is sending it. You are asked again only if the figures change.",
);
const APPROVED_ORDER = waiting(
  "Approved",
  "Your embedded wallet is placing the order. You are asked again only if the figures change.",
);
const APPROVED_BRIDGE = waiting(
  "Approved",
  "Your embedded wallet is sending the funds across. Keep this page open: the purchase needs one more signature.",
);
const CROSSING = waiting(
  "Crossing",
  "The bridge has your funds. You can close this page: they arrive without you.",
);
const CROSSING_FIRST = waiting(
  "Crossing",
  "The bridge has your funds. Keep this page open: once they arrive, you sign for the purchase.",
);
const ARRIVED = waiting("Preparing the purchase", "Your funds have arrived. Keep this page open.");
const REFUND_DUE: Headline = {
  tone: "caution",
  icon: "clock",
  title: "Not delivered: refund due",
  detail: "The bridge will return the funds to your wallet.",
};
const REFUNDED: Headline = {
  tone: "neutral",
  icon: "info",
  title: "Not delivered: refunded",
  detail: "The bridge has returned the funds to your wallet.",
};
const SIGNED = waiting(
  "Delivering your signature",
  "This browser keeps it until Countersign has it. If you leave, open this link here again.",
);
const UNRESOLVED_ORDER: Headline = {
  tone: "caution",
  icon: "alert",
  title: "Outcome unknown",
  detail:
    "Your wallet was given this order and may have signed it. If your wallet shows it, answer it there.",
};
const LAPSED_ORDER: Headline = {
  ...EXPIRED,
  title: "Order ended",
  detail: "No signature came back, and nobody can take the order any more. It is safe to ask again.",
};
const REOPENING = waiting("Not sent from this tab", "Waiting for the link to reopen.");
const ELSEWHERE: Headline = {
  tone: "caution",
  icon: "wallet",
  title: "Already with your wallet",
  detail:
    "It was opened in another tab, or before this page loaded. If your wallet shows it, answer it there, and this page will follow.",
};

/** Null where this tab knows of something more pressing than the wait. */
function withOwners({ quote, unanswered }: Signing, { phase }: Attempt): Headline | null {
  if (phase === "prompting") {
    return {
      ...PROMPTING,
      detail: "Its other owners may take hours to sign. You can close this page once you have answered.",
    };
  }
  if (!unanswered?.sent_as && phase !== "idle" && phase !== "sent") return null;
  const afterwards = quote?.steps.length
    ? "You can close this page. Open it again for the next step, or ask again if the link has expired by then."
    : "You can close this page: your history will show how it ends. Do not ask for it again meanwhile.";
  return {
    tone: "neutral",
    icon: "clock",
    title: "Waiting for your wallet’s owners",
    detail: `They may take hours to sign. ${afterwards}`,
  };
}

/** An embedded wallet sends an approval and the step that uses it together. */
function submitted({ transactions }: ActionView): Headline {
  const pending = transactions.filter(({ status }) => status === "pending").length;
  return pending > 1
    ? { ...SUBMITTED, detail: `Waiting for the network to confirm ${pending} transactions.` }
    : SUBMITTED;
}

function signedOrders({ orders = [] }: ActionView): Headline {
  return {
    tone: "good",
    icon: "check",
    title: orders.length > 1 ? "Orders signed" : "Order signed",
    detail: orders.some(({ status }) => status === "open" || status === "unbacked")
      ? "You can close this page. Open orders are under NFTs in your account, where you can cancel them."
      : "You can close this page.",
  };
}

/** The funds for a purchase have arrived, and nothing has been sent on their new chain. */
function hasJustCrossed({ bridge, transactions }: ActionView): boolean {
  return bridge?.status === "filled" && transactions.every(({ chain }) => chain === bridge.from_chain);
}

function whatMoved({ transactions, approvals, bridge, parts = [] }: ActionView): string {
  const done = parts.filter(({ status }) => status === "completed" || status === "unexpected").length;
  if (done > 0) return `Of its ${parts.length} parts, ${done} went through. Do not ask for those again.`;
  if (bridge?.status === "filled") return "Your funds had already crossed, and were not sent back.";
  if (transactions.length === 0) return "Nothing was sent.";
  return approvals.length > 0
    ? "The approval that you signed was not undone."
    : "The steps below show how far it got.";
}

function inThisTab({ phase }: Attempt): Headline | null {
  switch (phase) {
    case "switching":
      return waiting("Checking your wallet", "If it asks to switch network, accept there.");
    case "claiming":
      return waiting("Checking once more", "Simulating again before your wallet opens.");
    case "prompting":
      return PROMPTING;
    case "approving":
      return waiting("Checking your signature", "Keep this page open for a moment.");
    case "sent":
      return SUBMITTED;
    case "possibly_sent":
      return {
        tone: "caution",
        icon: "spinner",
        title: "Possibly sent",
        detail: "Watching the network for it.",
      };
    case "signed":
      return SIGNED;
    case "possibly_signed":
      return {
        tone: "caution",
        icon: "alert",
        title: "Possibly signed",
        detail: "Countersign has no signature for the order, so it is not in the book.",
      };
    default:
      return null;
  }
}

function ready(action: ActionView, embedded: boolean, isOrder: boolean, bridgesFirst: boolean): Headline {
  if (hasJustCrossed(action)) {
    return {
      tone: "neutral",
      icon: "pen",
      title: "Ready for the purchase",
      detail: "Your funds have arrived. Check the figures, then sign.",
    };
  }
  if (bridgesFirst && confirmedSteps(action) === 0) {
    return {
      tone: "neutral",
      icon: "pen",
      title: "Ready for your review",
      detail:
        "You sign to bridge the funds first, and again here for the purchase. Nothing moves until you sign.",
    };
  }
  return confirmedSteps(action) > 0
    ? {
        tone: "neutral",
        icon: "pen",
        title: "Ready for the next step",
        detail: "Check the figures again, then sign.",
      }
    : {
        tone: "neutral",
        icon: "pen",
        title: "Ready for your review",
        detail: embedded
          ? `Sign once, and your embedded wallet ${isOrder ? "places the order" : "sends it"}. Nothing moves until then.`
          : isOrder
            ? "No order exists until you sign."
            : "Nothing moves until you sign.",
      };
}

function waiting(title: string, detail: string): Headline {
  return { tone: "neutral", icon: "spinner", title, detail };
}
