import type { ReactNode } from "react";
import type { ActionView, Effect } from "../../../api/types";
import { amountSum, dollars, shortAmount, usdSum } from "../../../format/amount";
import { Fact } from "../../../ui/Fact";
import { Quantity } from "../../../ui/Quantity";

/** What a batch's payments come to, in each token. */
export function Totals({ action: { effects, parts } }: { action: ActionView }): ReactNode {
  const payments = effects.filter(({ recipient }) => recipient);
  if (!parts || payments.length < 2) return null;
  const byToken = new Map<string | null, [Effect, ...Effect[]]>();
  for (const payment of payments)
    byToken.set(payment.token, [payment, ...(byToken.get(payment.token) ?? [])]);
  return (
    <section>
      <dl className="facts">
        {[...byToken].map(([token, own]) => {
          const values = own.flatMap(({ usd_value }) => usd_value ?? []);
          return (
            <Fact key={token} label="In all" note={values.length === own.length && dollars(usdSum(values))}>
              <Quantity figure={shortAmount(amountSum(own.map(({ amount }) => amount)), "up")} of={own[0]} />
            </Fact>
          );
        })}
      </dl>
    </section>
  );
}
