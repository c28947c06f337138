import type { ReactNode } from "react";
import type { SnipeView } from "../../../../api/types";
import { shortAmount } from "../../../../format/amount";
import { ActionOutcome } from "../ActionOutcome";

export function SnipePurchases({ snipe }: { snipe: SnipeView }): ReactNode {
  const { purchases, price_unit } = snipe;
  if (purchases.length === 0) return null;
  return (
    <section className="stack tight">
      <h3>Latest purchases</h3>
      <ul className="rows" aria-label="Latest purchases">
        {purchases.map(({ action_id, token_id, price_eth, status }) => (
          <li key={action_id}>
            <div className="spread">
              <span>
                #{token_id} for {shortAmount(price_eth)} {price_unit}
              </span>
              <ActionOutcome id={action_id} status={status} />
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
