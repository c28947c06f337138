import { type ReactNode, useId } from "react";
import type { GrantState, OwnGrant } from "../../../../api/types";
import { isUnlimited, shortAmount } from "../../../../format/amount";
import { dateAndTime } from "../../../../format/time";
import { Address } from "../../../../ui/Address";
import { Button } from "../../../../ui/Button";
import { Fact } from "../../../../ui/Fact";
import { Notice } from "../../../../ui/Notice";
import { Quantity } from "../../../../ui/Quantity";
import { revoke } from "../../flow/grants/errands";
import { isInForce } from "../../flow/grants/places";
import { useErrand } from "../../flow/grants/useErrand";
import type { Spenders } from "../../flow/grants/useSpenders";
import { periodInWords } from "../../flow/grants/words";
import { ErrandProgress } from "./ErrandProgress";

const STATES: Record<GrantState, { words: string; tone: string }> = {
  offered: { words: "Waiting", tone: "" },
  live: { words: "Live", tone: "good" },
  needs_float: { words: "Needs gas", tone: "caution" },
  not_upgraded: { words: "Needs a smart account", tone: "caution" },
  paused: { words: "Paused", tone: "caution" },
  revoked: { words: "Revoked", tone: "" },
  expired: { words: "Expired", tone: "" },
};

export function GrantRow({ grant, spenders }: { grant: OwnGrant; spenders: Spenders }): ReactNode {
  const { id, state, cap, period_seconds, left, expires_at, obstacle, risk, revocation } = grant;
  const [heading, errand] = [useId(), useErrand(spenders)];
  // The chain shows an allowance that is used up as it shows one that is revoked.
  const stateWords = state === "revoked" && cap === null ? "Ended" : STATES[state].words;
  return (
    <section className="stack tight grant" aria-labelledby={heading}>
      <div className="spread">
        <h4 id={heading}>
          {cap !== null && period_seconds !== null ? (
            <>
              <Quantity figure={figure(cap)} of={grant} /> every {periodInWords(period_seconds)}
            </>
          ) : (
            <Quantity figure="Allowance of" of={grant} />
          )}
        </h4>
        <span className={`tag ${STATES[state].tone}`} role="status">
          {stateWords}
        </span>
      </div>
      {!grant.verified && grant.token !== null && (
        <div className="inset caution">
          <p>Unverified token</p>
          <Address value={grant.token} />
        </div>
      )}
      {isInForce(grant) ? (
        <>
          <dl className="facts">
            <Fact label={cap === null ? "Left" : "Left this period"}>
              <Quantity figure={figure(left)} of={grant} />
            </Fact>
            <Fact label="Expires">{expires_at === null ? "Never" : dateAndTime(expires_at)}</Fact>
          </dl>
          {obstacle !== null && (
            <Notice tone="caution">
              This grant {obstacle}.
              {state === "not_upgraded" &&
                " Switch to a smart account in your wallet’s settings, or revoke this and make a plain allowance."}
            </Notice>
          )}
          <p className="hint">
            <bdi dir="ltr">{risk}</bdi>
          </p>
        </>
      ) : (
        <p className="hint">
          This grant {state === "revoked" && cap !== null ? "has been revoked" : obstacle}. Nothing more can
          be taken under it.
        </p>
      )}
      {revocation !== null && (
        <>
          <Button
            look="danger"
            busy={errand.busy}
            describedBy={heading}
            onClick={() => errand.start(grant, (means) => revoke(means, id, revocation))}
          >
            Revoke
          </Button>
          <ErrandProgress errand={errand} />
        </>
      )}
    </section>
  );
}

function figure(amount: string): string {
  return isUnlimited(amount) ? "Unlimited" : shortAmount(amount);
}
