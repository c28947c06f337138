import { type ReactNode, useId, useState } from "react";
import { Link } from "wouter";
import { idOf, isLive, type Mandate, proposedEdit } from "../../../../mandate/mandate";
import { Button } from "../../../../ui/Button";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { needsOwner } from "../../flow/holds";
import { termsOf } from "../../flow/orders";
import { orderPath } from "../../flow/sections";
import { SingleClicks } from "../SingleClicks";
import { CancelOrder } from "./CancelOrder";
import { HoldNotice } from "./HoldNotice";
import { OrderTitle } from "./OrderTitle";
import { StatusTag } from "./StatusTag";

/** `children` go under its terms. */
type Props = { mandate: Mandate; onChanged: () => Promise<void>; children?: ReactNode };

/** A mandate in a list. All but cancelling is done on its own page. */
export function OrderRow({ mandate, onChanged, children }: Props): ReactNode {
  const [heading, terms] = [useId(), useId()];
  const [isCancelling, setCancelling] = useState(false);
  const { hold } = mandate;
  return (
    <section className="stack tight" aria-labelledby={`${heading} ${terms}`}>
      <div className="spread">
        <h3 id={heading}>
          <OrderTitle mandate={mandate} />
        </h3>
        <StatusTag mandate={mandate} />
      </div>
      <p id={terms}>
        <bdi dir="ltr">{termsOf(mandate).terms}</bdi>
      </p>
      {children}
      {hold && <HoldNotice mandate={mandate} hold={hold} />}
      {proposedEdit(mandate) !== undefined && (
        <Notice tone="caution">An AI client’s edit waits for your signature.</Notice>
      )}
      {isCancelling && isLive(mandate) ? (
        <CancelOrder mandate={mandate} onChanged={onChanged} onClose={() => setCancelling(false)} />
      ) : (
        <SingleClicks className="spread">
          <p className="hint">
            Made by <Name>{mandate.made_by}</Name>
            {mandate.countersigned && ", countersigned"}
          </p>
          <div className="controls row-controls">
            {hold?.code === "awaiting_signature" && (
              <a className="link" href={hold.url} aria-describedby={heading}>
                Sign
              </a>
            )}
            <Link className="link" href={orderPath(idOf(mandate))} aria-describedby={heading}>
              {needsOwner(mandate) ? "Review" : "Details"}
            </Link>
            {isLive(mandate) && (
              <Button look="link" describedBy={heading} onClick={() => setCancelling(true)}>
                Cancel
              </Button>
            )}
          </div>
        </SingleClicks>
      )}
    </section>
  );
}
