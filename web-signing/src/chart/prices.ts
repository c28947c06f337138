import type { PriceHistory } from "../api/types";
import { shortAmount } from "../format/amount";
import { el } from "../views/parts/dom";
import { counted } from "../views/parts/words";
import { candleChart } from "./candles";

const price = (usd: string): string => `$${shortAmount(usd).replace(/\.\d$/, "$&0")}`;

/** A token's candles under their caption. `hasNewer` is for a page of them that is not the first. */
export function priceChart(history: PriceHistory, hasNewer = false): HTMLElement[] {
  const { candles, interval, window, change_percent: change, freshness, next_cursor } = history;
  const last = candles.at(-1);
  if (!last) return [el("p.hint", `No swaps were seen in the last ${window}.`)];

  const swaps = counted(
    candles.reduce((sum, candle) => sum + candle.swaps, 0),
    "swap",
  );
  const moved =
    change !== null && `${/^[-+]/.test(change) ? change.replace("-", "−") : `+${change}`}% in ${window}`;
  const caption = [`Last ${price(last.close)}`, moved, `${swaps} in ${interval} candles`]
    .filter(Boolean)
    .join(" · ");
  const frame = {
    interval,
    window,
    servedAt: Date.parse(freshness.servedAt),
    hasOlder: next_cursor !== null,
    hasNewer,
  };
  const drawn = candles.map((candle) => ({ ...candle, trades: counted(candle.swaps, "swap") }));
  return [el("p.hint", caption), candleChart(drawn, frame, { caption, price, level: price })];
}
