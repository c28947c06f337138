import type { ReactNode } from "react";
import { idOf } from "../../../../mandate/mandate";
import { needsOwner } from "../../flow/holds";
import { useMandates } from "../../flow/useMandates";
import { Card } from "../Card";
import { SectionLink } from "../SectionLink";
import { OrderRow } from "./OrderRow";

/** One setting can hold them all. */
const MOST_SHOWN = 5;

export function OrdersInNeed(): ReactNode {
  const live = useMandates();
  const inNeed = live.value?.filter(needsOwner) ?? [];
  if (inNeed.length === 0) return null;
  const lead = inNeed.length > MOST_SHOWN && (
    <p className="hint">
      These are {MOST_SHOWN} of {inNeed.length}. The rest are under{" "}
      <SectionLink to="orders">Orders</SectionLink> and <SectionLink to="nfts">NFTs</SectionLink>.
    </p>
  );
  return (
    <Card title="Orders that need you" lead={lead}>
      {inNeed.slice(0, MOST_SHOWN).map((mandate) => (
        <OrderRow key={idOf(mandate)} mandate={mandate} onChanged={live.reread} />
      ))}
    </Card>
  );
}
