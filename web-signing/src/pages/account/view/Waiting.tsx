import type { ReactNode } from "react";
import { Link } from "wouter";
import { withGroupedDollars } from "../../../format/amount";
import { dateAndTime } from "../../../format/time";
import { Name } from "../../../ui/Name";
import { useDashboard } from "../flow/dashboard";
import { historyHref, NO_FILTERS } from "../flow/filters";
import { Card } from "./Card";

export function Waiting(): ReactNode {
  const { waiting, waiting_count: count } = useDashboard().account;
  if (waiting.length === 0) return null;
  return (
    <Card
      title="Waiting for your signature"
      lead={<p className="hint">Nothing moves until you review and sign.</p>}
    >
      {waiting.map(({ title, asked_by, action }) => (
        <section className="entry" key={action.action_id}>
          <div>
            <p id={action.action_id}>
              <bdi dir="ltr">{withGroupedDollars(title)}</bdi>
            </p>
            <p className="hint">
              From <Name>{asked_by}</Name>
              {action.expires_at && `, until ${dateAndTime(action.expires_at)}`}
            </p>
          </div>
          {action.signing_url && (
            <a className="button" href={action.signing_url} aria-describedby={action.action_id}>
              Review
            </a>
          )}
        </section>
      ))}
      {count > waiting.length && (
        <section>
          <p className="hint">
            These are the newest {waiting.length} of {count.toLocaleString("en-US")}.{" "}
            <Link href={historyHref({ ...NO_FILTERS, status: "awaiting_wallet" })}>
              See all of them in History
            </Link>
            .
          </p>
        </section>
      )}
    </Card>
  );
}
