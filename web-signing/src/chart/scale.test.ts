import { expect, test } from "vitest";
import { scaleOf } from "./scale";

const at = (time) => `2026-03-08T${time}:00Z`;
const candle = (time, low, high = low) => ({ start: at(time), low, high });
const FRAME = {
  interval: "15m",
  window: "1h",
  servedAt: Date.parse(at("12:05")),
  hasOlder: false,
  hasNewer: false,
};

test("a candle stands where its time is, so an interval with no sale stays empty", () => {
  const { x, slot } = scaleOf([candle("11:15", "1"), candle("12:00", "1")], FRAME);

  expect([slot, x(at("11:15")), x(at("12:00"))]).toEqual([20, 30, 90]);
});

test("a page does not show the time of other pages as empty", () => {
  const { from, until } = scaleOf([candle("11:30", "1")], { ...FRAME, hasOlder: true, hasNewer: true });

  expect([from, until]).toEqual([Date.parse(at("11:30")), Date.parse(at("11:45"))]);
});

test("the highest and lowest prices are exact, and at the top and the bottom", () => {
  const candles = [candle("11:15", "9", "10"), candle("11:30", "9.5", "10.000000000000000001")];
  const { low, high, y } = scaleOf(candles, FRAME);

  expect([low, high]).toEqual(["9", "10.000000000000000001"]);
  expect([y(high), y("9.5"), y(low)]).toEqual([8, 50, 92]);
});

test("a single price is in the middle", () => {
  expect(scaleOf([candle("11:15", "0.01")], FRAME).y("0.01")).toBe(50);
});
