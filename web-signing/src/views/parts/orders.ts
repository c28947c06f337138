import type { OrderView } from "../../api/types";
import { hint, name } from "./blocks";
import type { Child } from "./dom";
import { inUnit, itemNumber, priced } from "./words";

/** An item's name is its maker's choice, so the id stands beside one that does not end with it. */
export function itemName({ name: text, token_id }: Pick<OrderView, "name" | "token_id">): Child {
  if (token_id === null) return "Any item";
  if (text?.endsWith(`#${token_id}`) && text.length <= 24) return name(text);
  return [itemNumber(token_id), text && [" ", name(text)]];
}

export function orderPrice({ price, side }: OrderView): string {
  return priced(price, side === "listing" ? "up" : "down");
}

/** What a price in the stablecoin comes to, so that it can be compared with those beside it. */
export function worth(price: OrderView["price"] | null, amount: string | null, unit: string): Child {
  return (
    price !== null &&
    amount !== null &&
    !price.currency.endsWith(unit) &&
    hint(`≈\u00a0${inUnit(amount, unit)}`)
  );
}
