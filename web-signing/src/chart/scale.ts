import { isLess } from "../format/amount";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const MARGIN = 8;

export type Candle = { start: string; open: string; high: string; low: string; close: string };

export type Frame = {
  interval: string;
  window: string;
  servedAt: number;
  /** Other pages hold candles on that side, which an empty stretch would deny. */
  hasOlder: boolean;
  hasNewer: boolean;
};

/** Positions are percentages of the plot, from its left and its top. */
export type Scale = {
  from: number;
  until: number;
  low: string;
  high: string;
  /** The width of one interval. */
  slot: number;
  /** The middle of the candle that starts then. */
  x(start: string): number;
  y(price: string): number;
};

/** `candles` is not empty, and has the oldest first. */
export function scaleOf(candles: Candle[], frame: Frame): Scale {
  const step = milliseconds(frame.interval);
  const starts = candles.map(({ start }) => Date.parse(start));
  const whole = (time: number): number => Math.floor(time / step) * step;
  const from = Math.min(
    ...starts,
    frame.hasOlder ? Infinity : whole(frame.servedAt - milliseconds(frame.window)),
  );
  const until = Math.max(...starts, frame.hasNewer ? 0 : whole(frame.servedAt)) + step;
  const low = candles.map((candle) => candle.low).reduce((a, b) => (isLess(a, b) ? a : b));
  const high = candles.map((candle) => candle.high).reduce((a, b) => (isLess(a, b) ? b : a));
  const range = Number(high) - Number(low);
  return {
    from,
    until,
    low,
    high,
    slot: (step * 100) / (until - from),
    x: (start) => ((Date.parse(start) + step / 2 - from) * 100) / (until - from),
    y: (price) => (range > 0 ? MARGIN + ((Number(high) - Number(price)) / range) * (100 - 2 * MARGIN) : 50),
  };
}

/** Of a length such as "15m". */
function milliseconds(length: string): number {
  return Number.parseInt(length, 10) * (UNIT_MS[length.slice(-1)] ?? 0);
}
