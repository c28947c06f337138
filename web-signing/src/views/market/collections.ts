import type { PlacedView } from "../../api/types";
import { hint, row, rows, section } from "../parts/blocks";
import { addressIfUnverified, nameAndStanding } from "../parts/collection";
import { el } from "../parts/dom";
import { counted, inUnit, priced } from "../parts/words";
import { drop } from "./drop";

export function collections(all: PlacedView[], unit: string): HTMLElement {
  return section(
    "Collections",
    rows(
      all.map((view) => collection(view, unit)),
      "No collection matches.",
    ),
  );
}

function collection(view: PlacedView, unit: string): HTMLElement {
  const { floor, sales, mints, volume_eth } = view;
  const trade = [
    counted(sales, "sale"),
    mints && counted(mints, "mint"),
    `volume\u00a0${inUnit(volume_eth, unit)}`,
  ];
  return row(
    [el("strong", nameAndStanding(view)), hint(trade.filter(Boolean).join(" · "))],
    floor === null ? hint("No listing") : [el("strong", priced(floor, "up")), hint("floor")],
    addressIfUnverified(view),
    view.drop && drop(view.drop, unit),
  );
}
