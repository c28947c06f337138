import type { ActionView, ApprovalEffect, Effect } from "../../api/types";
import { routeOf } from "../../bridge/crossing";
import { dollars, isLess, isUnlimited, shortAmount } from "../../format/amount";
import { isFirstBuy } from "../../launch/launch";
import { address, badge, emblem, hint, name, section } from "../parts/blocks";
import { type Child, el } from "../parts/dom";
import { chainName, count, itemNumber } from "../parts/words";

export function effects(action: ActionView): Child {
  const moving = (direction: Effect["direction"]): Effect[] =>
    action.effects.filter((effect) => effect.direction === direction);
  // Across two chains, what arrived on the second is then spent there, so the server's order is kept.
  const ordered = action.bridge ? action.effects : [...moving("out"), ...moving("in")];
  const moves = ordered.map((effect) => movement(action, effect));
  return [
    moves.length > 0 && section(title(action), el("ul.effects", moves), wrapping(action)),
    action.approvals.length > 0 && section("Approvals", el("ul.effects", action.approvals.map(approval))),
  ];
}

function title(action: ActionView): string {
  if (action.effects.every(({ basis }) => basis === "actual")) return "What happened";
  if (action.makes_orders) return "Only if somebody takes the order";
  return action.status === "dry_run" ? "What would have happened" : "What to expect";
}

function wrapping({ makes_orders, effects }: ActionView): Child {
  const coin = effects.find(
    ({ direction, token, basis }) => direction === "out" && token === null && basis === "simulated",
  )?.symbol;
  return (
    makes_orders &&
    coin &&
    hint(`The ${coin} is wrapped at once, and stays in your wallet as W${coin} until then.`)
  );
}

function movement(action: ActionView, effect: Effect): HTMLElement {
  const { direction, usd_value, recipient, recipient_name, verified, token } = effect;
  const arrives = direction === "in";
  const isNew = isFirstBuy(action, effect);
  return line(
    arrives ? emblem("arrowDown", "good") : emblem("arrowUp"),
    hint(
      arrives ? "Into your wallet" : "Out of your wallet",
      routeOf(action) !== null && ` on ${chainName(effect.chain)}`,
    ),
    el(
      "div.spread",
      el("p.amount", asset(effect)),
      usd_value !== null && el("p.end.hint", dollars(usd_value)),
    ),
    !isNew && bound(effect),
    recipient && [hint("To ", recipient_name && name(recipient_name)), address(recipient)],
    !verified && !isNew && [badge("Unverified", "caution"), token && address(token)],
  );
}

function bound({ basis, direction, amount, limit, symbol, token_id }: Effect): Child {
  if (basis === "actual" || limit === null) return null;
  if (direction === "out")
    return isLess(amount, limit) && hint(`At most ${shortAmount(limit, "up")} `, name(symbol));
  if (!isLess(limit, amount)) return null;
  // Somebody else may buy that item first.
  if (token_id !== undefined && limit === "0") return hint("This very item is not guaranteed");
  return hint(`At least ${shortAmount(limit)} `, name(symbol));
}

function asset({ amount, symbol, token_id }: Effect): Child {
  if (token_id === undefined) return [shortAmount(amount), " ", name(symbol)];
  if (token_id === "any") return [`Any ${count(amount)} of `, name(symbol)];
  return [amount !== "1" && `${count(amount)} × `, name(symbol), ` ${itemNumber(token_id)}`];
}

function approval({ amount, symbol, spender, spender_name, basis, token_id }: ApprovalEffect): HTMLElement {
  const size = amount === "all" ? "All your" : shortAmount(amount, "up");
  return line(
    emblem("lock", isUnlimited(amount) ? "caution" : ""),
    hint(basis === "actual" ? "Approved" : "To approve"),
    el("p.amount", token_id ? [name(symbol), ` ${itemNumber(token_id)}`] : [`${size} `, name(symbol)]),
    hint("For use by ", spender_name && name(spender_name)),
    address(spender),
  );
}

function line(mark: HTMLElement, ...content: Child[]): HTMLElement {
  return el("li", mark, el("div", content));
}
