import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import { useRead } from "../../../../lib/useRead";
import { Card } from "../Card";
import { OrderRow } from "../orders/OrderRow";
import { ReadProgress } from "../ReadProgress";
import { SnipeTerms } from "./SnipeTerms";
import { UnverifiedCollection } from "./UnverifiedCollection";

const REFRESH_MS = 10_000;

export function Snipes(): ReactNode {
  const live = useRead({ queryKey: ["snipes"], queryFn: accountApi.snipes, refetchInterval: REFRESH_MS });
  const lead = (
    <>
      <p className="hint">
        {live.value?.length === 0 && <strong>No snipes yet. </strong>}A snipe buys listings of a rank or with
        traits that you choose, unattended and within a budget.
        {live.value?.length === 0 && " Ask your AI client to arm one."}
      </p>
      <ReadProgress of={live} />
    </>
  );
  return (
    <Card title="Snipes" lead={lead}>
      {live.value?.map((snipe) => (
        <OrderRow key={snipe.snipe_id} mandate={snipe} onChanged={live.reread}>
          <UnverifiedCollection collection={snipe.collection} />
          <SnipeTerms snipe={snipe} />
        </OrderRow>
      ))}
    </Card>
  );
}
