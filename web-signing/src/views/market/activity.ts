import type { ActivityView } from "../../api/types";
import { shortHex } from "../../format/address";
import { timeToTheSecond } from "../../format/time";
import { badge, hint, row, rows, section } from "../parts/blocks";
import { type Child, el, withAttributes } from "../parts/dom";
import { itemName } from "../parts/orders";
import { count, inWords, priced } from "../parts/words";

export function activity(events: ActivityView[]): HTMLElement {
  return section("Activity", rows(events.map(event), "Nothing happened in this time."));
}

function event({ event_type, time, token_id, quantity, from, to, price }: ActivityView): HTMLElement {
  const kind = badge(inWords(event_type), event_type === "sale" ? "good" : "");
  const item = el("strong", itemName({ token_id, name: null }), quantity !== "1" && ` × ${count(quantity)}`);
  return row(
    [el("span.titled", kind, item), hint(party(to ? "from" : "by", from), party("to", to))],
    [el("p", el("strong", price === null ? "\u00a0" : priced(price))), hint(timeToTheSecond(time))],
  );
}

/** Nobody is paid from this list, so both ends of an address will do. */
function party(lead: string, hex: string | null): Child {
  return (
    hex && [el("span.aside", `${lead} `, withAttributes(el("code", shortHex(hex)), { title: hex })), " "]
  );
}
