import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import type { DisposalView } from "../../../../api/types";
import { exactDollars, shortAmount, signedDollars } from "../../../../format/amount";
import { date } from "../../../../format/time";
import { Name } from "../../../../ui/Name";
import { itemNumber } from "../../../../views/parts/words";
import { Card } from "../Card";

const known = (usd: string | null): string => (usd === null ? "unknown" : exactDollars(usd));

export function Disposals({ disposals }: { disposals: DisposalView[] }): ReactNode {
  const lead = (
    <>
      <p className="hint">The latest 50 at most, with a row for each lot. The file has them all.</p>
      <ul className="rows airy" aria-label="Disposals">
        {disposals.toReversed().map((disposal, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two lots can be alike, and a row keeps no state.
          <Disposal key={position} disposal={disposal} />
        ))}
      </ul>
    </>
  );
  return <Card title="Disposals" lead={lead} />;
}

function Disposal({ disposal }: { disposal: DisposalView }): ReactNode {
  const { kind, symbol, token_id, amount, acquired_at, gain_usd } = disposal;
  const chain = useChainName(disposal.chain);
  const isSale = kind === "sale";
  return (
    <li>
      <div>
        <div className="spread">
          <strong>
            {isSale ? "Sold" : "Sent"} {shortAmount(amount)} <Name>{symbol}</Name>
            {token_id && ` ${itemNumber(token_id)}`}
          </strong>
          {isSale && <span>{gain_usd === null ? "Gain unknown" : signedDollars(gain_usd)}</span>}
        </div>
        <p className="hint">
          {date(disposal.disposed_at)} on {chain}
          {acquired_at && `, acquired ${date(acquired_at)}`}
        </p>
        <p className="hint">
          {isSale ? `Proceeds ${known(disposal.proceeds_usd)}, cost` : "Cost"} {known(disposal.cost_usd)},
          fees {exactDollars(disposal.fees_usd)}
        </p>
      </div>
    </li>
  );
}
