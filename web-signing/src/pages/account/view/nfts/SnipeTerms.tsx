import type { ReactNode } from "react";
import type { SnipeView } from "../../../../api/types";
import { percentUsed, shortAmount } from "../../../../format/amount";
import { Fact } from "../../../../ui/Fact";

/** Which items a snipe wants, and how far it has got. */
export function SnipeTerms({ snipe }: { snipe: SnipeView }): ReactNode {
  return (
    <>
      <dl className="facts">
        {snipe.max_rank !== null && (
          <Fact label="Rank">{snipe.max_rank.toLocaleString("en-US")} or better</Fact>
        )}
        {Object.entries(snipe.trait_criteria).map(([trait, values]) => (
          <Fact key={trait} label="Trait">
            <bdi>{trait}</bdi>: <bdi>{values.join(" or ")}</bdi>
          </Fact>
        ))}
        <Fact label="Starts">{snipe.trigger === "on_reveal" ? "At the reveal" : "At once"}</Fact>
        <Fact label="Bought" note={snipe.items_pending > 0 && `${snipe.items_pending} more under way`}>
          {snipe.items_bought} of {snipe.max_items}
        </Fact>
        <Fact label="Budget used">
          {shortAmount(snipe.spent_eth, "up")} of {shortAmount(snipe.budget_eth, "up")} {snipe.price_unit}
        </Fact>
      </dl>
      <progress aria-label="Budget used" max={100} value={percentUsed(snipe.spent_eth, snipe.budget_eth)} />
    </>
  );
}
