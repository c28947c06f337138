import { formatUnits, parseUnits } from "viem";
import type { TraceEdge } from "../api/types";
import { microdollars, shortAmount } from "../format/amount";

export type Funds = Pick<
  TraceEdge,
  "symbol" | "token" | "token_id" | "collection" | "verified" | "amount" | "usd_value"
>;
export type Total = Pick<Funds, "symbol" | "verified" | "amount">;

const MAGNITUDES = ["M", "B", "T"];

/** An NFT goes by its collection, where the trace has that. */
export function identityOf({ symbol, verified, collection }: Funds): Pick<Funds, "symbol" | "verified"> {
  return collection ? { symbol: collection.name, verified: collection.verified } : { symbol, verified };
}

/** One for each contract, since anybody can take a symbol. Verified ones come first, the most valuable leading. */
export function totals(all: Funds[]): Total[] {
  const byToken = new Map<string | null, Total>();
  for (const funds of byValue(all)) {
    const amount = sum(byToken.get(funds.token)?.amount ?? "0", funds.amount);
    byToken.set(funds.token, { ...identityOf(funds), amount });
  }
  return [...byToken.values()];
}

export function byValue<Item extends Funds>(all: Item[]): Item[] {
  const worth = ({ usd_value, verified }: Funds): bigint => (verified ? microdollars(usd_value ?? "0") : -1n);
  return all.toSorted((one, other) => Math.sign(Number(worth(other) - worth(one))));
}

/** Short enough for an arrow, where an amount that was clipped would read as a smaller one. */
export function briefAmount(amount: string): string {
  const [whole = "0", fraction = ""] = amount.split(".");
  if (whole === "0" && /^0{6}\d*[1-9]/.test(fraction)) return "<0.000001";
  if (whole.length <= 6) return shortAmount(`${whole}.${fraction.slice(0, 6)}`);
  const magnitude = MAGNITUDES[Math.floor((whole.length - 7) / 3)];
  const digits = magnitude ? ((whole.length - 1) % 3) + 1 : 1;
  const leading = shortAmount(`${whole.slice(0, digits)}.${whole.slice(digits, digits + 2)}`);
  return leading + (magnitude ?? `e${whole.length - 1}`);
}

function sum(one: string, other: string): string {
  const decimals = Math.max(...[one, other].map((amount) => amount.split(".")[1]?.length ?? 0));
  return formatUnits(parseUnits(one, decimals) + parseUnits(other, decimals), decimals);
}
