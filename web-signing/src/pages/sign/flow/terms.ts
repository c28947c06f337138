import type { ActionView, Effect, FirstQuote } from "../../../api/types";
import { isNotablyLess, shortAmount } from "../../../format/amount";
import { countOf, isItem, lotsOf } from "../../../nft/items";

/** One limit that a click approves. Items are counted, since a mint's numbers change with every quote. */
export type Bound = {
  key: string;
  kind: "receive" | "spend" | "approve";
  symbol: string;
  amount: string;
  ofItems?: boolean;
};

/** The bounds of a quote, with its chain and the number of steps that were done before it. */
export type Terms = { chain: string; step: number; bounds: Bound[] };

/** A bound that got worse, from zero when it is new. */
export type Setback = Bound & { before: string };

/** Identifies an effect from one quote to the next. */
export function effectKey({ direction, chain, token, recipient }: Effect): string {
  return [direction, chain, token, recipient].join();
}

export function boundsOf({ effects, approvals }: Pick<ActionView, "effects" | "approvals">): Bound[] {
  const moved = lotsOf(effects).map((lot): Bound => {
    const [effect] = lot;
    return {
      key: effectKey(effect),
      kind: effect.direction === "in" ? "receive" : "spend",
      symbol: effect.symbol,
      amount: isItem(effect) ? countOf(lot) : (effect.limit ?? effect.amount),
      ofItems: isItem(effect),
    };
  });
  const allowed = approvals
    .filter(({ basis }) => basis === "simulated")
    .map(
      ({ chain, token, spender, symbol, amount }): Bound => ({
        key: [chain, token, spender].join(),
        kind: "approve",
        symbol,
        amount,
      }),
    );
  return [...moved, ...allowed];
}

export function setbacks(before: Bound[], after: Bound[]): Setback[] {
  const vanished = before
    .filter(({ kind, key }) => kind === "receive" && !after.some((bound) => bound.key === key))
    .map((bound) => ({ ...bound, amount: "0" }));
  return [...after, ...vanished]
    .map((bound) => ({ ...bound, before: before.find(({ key }) => key === bound.key)?.amount ?? "0" }))
    .filter(({ kind, amount, before }) =>
      kind === "receive" ? isNotablyLess(amount, before) : isNotablyLess(before, amount),
    );
}

/** A step can turn what is paid into what the next one spends, as wrapping does for an offer. That is no setback. */
export function afterStep(before: Bound[], after: Bound[]): Bound[] {
  const isSpend = ({ kind }: Bound): boolean => kind === "spend";
  const wasTurned = before.filter(isSpend).some(({ key }) => !after.some((bound) => bound.key === key));
  return wasTurned ? [...before.filter((bound) => !isSpend(bound)), ...after.filter(isSpend)] : before;
}

/** What of the earlier terms a later quote can be set against. A deposit says nothing of the purchase after a bridge. */
export function carriedTo(later: Terms, earlier: Terms | undefined): Terms {
  if (earlier?.chain !== later.chain) return later;
  return later.step > earlier.step ? { ...later, bounds: afterStep(earlier.bounds, later.bounds) } : earlier;
}

/** The first quote, as far as it bears on the latest step. */
export function firstTerms(quotes: FirstQuote[]): Terms | undefined {
  return quotes.reduce<Terms | undefined>(
    (earlier, quote) => carriedTo({ chain: quote.chain, step: quote.step, bounds: boundsOf(quote) }, earlier),
    undefined,
  );
}

export function setbackFigures({ kind, before, amount }: Setback): { was: string; now: string } {
  const rounding = kind === "receive" ? "down" : "up";
  return { was: shortAmount(before, rounding), now: shortAmount(amount, rounding) };
}
