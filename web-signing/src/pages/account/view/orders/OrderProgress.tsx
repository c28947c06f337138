import type { ReactNode } from "react";
import type { StandingOrderView } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { Fact } from "../../../../ui/Fact";

/** How far a schedule has got. For any other order, its status tells. */
export function OrderProgress({ order }: { order: StandingOrderView }): ReactNode {
  const { fills, most_fills, next_at } = order;
  if (order.every === null) return null;
  const label = order.kind === "transfer_schedule" ? "Transfers made" : "Trades made";
  return (
    <>
      <dl className="facts">
        {next_at !== null && order.hold === null && <Fact label="Next due">{dateAndTime(next_at)}</Fact>}
        <Fact label={label}>
          {fills.toLocaleString("en-US")} of {most_fills.toLocaleString("en-US")}
        </Fact>
      </dl>
      <progress aria-label={label} max={most_fills} value={fills} />
    </>
  );
}
