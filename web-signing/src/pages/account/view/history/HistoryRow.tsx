import { type ReactNode, useState } from "react";
import type { HistoryEntry } from "../../../../api/types";
import { shortAmount, withGroupedDollars } from "../../../../format/amount";
import { dateAndTime } from "../../../../format/time";
import { type Lot, lotsOf } from "../../../../nft/items";
import { LotQuantity } from "../../../../nft/LotQuantity";
import { hasReachedOrders, tallyOf } from "../../../../nft/orders";
import { Icon } from "../../../../ui/Icon";
import { Name } from "../../../../ui/Name";
import { ActionDetails } from "./ActionDetails";
import { statusOf } from "./statuses";

export function HistoryRow({ entry }: { entry: HistoryEntry }): ReactNode {
  const { title, asked_by, action, fills } = entry;
  const [open, setOpen] = useState(false);
  const { words, tone } = statusOf(action);
  const effects = [...action.effects, ...fills.flatMap((fill) => fill.effects)];
  const moved = lotsOf(effects.filter(({ basis }) => basis === "actual"));
  const orders = action.status === "completed" && hasReachedOrders(action) ? action.orders : undefined;
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <span className="history-what">
            <strong>
              <bdi dir="ltr">{withGroupedDollars(title)}</bdi>
            </strong>
            <span className="hint">
              <Name>{asked_by}</Name>
              <time dateTime={action.created_at}>{dateAndTime(action.created_at)}</time>
            </span>
          </span>
          <span className="history-moved">
            {moved.map((lot, position) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a transaction that was sent twice has equal effects.
              <Movement key={position} lot={lot} />
            ))}
            {orders && <span className="hint">{tallyOf(orders)}</span>}
          </span>
          <span className={`tag ${tone}`}>{words}</span>
          <Icon name="chevron" />
        </summary>
        {open && <ActionDetails entry={entry} />}
      </details>
    </li>
  );
}

function Movement({ lot }: { lot: Lot }): ReactNode {
  const [effect] = lot;
  return (
    <span className={effect.direction === "in" ? "arrived" : undefined}>
      {effect.direction === "in" ? "+" : "−"}
      <LotQuantity lot={lot} format={shortAmount} />
      {!effect.verified && <span className="hint"> (unverified)</span>}
    </span>
  );
}
