import type { ActionView, OrderState, OrderView, TransactionStatus, TransactionView } from "../api/types";

export const ORDER_STATES: Record<OrderState, { words: string; tone: string }> = {
  unsigned: { words: "Possibly signed", tone: "caution" },
  open: { words: "Open", tone: "good" },
  unbacked: { words: "Unbacked", tone: "caution" },
  delisted: { words: "Delisted", tone: "caution" },
  filled: { words: "Filled", tone: "good" },
  cancelled: { words: "Cancelled", tone: "" },
  expired: { words: "Expired", tone: "" },
};

const ORDER_STEP_WORDS: Partial<Record<TransactionStatus, string>> = {
  unresolved: "No signature came back",
  expired: "Ended without being filled",
};

/** Whether the latest step is orders to sign. A cancellation has `orders` too, but no effects and no deadline. */
export function hasReachedOrders({ orders, effects, transactions }: ActionView): boolean {
  const status = transactions.at(-1)?.status;
  return orders !== undefined && (effects.length > 0 || status === "signed" || status === "expired");
}

/** For a step of orders, where a transaction's wording would not fit. */
export function orderStepWords(action: ActionView, step: TransactionView): string | undefined {
  return hasReachedOrders(action) && step === action.transactions.at(-1)
    ? ORDER_STEP_WORDS[step.status]
    : undefined;
}

/** "Order open", or "Orders: 2 open, 1 filled". */
export function tallyOf(orders: OrderView[]): string {
  const states = orders.map(({ status }) => ORDER_STATES[status].words.toLowerCase());
  if (states.length === 1) return `Order ${states[0]}`;
  const counts = [...new Set(states)].map(
    (state) => `${states.filter((one) => one === state).length} ${state}`,
  );
  return `Orders: ${counts.join(", ")}`;
}
