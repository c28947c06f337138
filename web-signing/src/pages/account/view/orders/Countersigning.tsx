import type { ReactNode } from "react";
import type { MandateKind, Warning } from "../../../../api/types";
import { idOf, kindOf, type Mandate } from "../../../../mandate/mandate";
import { Button } from "../../../../ui/Button";
import { Disclosure } from "../../../../ui/Disclosure";
import { Notice } from "../../../../ui/Notice";
import { reasonOf } from "../../flow/holds";
import { wordsFor } from "../../flow/orders";
import { useChange } from "../../flow/useChange";
import type { LiveOrder } from "../../flow/useOrder";
import { ChangeProgress } from "../ChangeProgress";
import { SectionLink } from "../SectionLink";

const LIFTED: Partial<Record<MandateKind, string>> = {
  transfer_schedule: "your limits and the need to trust the recipient",
  snipe: "your limits and the rule against paying far above the floor",
};

/** `doubts` are why a firing would need the owner. */
type Props = { mandate: Mandate; doubts: Warning[]; live: LiveOrder; onSigned: () => void };

/** For a mandate that is not countersigned. It stays out of the way unless something calls for it. */
export function Countersigning({ mandate, doubts, live, onSigned }: Props): ReactNode {
  async function goOn(): Promise<void> {
    await live.reread();
    onSigned();
  }
  // Apart, so that a wallet which never answers cannot hold up the other choice.
  const [signing, declining] = [useChange(goOn, live.requireUnchanged), useChange(live.reread)];
  const { hold, declined } = mandate;
  const { noun, firing } = wordsFor(mandate);
  const waits = hold?.code === "needs_countersignature" ? hold : null;
  const isWanted = waits !== null || doubts.length > 0 || hold?.code === "awaiting_signature";
  const [order, lifted] = [
    idOf(mandate),
    LIFTED[kindOf(mandate)] ?? "your limits on value, price impact and a token’s own fee",
  ];

  const offer = (
    <div className="stack tight">
      <p className="hint">
        Countersigning lifts {lifted}, for this {noun} only. Its own terms still hold. It also becomes yours,
        and goes on if its client’s access ends.
      </p>
      <Button
        look={isWanted && !declined ? "primary" : "secondary"}
        busy={signing.busy}
        onClick={() => signing.submit({ kind: "countersign_order", order })}
      >
        Countersign
      </Button>
      <ChangeProgress change={signing} />
    </div>
  );
  if (!isWanted) return <Disclosure summary="Let it run past your limits">{offer}</Disclosure>;

  const lead = declined
    ? `You are asked each time, and a ${firing} that you do not sign lapses.`
    : waits
      ? reasonOf(mandate, waits).words
      : `A ${firing} may not go through unattended.`;
  // A reason that was found only when it came to fire is in the hold alone.
  const reasons = doubts.length > 0 || !waits ? doubts : [{ code: "may_need_link", message: waits.message }];
  return (
    <div className="stack tight">
      <Notice tone={declined ? "info" : "caution"}>
        <strong>{lead}</strong>
        {reasons.map((reason) => (
          <p key={reason.message}>
            <bdi dir="ltr">{reasonOf(mandate, reason).words}</bdi>
          </p>
        ))}
        {reasons.some(({ message }) => /\blimit\b/.test(message)) && (
          <p>
            <SectionLink to="limits">See your limits</SectionLink>
          </p>
        )}
      </Notice>
      {offer}
      {!declined && (
        <>
          <Button busy={declining.busy} onClick={() => declining.submit({ kind: "decline_order", order })}>
            Ask me each time
          </Button>
          <ChangeProgress change={declining} />
        </>
      )}
    </div>
  );
}
