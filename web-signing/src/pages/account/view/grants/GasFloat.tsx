import type { ReactNode } from "react";
import type { SpenderView } from "../../../../api/types";
import { Button } from "../../../../ui/Button";
import { Fact } from "../../../../ui/Fact";
import { returnFloat, topUp } from "../../flow/grants/errands";
import { isInForce } from "../../flow/grants/places";
import { useErrand } from "../../flow/grants/useErrand";
import type { Spenders } from "../../flow/grants/useSpenders";
import { SingleClicks } from "../SingleClicks";
import { ErrandProgress } from "./ErrandProgress";

export function GasFloat({ spender, spenders }: { spender: SpenderView; spenders: Spenders }): ReactNode {
  const errand = useErrand(spenders);
  const hasGrants = spender.grants.some(isInForce);
  const isLow = hasGrants && spender.top_up !== null;
  return (
    <SingleClicks className="stack tight">
      <dl className="facts">
        <Fact label="Gas float">{spender.float ?? "Not known"}</Fact>
      </dl>
      {hasGrants && (
        <p className="hint">
          {isLow && <strong>The float is low. </strong>}
          The spender pays network fees from it, so nothing runs unattended here without it. It comes back to
          your wallet when the last grant ends.
        </p>
      )}
      {isLow && (
        <Button look="primary" disabled={errand.busy} onClick={() => errand.start(spender, topUp)}>
          Top up the gas float
        </Button>
      )}
      {spender.can_return_float && (
        <Button disabled={errand.busy} onClick={() => errand.startWithoutWallet(spender, returnFloat)}>
          Return the gas float
        </Button>
      )}
      <ErrandProgress errand={errand} />
    </SingleClicks>
  );
}
