import type { PurchaseView, SnipeView } from "../../api/types";
import { dateAndTime } from "../../format/time";
import { isLive, statusOf } from "../../mandate/mandate";
import { badge, figures, hint, name, notice, row, rows, section } from "./blocks";
import { addressIfUnverified, nameAndStanding } from "./collection";
import { type Child, el } from "./dom";
import { inUnit, inWords, itemNumber } from "./words";

export function snipes(all: SnipeView[]): HTMLElement {
  return section("Snipes", rows(all.map(snipe), "No snipes."));
}

function snipe(view: SnipeView): HTMLElement {
  const { collection, hold, items_pending } = view;
  const { words, tone } = statusOf(view);
  return row(
    [el("strong", nameAndStanding(collection)), addressIfUnverified(collection)],
    badge(words, tone),
    hint(
      wanted(view),
      isLive(view) && ` · until ${dateAndTime(view.expires_at)}`,
      view.countersigned && " · countersigned",
    ),
    hold && notice("caution", hold.message),
    figures(
      [
        "Bought",
        [
          `${view.items_bought} of ${view.max_items}`,
          items_pending > 0 && hint(`${items_pending} under way`),
        ],
      ],
      ["Most for one", inUnit(view.max_price_per_item_eth, view.price_unit, "up")],
      ["Spent", inUnit(view.spent_eth, view.price_unit, "up")],
      ["Budget", inUnit(view.budget_eth, view.price_unit, "up")],
    ),
    view.purchases.map((bought) => purchase(bought, view.price_unit)),
  );
}

function wanted({ trigger, max_rank, trait_criteria }: SnipeView): Child {
  return [
    inWords(trigger),
    max_rank !== null && ` · rank ${max_rank} or better`,
    Object.entries(trait_criteria).map(([trait, values]) => [
      [" · ", name(trait), ": "],
      values.map((value, index) => [index > 0 && " or ", name(value)]),
    ]),
  ];
}

function purchase({ token_id, price_eth, status }: PurchaseView, unit: string): HTMLElement {
  return hint(`${itemNumber(token_id)} for ${inUnit(price_eth, unit)} · ${inWords(status)}`);
}
