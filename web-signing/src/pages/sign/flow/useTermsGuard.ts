import { useEffect, useState } from "react";
import type { Signing } from "../../../api/types";
import { usePageVisible } from "../../../lib/usePageVisible";
import { confirmedSteps } from "./progress";
import { type Shown, showNext } from "./shown";
import { boundsOf, firstTerms, type Setback } from "./terms";

const READING_TIME_MS = 2_500;

export type TermsGuard = {
  setbacks: Setback[];
  holdSign: boolean;
  /** The notice moves the buttons as it comes and goes, which could put Reject under a click meant for Sign. */
  holdReject: boolean;
};

/** Notices a quote that is worse than the first or the last, and holds clicks until it has been on screen for a moment. */
export function useTermsGuard({ action, quote, first_quotes }: Signing): TermsGuard {
  const visible = usePageVisible();
  const [shown, setShown] = useState<(Shown & { quoteId: string }) | null>(null);

  // Done while rendering: an effect would leave one frame with new numbers and a live button.
  if (action.status === "awaiting_wallet" && quote && quote.id !== shown?.quoteId) {
    const terms = { chain: action.chain, step: confirmedSteps(action), bounds: boundsOf(action) };
    setShown({ ...showNext(terms, shown, firstTerms(first_quotes)), quoteId: quote.id });
  }

  useEffect(() => {
    if (!shown?.unread || !visible) return;
    const timer = setTimeout(
      () => setShown((latest) => (latest === shown ? { ...shown, unread: null } : latest)),
      READING_TIME_MS,
    );
    return () => clearTimeout(timer);
  }, [shown, visible]);

  return {
    setbacks: shown?.setbacks ?? [],
    holdSign: shown?.unread === "setback",
    holdReject: Boolean(shown?.unread),
  };
}
