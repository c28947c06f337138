import type { ReactNode } from "react";
import type { HoldView, Warning } from "../../../../api/types";
import { withGroupedDollars } from "../../../../format/amount";
import type { Mandate } from "../../../../mandate/mandate";
import { Notice } from "../../../../ui/Notice";
import { reasonOf } from "../../flow/holds";
import { SectionLink } from "../SectionLink";

export function HoldNotice({ mandate, hold }: { mandate: Mandate; hold: HoldView | Warning }): ReactNode {
  const { words, remedy } = reasonOf(mandate, hold);
  return (
    <Notice tone={hold.code === "market_closed" ? "info" : "caution"}>
      <bdi dir="ltr">{withGroupedDollars(words)}</bdi>{" "}
      {remedy && <SectionLink to={remedy.to}>{remedy.label}</SectionLink>}
    </Notice>
  );
}
