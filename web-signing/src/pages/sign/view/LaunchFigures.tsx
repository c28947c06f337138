import type { ReactNode } from "react";
import type { LaunchTerms } from "../../../api/types";
import { exactAmount, exactDollars } from "../../../format/amount";
import { Fact } from "../../../ui/Fact";

/** A launch cannot be undone, so a zero too many must be easy to see. */
export function LaunchFigures({ terms }: { terms: LaunchTerms }): ReactNode {
  return (
    <section>
      <dl className="facts">
        <Fact label="Supply">{exactAmount(terms.supply)}</Fact>
        <Fact label="Starting market cap">{exactDollars(terms.market_cap_usd)}</Fact>
      </dl>
    </section>
  );
}
