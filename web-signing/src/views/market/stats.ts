import type { StatsView } from "../../api/types";
import { dollars, exactDollars, shortAmount } from "../../format/amount";
import { dateAndTime } from "../../format/time";
import { address, figures, hint, name, section } from "../parts/blocks";
import { nameAndStanding } from "../parts/collection";
import { el } from "../parts/dom";
import { worth } from "../parts/orders";
import { count, inUnit, NONE, priced } from "../parts/words";
import type { HouseToken } from "./result";

export function collectionFigures(stats: StatsView, unit: string, supply?: string | null): HTMLElement {
  return figures(
    ["Floor", [priced(stats.floor, "up"), worth(stats.floor, stats.floor_eth, unit)]],
    ["Best offer", [priced(stats.best_offer), worth(stats.best_offer, stats.best_offer_eth, unit)]],
    ["Last sale", inUnit(stats.last_sale_eth, unit)],
    ["Volume, 24h", inUnit(stats.volume_24h_eth, unit)],
    ["Sales, 24h", count(stats.sales_24h)],
    ["Listed", count(stats.listings)],
    ["Items", count(supply ?? stats.items)],
    ["Holders", count(stats.holders)],
  );
}

export function houseToken(token: HouseToken): HTMLElement {
  const { price_usd, market_cap_usd } = token;
  return section(
    "House token",
    el("div", el("strong", nameAndStanding(token)), token.address && address(token.address)),
    figures(
      ["Price", price_usd === null ? NONE : `$${shortAmount(price_usd)}`],
      ["Market cap", market_cap_usd === null ? NONE : dollars(market_cap_usd)],
      ["Volume, 24h", exactDollars(token.volume_24h_usd)],
      ["Buys / sells, 24h", `${count(token.buys_24h)} / ${count(token.sells_24h)}`],
      ["Symbol", name(token.symbol)],
      ["Supply", shortAmount(token.total_supply)],
      ["Burned", shortAmount(token.burned)],
    ),
    hint(`Price and supply as of ${dateAndTime(token.read_at)}.`),
  );
}
