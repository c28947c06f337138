import type { Frame } from "../../chart/scale";
import { dateAndTime } from "../../format/time";
import type { ToolInput } from "../host/Host";
import { hint, notice, section } from "../parts/blocks";
import { type Child, el } from "../parts/dom";
import { ownOrders } from "../parts/ownOrders";
import { snipes } from "../parts/snipes";
import { ticking } from "../parts/ticking";
import { activity } from "./activity";
import { ageInWords, ageWarnings, servedAt } from "./age";
import { orderBook } from "./book";
import { chart } from "./chart";
import { collections } from "./collections";
import { drop } from "./drop";
import { heading } from "./heading";
import { heldItems, rarestItems } from "./items";
import type { MarketResult } from "./result";
import { holders, traits } from "./shares";
import { collectionFigures, houseToken } from "./stats";

/** Whichever sections the result has, so it needs no list of tools. */
export function preview(result: MarketResult, input: ToolInput): Child {
  const unit = result.book?.price_unit ?? result.freshness?.nftPriceUnit ?? "";
  return [
    heading(result),
    ticking("div.notices", (now) => ageWarnings(result, now).map((text) => notice("caution", text))),
    result.collections &&
      result.partial &&
      notice("caution", "OpenSea did not answer, so only this server’s index was searched."),
    result.stats && collectionFigures(result.stats, unit, result.total_supply),
    result.token && houseToken(result.token),
    result.drop && section("Mint", drop(result.drop, unit)),
    result.candles && chart(result.candles, frame(result, input), unit),
    result.listings && orderBook(result.listings, result.offers ?? [], unit),
    result.items && heldItems(result.items, unit),
    !!result.orders?.length && ownOrders(result.orders),
    result.rarest && rarestItems(result.rarest),
    result.traits && traits(result.traits),
    result.holders && holders(result.holders),
    result.events && activity(result.events),
    result.collections && collections(result.collections, unit),
    result.snipes && snipes(result.snipes),
    result.next_cursor && hint("There is more. Ask for the next page."),
    footer(result),
  ];
}

/** An overview names neither its interval nor its window. */
function frame(result: MarketResult, { cursor }: ToolInput): Frame {
  const { interval = "1h", window = "24h", next_cursor } = result;
  return { interval, window, servedAt: servedAt(result), hasOlder: !!next_cursor, hasNewer: !!cursor };
}

function footer(result: MarketResult): HTMLElement {
  const { book } = result;
  const synced = book?.opensea_synced_at;
  return el(
    "footer",
    ticking("p.age", (now) => ageInWords(result, now)),
    book && hint(book.note, synced && ` OpenSea’s were read ${dateAndTime(synced)}.`),
  );
}
