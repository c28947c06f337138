import "./nft.css";
import type { ReactNode } from "react";
import type { OrderView } from "../api/types";
import { exactAmount } from "../format/amount";
import { dateAndTime } from "../format/time";
import { ORDER_STATES } from "./orders";

/** An action's orders, as they stand now. */
export function OrderList({ orders }: { orders: OrderView[] }): ReactNode {
  return (
    <ul className="orders" aria-label="Orders">
      {orders.map((order) => {
        const { words, tone } = ORDER_STATES[order.status];
        const isOver = ["filled", "cancelled", "expired"].includes(order.status);
        return (
          <li key={order.order_hash}>
            <div>
              <p>
                {order.side === "listing" ? "Listing of" : "Offer on"}{" "}
                {order.token_id === null ? "any item" : `#${order.token_id}`} at{" "}
                <strong>
                  {exactAmount(order.price.amount)} {order.price.currency}
                </strong>
              </p>
              {!isOver && <p className="hint">Until {dateAndTime(order.expires_at)}</p>}
            </div>
            <span className={`tag ${tone}`}>{words}</span>
          </li>
        );
      })}
    </ul>
  );
}
