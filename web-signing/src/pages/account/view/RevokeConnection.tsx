import "../../../account/scopes.css";
import { type ReactNode, useState } from "react";
import type { ConnectionView } from "../../../api/types";
import { idOf, isLive, type Mandate } from "../../../mandate/mandate";
import { Name } from "../../../ui/Name";
import { termsOf } from "../flow/orders";
import { useChange } from "../flow/useChange";
import { useMandates } from "../flow/useMandates";
import { Confirmation } from "./Confirmation";
import { OrderTitle } from "./orders/OrderTitle";

type Props = { connection: ConnectionView; onClose: () => void };

/** The key may have been stolen, so revoking never waits for the list of its orders. */
export function RevokeConnection({ connection: { id, requester }, onClose }: Props): ReactNode {
  const { value, error } = useMandates();
  const [ticked, setTicked] = useState<Record<string, boolean>>({});
  const change = useChange();
  const made = value?.filter((mandate) => mandate.connection_id === id && isLive(mandate));
  const isKept = (mandate: Mandate): boolean =>
    canBeKept(mandate) && (ticked[idOf(mandate)] ?? mandate.belongs_to_owner);
  const keep = made?.filter(isKept).map(idOf);

  return (
    <Confirmation
      question={
        <>
          Revoke <Name>{requester.name}</Name>?
        </>
      }
      yes="Yes, revoke"
      change={change}
      onYes={() => change.submit({ kind: "revoke_connection", connection: id, keep })}
      onNo={onClose}
    >
      <p className="hint">
        It stops at once, and its unsigned actions are cancelled.{" "}
        {made?.length === 0 && "It has no live orders."}
        {!made &&
          `${error === null ? "Its orders are being loaded" : "Its orders could not be loaded"}. If you revoke it now, those that you have countersigned or kept go on, and the rest are cancelled.`}
      </p>
      {made && keep && made.length > 0 && (
        <>
          <fieldset className="scopes">
            <legend className="hint">Tick what you want to keep. The rest are cancelled.</legend>
            {made.map((mandate) => (
              <label key={idOf(mandate)}>
                <input
                  type="checkbox"
                  checked={isKept(mandate)}
                  disabled={!canBeKept(mandate)}
                  onChange={({ target }) => setTicked({ ...ticked, [idOf(mandate)]: target.checked })}
                />
                <span>
                  <span className="scope-title">
                    <strong>
                      <OrderTitle mandate={mandate} />
                    </strong>{" "}
                    {mandate.countersigned && <span className="tag">Countersigned</span>}
                  </span>
                  <span className="hint">
                    <bdi dir="ltr">{termsOf(mandate).terms}</bdi>
                    {!canBeKept(mandate) &&
                      " It has already stopped. To keep it, open it under Orders first."}
                  </span>
                </span>
              </label>
            ))}
          </fieldset>
          <p aria-live="polite">
            {keep.length} will be kept, and {made.length - keep.length} cancelled.
          </p>
        </>
      )}
    </Confirmation>
  );
}

/** One that has stopped with its credential takes a signature to start again. */
function canBeKept({ hold }: Mandate): boolean {
  return hold?.code !== "credential_expired";
}
