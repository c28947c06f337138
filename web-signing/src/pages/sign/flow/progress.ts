import type { ActionView, Signing, TransactionView } from "../../../api/types";

export type Step = { number: number; label: string; transaction: TransactionView | null };

/** The steps already with the wallet or on chain, then those still to sign, on both sides of a bridge. */
export function stepsOf({ action, quote }: Signing): Step[] {
  const begun = action.transactions.map((transaction) => ({ label: transaction.label, transaction }));
  const planned =
    quote && !hasEnded(action) ? [...quote.steps, ...(quote.particulars.sequel?.steps ?? [])] : [];
  const ahead = planned.map((label) => ({ label, transaction: null }));
  return [...begun, ...ahead].map((step, position) => ({ ...step, number: position + 1 }));
}

export function confirmedSteps(action: ActionView): number {
  return action.transactions.filter(({ status }) => status === "confirmed").length;
}

/** A contract wallet has the transaction, and its owners may still be signing it. Hours of silence are no fault. */
export function isWithOwners({ is_contract_wallet, embedded, unanswered }: Signing): boolean {
  return is_contract_wallet && !embedded && unanswered !== null && !unanswered.is_abandoned;
}

/** Nothing more will be signed. `terminal` cannot tell: it is also true while a wallet is awaited. */
export function hasEnded({ status }: ActionView): boolean {
  return ["completed", "dry_run", "rejected", "failed", "cancelled", "expired"].includes(status);
}

/** Nothing more can change. Until finality, a reorg can undo a success or a revert, and a bridge may yet refund. */
export function isSettled(action: ActionView): boolean {
  if (action.bridge?.status === "refund_due") return false;
  const decidedOnChain =
    action.status === "completed" || action.transactions.some(({ status }) => status !== "confirmed");
  return hasEnded(action) && (action.finalized || !decidedOnChain);
}
