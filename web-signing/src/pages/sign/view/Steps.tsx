import { Fragment, type ReactNode } from "react";
import type { Signing, TransactionStatus } from "../../../api/types";
import { isDeposit } from "../../../bridge/crossing";
import { orderStepWords } from "../../../nft/orders";
import { Disclosure } from "../../../ui/Disclosure";
import { Icon, type IconName } from "../../../ui/Icon";
import { confirmedSteps, isWithOwners, stepsOf } from "../flow/progress";
import { CrossingStep } from "./CrossingStep";
import { Hash } from "./Hash";

/** More would push the button that signs them off the screen. */
const MOST_UNFOLDED = 6;

type Look = { words: string; icon: IconName; tone: string };

const LOOKS: Record<TransactionStatus, Look> = {
  with_wallet: { words: "With your wallet", icon: "wallet", tone: "current" },
  pending: { words: "Waiting for a block", icon: "clock", tone: "current" },
  confirmed: { words: "Confirmed", icon: "check", tone: "good" },
  signed: { words: "Signed, with no transaction", icon: "check", tone: "good" },
  reverted: { words: "Reverted", icon: "cross", tone: "danger" },
  unresolved: { words: "Not seen on the network", icon: "alert", tone: "caution" },
  replaced: { words: "Replaced by another transaction", icon: "cross", tone: "caution" },
  expired: { words: "Expired without reaching a block", icon: "clock", tone: "" },
};

const WITH_OWNERS: Look = { words: "With your wallet’s owners", icon: "wallet", tone: "current" };

/** `ready` is how many of the steps ahead the next click signs. */
export function Steps({ signing, ready }: { signing: Signing; ready: number }): ReactNode {
  const { action, quote, embedded } = signing;
  const steps = stepsOf(signing);
  const next = steps.find(({ transaction }) => transaction === null);
  // A lone step that has not begun is already named by the title or the button.
  if (steps.length === 0 || (steps.length === 1 && next)) return null;

  const list = (
    <ol className="steps" aria-label="Steps">
      {steps.map((step) => {
        const current = !embedded && next && step.number >= next.number && step.number < next.number + ready;
        const status = step.transaction?.status;
        const look =
          status && (status === "unresolved" && isWithOwners(signing) ? WITH_OWNERS : LOOKS[status]);
        const isOrders = Boolean(quote?.orders_expire_at) && step === steps.at(-1);
        const ahead = embedded && !isOrders ? "Still to send" : current ? "Ready to sign" : "Still to sign";
        return (
          <Fragment key={step.number}>
            <li aria-current={current && step === next ? "step" : undefined}>
              <span className={`marker ${look?.tone ?? (current ? "current" : "")}`} aria-hidden="true">
                {look ? <Icon name={look.icon} /> : step.number}
              </span>
              <div>
                <bdi className="step-label" dir="ltr">
                  {step.label}
                </bdi>
                <p className="hint">
                  {(step.transaction && orderStepWords(action, step.transaction)) ?? look?.words ?? ahead}
                  {step.transaction?.block_number != null &&
                    ` in block ${step.transaction.block_number.toLocaleString("en-US")}`}
                </p>
                {step.transaction && (
                  <Hash hash={step.transaction.hash} url={step.transaction.explorer_url} />
                )}
              </div>
            </li>
            {action.bridge && isDeposit(action, step.transaction) && <CrossingStep bridge={action.bridge} />}
          </Fragment>
        );
      })}
    </ol>
  );
  if (steps.length <= MOST_UNFOLDED) return list;
  return (
    <Disclosure summary={`${confirmedSteps(action)} of ${steps.length} steps confirmed`}>{list}</Disclosure>
  );
}
