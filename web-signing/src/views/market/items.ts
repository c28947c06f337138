import type { HeldItem, RankedItem } from "../../api/types";
import { badge, empty, hint, name, section } from "../parts/blocks";
import { addressIfUnverified } from "../parts/collection";
import { type Child, el, withAttributes } from "../parts/dom";
import { count, inUnit, itemNumber } from "../parts/words";

/** Stands in for a picture, which would tell its host who is looking. The same seed has the same colour. */
export function swatch(selector: string, seed: string, text: string): HTMLElement {
  const element = el(`${selector}.swatch`, text);
  const hue = [...seed].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 360, 0);
  element.style.setProperty("--hue", String(hue));
  return element;
}

export function heldItems(items: HeldItem[], unit: string): HTMLElement {
  const tiles = items.map((item) => {
    const { collection, quantity, value_eth } = item;
    return tile(
      item,
      item.name !== `${collection.name} #${item.token_id}` && hint(name(collection.name)),
      quantity !== "1" && hint(`× ${count(quantity)}`),
      !collection.verified && badge("Unverified", "caution"),
      addressIfUnverified(collection),
      el("p", value_eth === null ? "No price" : `≈ ${inUnit(value_eth, unit)}`),
    );
  });
  return section("Items", tiles.length > 0 ? el("ul.tiles", tiles) : empty("This wallet holds no NFTs."));
}

export function rarestItems(items: RankedItem[]): Child {
  return (
    items.length > 0 &&
    section(
      "Rarest",
      el(
        "ul.tiles",
        items.map((item) => tile(item)),
      ),
    )
  );
}

function tile({ token_id, name: text, rank }: HeldItem | RankedItem, ...details: Child[]): HTMLElement {
  const art = withAttributes(swatch("div.art", token_id, itemNumber(token_id)), { title: `#${token_id}` });
  // The number is on the tile already.
  const label = text?.replace(new RegExp(` #${token_id}$`), "");
  const title = el("p", el("strong", label ? name(label) : "Unnamed"));
  return el("li", art, el("div.caption", title, rank !== null && hint(`Rank ${count(rank)}`), details));
}
