import type { OrderView } from "../../api/types";
import { row, rows, section } from "../parts/blocks";
import { el } from "../parts/dom";
import { itemName, orderPrice, worth } from "../parts/orders";
import { count } from "../parts/words";

export function orderBook(listings: OrderView[], offers: OrderView[], unit: string): HTMLElement {
  return el(
    "div.columns",
    section(
      "Listings",
      rows(
        listings.map((view) => order(view, unit)),
        "Nothing is listed.",
      ),
    ),
    section(
      "Offers",
      rows(
        offers.map((view) => order(view, unit)),
        "No offers.",
      ),
    ),
  );
}

function order(view: OrderView, unit: string): HTMLElement {
  const notes = [view.rank !== null && `rank ${count(view.rank)}`, view.source === "opensea" && "OpenSea"];
  return row(
    [itemName(view), " ", el("span.hint.aside.apart", notes.filter(Boolean).join(" · "))],
    [el("strong", orderPrice(view)), worth(view.price, view.price_eth, unit)],
  );
}
