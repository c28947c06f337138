import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import { useRead } from "../../../../lib/useRead";
import { Card } from "../Card";
import { ReadProgress } from "../ReadProgress";
import { OrderProgress } from "./OrderProgress";
import { OrderRow } from "./OrderRow";

const REFRESH_MS = 10_000;

export function StandingOrders(): ReactNode {
  const live = useRead({ queryKey: ["orders"], queryFn: accountApi.orders, refetchInterval: REFRESH_MS });
  const lead = (
    <>
      <p className="hint">
        {live.value?.length === 0 && <strong>No standing orders yet. </strong>}Limit orders, stops, brackets,
        recurring orders and transfers, and price alerts work while you are away.
        {live.value?.length === 0 && " Ask your AI client to place one."}
      </p>
      <ReadProgress of={live} />
    </>
  );
  return (
    <Card title="Standing orders" lead={lead}>
      {live.value?.map((order) => (
        <OrderRow key={order.order_id} mandate={order} onChanged={live.reread}>
          <OrderProgress order={order} />
        </OrderRow>
      ))}
    </Card>
  );
}
