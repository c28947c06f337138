import type { CandleView } from "../../api/types";
import { candleChart } from "../../chart/candles";
import type { Frame } from "../../chart/scale";
import { shortAmount } from "../../format/amount";
import { empty, hint, section } from "../parts/blocks";
import { counted, inUnit } from "../parts/words";

export function chart(candles: CandleView[], frame: Frame, unit: string): HTMLElement {
  const last = candles.at(-1);
  if (!last) return section("Sale prices", empty(`No sales in the last ${frame.window}.`));

  const sales = counted(
    candles.reduce((sum, { sales }) => sum + sales, 0),
    "sale",
  );
  const price = (amount: string): string => inUnit(amount, unit);
  const caption = `${sales} in ${frame.interval} candles · last ${price(last.close_eth)}`;
  const drawn = candles.map((candle) => ({
    start: candle.start,
    open: candle.open_eth,
    high: candle.high_eth,
    low: candle.low_eth,
    close: candle.close_eth,
    trades: counted(candle.sales, "sale"),
  }));
  return section(
    "Sale prices",
    hint(caption),
    candleChart(drawn, frame, { caption, price, level: shortAmount }),
  );
}
