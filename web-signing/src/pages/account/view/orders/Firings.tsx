import type { ReactNode } from "react";
import type { StandingOrderView } from "../../../../api/types";
import { withGroupedDollars } from "../../../../format/amount";
import { dateAndTime } from "../../../../format/time";
import { wordsFor } from "../../flow/orders";
import { ActionOutcome } from "../ActionOutcome";

export function Firings({ order }: { order: StandingOrderView }): ReactNode {
  if (order.firings.length === 0) return null;
  const title = `Latest ${wordsFor(order).firing}s`;
  return (
    <section className="stack tight">
      <h3>{title}</h3>
      <ul className="rows" aria-label={title}>
        {order.firings.map(({ action_id, status, message, created_at }) => (
          <li key={action_id}>
            <div className="spread">
              <time dateTime={created_at}>{dateAndTime(created_at)}</time>
              <ActionOutcome id={action_id} status={status} />
            </div>
            {message && (
              <p className="hint">
                <bdi dir="ltr">{withGroupedDollars(message)}</bdi>
              </p>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
