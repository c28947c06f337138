import type { TraceEdge } from "../api/types";
import { dollars, exactAmount } from "../format/amount";
import { timeInUtc } from "../format/time";
import { badge, empty, hint, name } from "../views/parts/blocks";
import { button, type Child, el, withAttributes } from "../views/parts/dom";
import { count, itemNumber } from "../views/parts/words";
import { type Funds, identityOf } from "./funds";
import type { Parties, Party } from "./parties";

/** What the lists need of the report around them. */
export type Context = {
  parties: Parties;
  /** Selects an address in the graph. */
  reveal(address: string): void;
  /** Null where no link can be followed. */
  explorerUrl: string | null;
};

const FIRST_ROWS = 6;

/** A screen shows the rest on request. Paper has no buttons, so it gets them all. */
export function shortList<Item>(items: Item[], draw: (item: Item) => HTMLElement): Child {
  if (items.length === 0) return empty("None.");
  const rows = items.map(draw);
  const rest = rows.slice(FIRST_ROWS);
  for (const row of rest) row.classList.add("folded");
  const more = button("button.plain.unfold", `Show all ${count(items.length)}`, () => {
    for (const row of rest) row.classList.remove("folded");
    rest[0]?.querySelector("button")?.focus();
    more.remove();
  });
  return [el("ul.entries", rows), rest.length > 0 && more];
}

export function entry(who: Child, funds: Funds, ...below: Child[]): HTMLElement {
  const { amount, token, token_id, usd_value } = funds;
  const { symbol, verified } = identityOf(funds);
  return el(
    "li",
    el(
      "div.sides",
      el("div.who", who),
      el(
        "div.funds",
        el(
          "strong",
          token_id ? [name(symbol), ` ${itemNumber(token_id)}`] : [exactAmount(amount), " ", name(symbol)],
        ),
        !verified && badge("Unverified", "caution"),
        usd_value !== null && el("span.hint", dollars(usd_value)),
      ),
    ),
    below,
    token && (token_id || !verified) && hint(token_id ? "Collection " : "Token ", el("code", token)),
  );
}

export function marksOf({ marks }: Party): Child {
  return marks.map(({ text, tone }) => badge(text, tone));
}

export function partyButton({ parties, reveal }: Context, address: string): HTMLElement {
  return button("button.plain", name(parties(address).name), () => reveal(address));
}

export function transfers(context: Context, edges: TraceEdge[]): Child {
  return shortList(edges, (edge) => {
    const { from, to, way, hop, amount, transferred, block, time, transaction } = edge;
    const share =
      transferred === amount ? "The whole transfer" : `Part of a transfer of ${exactAmount(transferred)}`;
    return entry(
      [partyButton(context, from), el("span.hint", "to"), partyButton(context, to)],
      edge,
      hint(`${share} · hop ${hop}${way === "backward" ? " back" : ""}`),
      hint(
        time && [withAttributes(el("time", timeInUtc(time)), { datetime: time }), " · "],
        `block ${count(block)}`,
      ),
      hint(transactionLink(context, transaction)),
    );
  });
}

function transactionLink({ explorerUrl }: Context, hash: string): HTMLElement {
  if (!explorerUrl) return el("code", hash);
  const target = { href: `${explorerUrl}/tx/${hash}`, target: "_blank", rel: "noreferrer" };
  return withAttributes(el("a", el("code", hash)), target);
}
