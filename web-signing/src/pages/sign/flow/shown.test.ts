import { expect, test } from "vitest";
import { type Shown, showNext } from "./shown";
import type { Terms } from "./terms";

function minimum(amount: string, chain = "robinhood"): Terms {
  return { chain, step: 0, bounds: [{ key: "MEME", kind: "receive", symbol: "MEME", amount }] };
}

/** The last of these minimums, each shown after the one before it was read. */
function after(first: string, ...later: string[]): Shown {
  let shown = showNext(minimum(first), null, undefined);
  for (const amount of later) shown = showNext(minimum(amount), { ...shown, unread: null }, minimum(first));
  return shown;
}

test("a setback stays, holding nothing, until the terms are as good as the first", () => {
  expect(after("100", "50")).toMatchObject({ setbacks: [{ before: "100" }], unread: "setback" });
  expect(after("100", "50", "49.999")).toMatchObject({ setbacks: [{ before: "100" }], unread: null });
  expect(after("100", "50", "40")).toMatchObject({ setbacks: [{ before: "100" }], unread: "setback" });
  expect(after("100", "50", "100")).toMatchObject({ setbacks: [], unread: "relief" });
});

test("ticks that add up are a setback", () => {
  expect(after("100", "99.992", "99.984")).toMatchObject({
    setbacks: [{ before: "100" }],
    unread: "setback",
  });
});

test("a fall from better terms than the first is told until it is read", () => {
  const fallen = after("100", "150", "110");
  expect(fallen).toMatchObject({ setbacks: [{ before: "150" }], unread: "setback" });
  expect(showNext(minimum("110"), fallen, minimum("100"))).toEqual(fallen);
  expect(after("100", "150", "110", "110").setbacks).toEqual([]);
});

test("the purchase after a bridge starts afresh", () => {
  const deposit = after("100", "50");
  const purchase = minimum("1", "bnb");
  expect(showNext(purchase, deposit, minimum("100")).setbacks).toEqual([]);
});
