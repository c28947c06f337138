import { formatUnits, parseUnits } from "viem";
import type { StandingOrderView } from "../../../api/types";
import { shortAmount } from "../../../format/amount";

/** A term that the owner can change, under the name that the order's tool has for it. */
export type EditField = {
  name: string;
  label: string;
  /** Empty if the order has none. */
  present: string;
  unit?: string;
  hint?: string;
  isNumber?: boolean;
  /** For a field that the tool takes in another unit. `convert` gives null for what is not `expected`. */
  conversion?: { convert: (typed: string) => string | null; expected: string };
};

/** By a field's name. */
export type Texts = Record<string, string>;

const MOST_SLIPPAGE_BPS = 1_000n;
const MOST_DAYS = 365;

const SLIPPAGE: EditField["conversion"] = {
  expected: "Give a percentage from 0 to 10, with at most two decimals.",
  convert(typed) {
    const [, number] = /^(\d+(?:\.\d{1,2})?) ?%?$/.exec(typed.replace(",", ".")) ?? [];
    const bps = number === undefined ? null : parseUnits(number, 2);
    return bps !== null && bps <= MOST_SLIPPAGE_BPS ? String(bps) : null;
  },
};

const DAYS: EditField["conversion"] = {
  expected: `Give a whole number of days from 1 to ${MOST_DAYS}.`,
  convert: (typed) =>
    /^[1-9]\d*$/.test(typed) && Number(typed) <= MOST_DAYS ? String(Number(typed) * 24) : null,
};

export function editFields(order: StandingOrderView): EditField[] {
  const { side, every, trail_percent: trail, stop_price_usd: stop, take_profit_price_usd: target } = order;
  const price = (name: string, label: string, present: string | null): EditField => ({
    name,
    label,
    present: present ?? "",
    unit: "$",
    isNumber: true,
  });
  const sum = (name: string, label: string, usd: string | undefined, tokens: string | null): EditField => ({
    name,
    label,
    present: usd === undefined ? (tokens === null ? "" : shortAmount(tokens).replaceAll(",", "")) : `$${usd}`,
    hint: `In ${order.pay?.symbol}, or in dollars with a $ before it.`,
  });
  const fields: (EditField | false)[] = [
    sum("amount", every === null ? "Amount" : "Amount each time", order.amount_usd, order.amount),
    every !== null && {
      name: "every",
      label: "Every",
      present: every,
      hint: "Such as day, 6 hours or month.",
    },
    every !== null && sum("budget", "Budget", order.budget_usd, hasBudget(order) ? order.budget : null),
    every !== null && {
      name: "times",
      label: "Times in all",
      present: `${order.times ?? ""}`,
      isNumber: true,
    },
    trail !== undefined && {
      name: "trail_percent",
      label: "Fall from its highest price, in percent",
      present: trail,
      isNumber: true,
    },
    trail === undefined && stop !== null && price("stop_price_usd", "Stop price", stop),
    target !== undefined && price("take_profit_price_usd", "Take-profit price", target),
    side !== null &&
      price("limit_price_usd", side === "buy" ? "Highest price" : "Lowest price", order.limit_price_usd),
    order.slippage_bps !== undefined &&
      order.limit_price_usd === null && {
        name: "slippage_bps",
        label: "Slippage, in percent",
        present: formatUnits(BigInt(order.slippage_bps), 2),
        isNumber: true,
        conversion: SLIPPAGE,
      },
    {
      name: "expires_in_hours",
      label: "Days until it ends",
      present: "",
      hint: "Leave this empty to keep its end.",
      isNumber: true,
      conversion: DAYS,
    },
  ];
  return fields.filter((field) => field !== false);
}

/** Of a schedule that has only a number of times, `budget` is what those add up to, and limits nothing. */
export function hasBudget({ every, times, summary }: StandingOrderView): boolean {
  return every !== null && (times === undefined || summary.includes(" in all"));
}

/** Only what differs from the present terms, so that an edit cannot undo one made elsewhere. */
export function changesOf(fields: EditField[], typed: Texts): { changes: Texts; faults: Texts } {
  const [changes, faults]: [Texts, Texts] = [{}, {}];
  for (const { name, present, conversion } of fields) {
    const text = typed[name]?.trim() ?? present;
    if (text === present) continue;
    const value = conversion ? conversion.convert(text) : text;
    // The server takes an empty field for one that was not given.
    if (text === "") faults[name] = "This can be changed, but not taken away.";
    else if (value === null) faults[name] = conversion?.expected ?? "";
    else changes[name] = value;
  }
  return { changes, faults };
}

/** The server's refusal of those changes, in the form's own words, and the field that it is about if that is plain. */
export function blame(
  fields: EditField[],
  changes: Texts,
  message: string,
): { name?: string; words: string } {
  const changed = Object.keys(changes);
  const opening = fields.find(({ name }) => message.startsWith(`${name}:`) || message.startsWith(`${name} `));
  const mentioned = changed.filter((name) => message.includes(name.split("_")[0] ?? name));
  const suspects = changed.length === 1 ? changed : mentioned;
  const words = message
    .replace(/^\w+: /, "")
    .replace(/, or use token_sell| Ask the person .*| token_price says more\./, "")
    .replace(
      /\b[a-z]+(_[a-z]+)+\b/g,
      (word) => fields.find(({ name }) => name === word)?.label.toLowerCase() ?? word,
    );
  return {
    name: opening?.name ?? (suspects.length === 1 ? suspects[0] : undefined),
    words: words.charAt(0).toUpperCase() + words.slice(1),
  };
}
