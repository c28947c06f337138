import type { OrderView } from "../../api/types";
import { exactAmount, type Rounding, shortAmount } from "../../format/amount";

export const NONE = "–";

const UNITS: [string, number][] = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
];

/** What one would pay is rounded `up`, so that it is never more than was shown. */
export function inUnit(amount: string | null, unit: string, rounding?: Rounding): string {
  return amount === null ? NONE : `${shortAmount(amount, rounding)}\u00a0${unit}`;
}

export function priced(price: OrderView["price"] | null, rounding?: Rounding): string {
  return price === null ? NONE : inUnit(price.amount, price.currency, rounding);
}

export function count(value: number | string): string {
  return exactAmount(String(value));
}

export function counted(value: number | string, noun: string): string {
  return `${count(value)} ${noun}${String(value) === "1" ? "" : "s"}`;
}

/** In its largest whole unit. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["s", 1];
  return `${Math.floor(seconds / size)}\u00a0${unit}`;
}

/** "awaiting_reveal" as "Awaiting reveal". */
export function inWords(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}

/** A view cannot ask the server what it calls its chains. */
export function chainName(key: string): string {
  return key === "bnb" ? "BNB Chain" : inWords(key);
}

/** An id can have 78 digits. */
export function itemNumber(id: string): string {
  return id.length > 12 ? `#${id.slice(0, 5)}…${id.slice(-5)}` : `#${id}`;
}
