import type { MandateKind } from "../../../api/types";
import { shortAmount, withGroupedDollars } from "../../../format/amount";
import { dateAndTime } from "../../../format/time";
import { isSnipe, kindOf, type Mandate } from "../../../mandate/mandate";

/** `noun` is what a sentence calls it, and `firing` one of the things that it does. */
type KindWords = { title: string; noun: string; firing: string };

const TRADES = { noun: "order", firing: "trade" };
const KINDS: Record<MandateKind, KindWords> = {
  limit: { title: "Limit order", ...TRADES },
  stop_loss: { title: "Stop-loss", ...TRADES },
  trailing_stop: { title: "Trailing stop", ...TRADES },
  bracket: { title: "Bracket", ...TRADES },
  recurring: { title: "Recurring order", ...TRADES },
  replies: { title: "Buys from X", ...TRADES },
  transfer_schedule: { title: "Recurring transfer", noun: "schedule", firing: "transfer" },
  alert: { title: "Price alert", noun: "alert", firing: "notice" },
  snipe: { title: "Snipe", noun: "snipe", firing: "purchase" },
};

export function wordsFor(mandate: Mandate): KindWords {
  return KINDS[kindOf(mandate)];
}

/** What it does, and for a stop the rule by which it fires. */
export function termsOf(mandate: Mandate): { terms: string; rule: string } {
  if (isSnipe(mandate)) {
    const [each, all] = [mandate.max_price_per_item_eth, mandate.budget_eth].map(
      (amount) => `${shortAmount(amount, "up")} ${mandate.price_unit}`,
    );
    const items = mandate.max_items === 1 ? "1 item" : `up to ${mandate.max_items} items`;
    const until = dateAndTime(mandate.expires_at);
    return {
      terms: `Buy ${items}, for at most ${each} each and ${all} in all, until ${until}.`,
      rule: "",
    };
  }
  const [terms = "", ...rule] = mandate.summary.split(/(?<=\.) (?=The stop fires )/);
  return { terms: forOwner(terms), rule: rule.join(" ") };
}

/** Terms as the server words them for an AI client, with their end in the reader's time zone. */
export function forOwner(terms: string): string {
  const sentence = withGroupedDollars(terms)
    .replace(/^tell the owner/i, "Tell you")
    .replace(
      /until (\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/,
      (_, day, time) => `until ${dateAndTime(`${day}T${time}Z`)}`,
    );
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}${sentence.endsWith(".") ? "" : "."}`;
}

/** `text` in three parts, of which the middle one has every word that differs from `other`. */
export function difference(text: string, other: string): [string, string, string] {
  const [own, theirs] = [text.split(/(?<= )/), other.split(/(?<= )/)];
  const shared = Math.min(own.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shared && own[head] === theirs[head]) head += 1;
  while (head + tail < shared && own.at(-1 - tail) === theirs.at(-1 - tail)) tail += 1;
  const end = own.length - tail;
  return [own.slice(0, head).join(""), own.slice(head, end).join(""), own.slice(end).join("")];
}
