import type { CandleView } from "../../api/types";
import { isLess, shortAmount } from "../../format/amount";
import { dateAndTime } from "../../format/time";
import { empty, hint, section } from "../parts/blocks";
import { el, svg } from "../parts/dom";
import { counted, inUnit } from "../parts/words";
import { type Frame, type Scale, scaleOf } from "./scale";

const percent = (value: number): string => `${value.toFixed(3)}%`;

/** Drawn in percentages with no view box, so it fits any width and its lines stay crisp. */
export function chart(candles: CandleView[], frame: Frame, unit: string): HTMLElement {
  const last = candles.at(-1);
  if (!last) return section("Sale prices", empty(`No sales in the last ${frame.window}.`));

  const scale = scaleOf(candles, frame);
  const levels = [...new Set([scale.high, scale.low])];
  const sales = counted(
    candles.reduce((sum, { sales }) => sum + sales, 0),
    "sale",
  );
  const caption = `${sales} in ${frame.interval} candles · last ${inUnit(last.close_eth, unit)}`;
  const plot = svg(
    "svg",
    {
      class: "plot",
      role: "img",
      "aria-label": `${caption}, lowest ${inUnit(scale.low, unit)}, highest ${inUnit(scale.high, unit)}`,
    },
    levels.map((price) => {
      const y = percent(scale.y(price));
      return svg("line", { class: "level", x1: "0", x2: "100%", y1: y, y2: y });
    }),
    candles.map((view) => candle(view, scale, unit)),
  );
  const prices = el(
    "div.prices.hint",
    levels.map((price) => el("span", shortAmount(price))),
  );
  const times = [scale.from, scale.until].map((time) =>
    el("span", dateAndTime(new Date(time).toISOString())),
  );
  return section("Sale prices", hint(caption), el("div.chart", plot, prices, el("div.times", times)));
}

function candle(view: CandleView, { x, y, slot }: Scale, unit: string): SVGElement {
  const { start, open_eth, high_eth, low_eth, close_eth, sales } = view;
  const [middle, width] = [x(start), Math.min(Math.max(slot * 0.64, 0.4), 4)];
  // A candle that opens and closes at one price still needs a body.
  const height = Math.max(Math.abs(y(open_eth) - y(close_eth)), 1.5);
  const details = [
    `${dateAndTime(start)}: ${counted(sales, "sale")}`,
    `Open ${inUnit(open_eth, unit)}, close ${inUnit(close_eth, unit)}`,
    `Low ${inUnit(low_eth, unit)}, high ${inUnit(high_eth, unit)}`,
  ];
  return svg(
    "g",
    { class: isLess(close_eth, open_eth) ? "candle danger" : "candle good" },
    svg("title", {}, details.join("\n")),
    svg("line", {
      x1: percent(middle),
      x2: percent(middle),
      y1: percent(y(high_eth)),
      y2: percent(y(low_eth)),
    }),
    svg("rect", {
      x: percent(middle - width / 2),
      y: percent((y(open_eth) + y(close_eth) - height) / 2),
      width: percent(width),
      height: percent(height),
      rx: "1.5",
    }),
  );
}
