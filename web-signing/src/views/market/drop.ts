import type { DropView } from "../../api/types";
import { isLess, percentUsed } from "../../format/amount";
import { dateAndTime } from "../../format/time";
import { badge, hint, meter } from "../parts/blocks";
import { el } from "../parts/dom";
import { count, inUnit, inWords } from "../parts/words";

export function drop(view: DropView, unit: string): HTMLElement {
  const { lifecycle, price_eth, minted, max_supply } = view;
  const price = isLess("0", price_eth) ? `${inUnit(price_eth, unit, "up")} each` : "Free";
  return el(
    "div.drop",
    el(
      "div.spread",
      el(
        "span.titled",
        badge(inWords(lifecycle), lifecycle === "minting" ? "good" : ""),
        el("strong", price),
      ),
      minted !== null &&
        el("span.end", count(minted), max_supply !== null && ` of ${count(max_supply)}`, " minted"),
    ),
    minted !== null && max_supply !== null && meter(percentUsed(minted, max_supply)),
    hint(`At most ${count(view.max_per_wallet)} per wallet`, schedule(view)),
  );
}

/** An ended drop may have sold out before its time. */
function schedule({ lifecycle, starts_at, ends_at }: DropView): string {
  if (lifecycle === "upcoming") return ` · starts ${dateAndTime(starts_at)}`;
  return lifecycle === "minting" ? ` · ends ${dateAndTime(ends_at)}` : "";
}
