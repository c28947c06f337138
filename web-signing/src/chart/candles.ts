import { isLess } from "../format/amount";
import { dateAndTime } from "../format/time";
import { el, svg } from "../views/parts/dom";
import { type Candle, type Frame, type Scale, scaleOf } from "./scale";
import "./chart.css";

/** `trades` says how many there were, such as "3 sales". */
export type Drawn = Candle & { trades: string };

export type Words = {
  caption: string;
  /** A price with its unit, and as it stands on the axis. */
  price(amount: string): string;
  level(amount: string): string;
};

const percent = (value: number): string => `${value.toFixed(3)}%`;

/** Drawn in percentages with no view box, so it fits any width and its lines stay crisp. `candles` is not empty. */
export function candleChart(candles: Drawn[], frame: Frame, words: Words): HTMLElement {
  const scale = scaleOf(candles, frame);
  const levels = [...new Set([scale.high, scale.low])];
  const plot = svg(
    "svg",
    {
      class: "plot",
      role: "img",
      "aria-label": `${words.caption}, lowest ${words.price(scale.low)}, highest ${words.price(scale.high)}`,
    },
    levels.map((price) => {
      const y = percent(scale.y(price));
      return svg("line", { class: "level", x1: "0", x2: "100%", y1: y, y2: y });
    }),
    candles.map((drawn) => candle(drawn, scale, words)),
  );
  const prices = el(
    "div.prices.hint",
    levels.map((price) => el("span", words.level(price))),
  );
  const times = [scale.from, scale.until].map((time) =>
    el("span", dateAndTime(new Date(time).toISOString())),
  );
  return el("div.chart", plot, prices, el("div.times", times));
}

function candle(
  { start, open, high, low, close, trades }: Drawn,
  { x, y, slot }: Scale,
  { price }: Words,
): SVGElement {
  const [middle, width] = [x(start), Math.min(Math.max(slot * 0.64, 0.4), 4)];
  // A candle that opens and closes at one price still needs a body.
  const height = Math.max(Math.abs(y(open) - y(close)), 1.5);
  const details = [
    `${dateAndTime(start)}: ${trades}`,
    `Open ${price(open)}, close ${price(close)}`,
    `Low ${price(low)}, high ${price(high)}`,
  ];
  return svg(
    "g",
    { class: isLess(close, open) ? "candle danger" : "candle good" },
    svg("title", {}, details.join("\n")),
    svg("line", { x1: percent(middle), x2: percent(middle), y1: percent(y(high)), y2: percent(y(low)) }),
    svg("rect", {
      x: percent(middle - width / 2),
      y: percent((y(open) + y(close) - height) / 2),
      width: percent(width),
      height: percent(height),
      rx: "1.5",
    }),
  );
}
