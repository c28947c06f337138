import { carriedTo, type Setback, setbacks, type Terms } from "./terms";

/** A quote on screen, and how it compares with those before it. */
export type Shown = {
  terms: Terms;
  setbacks: Setback[];
  /** What the person has had no time to take in: worse terms, or a notice that has shrunk or gone. */
  unread: "setback" | "relief" | null;
};

/** A setback lasts while the terms are worse than the first. A fall from better terms is told until the next quote. */
export function showNext(terms: Terms, last: Shown | null, earliest: Terms | undefined): Shown {
  const first = carriedTo(terms, earliest);
  const lasting = setbacks(first.bounds, terms.bounds);
  const fresh = setbacks(carriedTo(terms, last ? lastRead(last) : undefined).bounds, terms.bounds);
  const all = [...lasting, ...fresh.filter((setback) => !isAmong(lasting, setback))];
  const told = last?.setbacks ?? [];
  const isWorse = fresh.length > 0 || all.some((setback) => !isAmong(told, setback));
  const hasShifted = all.length !== told.length || Boolean(last?.unread);
  return { terms, setbacks: all, unread: isWorse ? "setback" : hasShifted ? "relief" : null };
}

/** A requote that follows hard on a worse one must not wipe the notice before it is read. */
function lastRead({ terms, setbacks, unread }: Shown): Terms {
  if (unread !== "setback") return terms;
  const asBefore = setbacks.map((setback) => ({ ...setback, amount: setback.before }));
  return { ...terms, bounds: [...asBefore, ...terms.bounds.filter((bound) => !isAmong(setbacks, bound))] };
}

function isAmong(setbacks: Setback[], { key }: { key: string }): boolean {
  return setbacks.some((setback) => setback.key === key);
}
