import type { ReactNode } from "react";
import { idOf, kindOf, type Mandate, proposedEdit } from "../../../../mandate/mandate";
import { Button } from "../../../../ui/Button";
import { useOrderGrant } from "../../flow/grants/useOrderGrant";
import { hasLostCredential, isSwitch } from "../../flow/holds";
import { wordsFor } from "../../flow/orders";
import { useChange } from "../../flow/useChange";
import type { LiveOrder, Order } from "../../flow/useOrder";
import { ChangeProgress } from "../ChangeProgress";
import { ErrandProgress } from "../grants/ErrandProgress";
import { Countersigning } from "./Countersigning";
import { HoldNotice } from "./HoldNotice";
import { NeededGrant } from "./NeededGrant";
import { ProposedEdit } from "./ProposedEdit";

/** All that keeps a live mandate from firing unattended, each with what the owner can do about it. */
export function OrderNeeds({
  order: { mandate, warnings, grantNeeded },
  live,
}: {
  order: Order;
  live: LiveOrder;
}): ReactNode {
  const { hold } = mandate;
  const edit = proposedEdit(mandate);
  const offersCountersigning = edit === undefined && !mandate.countersigned && kindOf(mandate) !== "alert";
  const grant = useOrderGrant(grantNeeded, live.reread);
  // No signature stands in for a grant.
  const doubts = offersCountersigning
    ? warnings.filter((warning) => !isSwitch(warning) && warning.code !== "needs_grant")
    : [];
  const others = warnings.filter((warning) => warning.message !== hold?.message && !doubts.includes(warning));
  const isToldBelow = offersCountersigning && hold?.code === "needs_countersignature";
  return (
    <>
      {hold && !isToldBelow && <HoldNotice mandate={mandate} hold={hold} />}
      {others.map((warning) => (
        <HoldNotice key={warning.message} mandate={mandate} hold={warning} />
      ))}
      {hold?.code === "awaiting_signature" && (
        <a className="button primary" href={hold.url}>
          Review the {wordsFor(mandate).firing}
        </a>
      )}
      {(mandate.status === "paused" || hasLostCredential(mandate)) && (
        <Resuming mandate={mandate} live={live} />
      )}
      {grantNeeded && <NeededGrant needed={grantNeeded} grant={grant} followsSignature={doubts.length > 0} />}
      <ErrandProgress errand={grant.errand} />
      {edit !== undefined && <ProposedEdit mandate={mandate} edit={edit} live={live} />}
      {offersCountersigning && (
        <Countersigning mandate={mandate} doubts={doubts} live={live} onSigned={grant.ask} />
      )}
    </>
  );
}

function Resuming({ mandate, live }: { mandate: Mandate; live: LiveOrder }): ReactNode {
  const change = useChange(live.reread, live.requireUnchanged);
  const isKeeping = hasLostCredential(mandate);
  return (
    <div className="stack tight">
      {isKeeping && <p className="hint">If you keep it, it becomes yours and goes on within your limits.</p>}
      <Button
        look="primary"
        busy={change.busy}
        onClick={() => change.submit({ kind: "resume_order", order: idOf(mandate) })}
      >
        {isKeeping ? "Keep it" : "Resume"}
      </Button>
      <ChangeProgress change={change} />
    </div>
  );
}
