import { Fragment, type ReactNode } from "react";
import type { ActionView } from "../../../api/types";
import { exactAmount, isLess } from "../../../format/amount";
import { isFirstBuy } from "../../../launch/launch";
import { ApprovedQuantity } from "../../../nft/ApprovedQuantity";
import { isItem, lotsOf } from "../../../nft/items";
import { LotQuantity } from "../../../nft/LotQuantity";
import { Address } from "../../../ui/Address";
import { Disclosure } from "../../../ui/Disclosure";
import { Fact } from "../../../ui/Fact";
import { Quantity } from "../../../ui/Quantity";
import { effectKey } from "../flow/terms";

export function ExactFigures({ action }: { action: ActionView }): ReactNode {
  const hasFigures = action.effects.length > 0 || action.approvals.length > 0 || action.network_fee !== null;
  if (!hasFigures) return null;
  return (
    <Disclosure summary="Exact figures">
      <dl className="facts">
        {lotsOf(action.effects).map((lot) => {
          const [effect] = lot;
          const { direction, amount, limit, token, multiplier } = effect;
          const arrives = direction === "in";
          return (
            <Fragment key={effectKey(effect)}>
              <Fact label={arrives ? "Arrives" : "Leaves"}>
                <LotQuantity lot={lot} />
              </Fact>
              {limit !== null &&
                !isItem(effect) &&
                !isFirstBuy(action, effect) &&
                !action.call &&
                (arrives || isLess(amount, limit)) && (
                  <Figure label={arrives ? "At least" : "At most"} amount={limit} of={effect} />
                )}
              {multiplier !== undefined && (
                <Fact label="Shares in one token" note="Your wallet may show tokens, not shares">
                  {exactAmount(multiplier)}
                </Fact>
              )}
              {token && !(isFirstBuy(action, effect) && effect.basis === "simulated") && (
                <Fact label="Contract">
                  <Address value={token} />
                </Fact>
              )}
            </Fragment>
          );
        })}
        {action.approvals.map((approval) => (
          <Fact key={[approval.token, approval.spender, approval.amount].join()} label="Approval">
            <ApprovedQuantity approval={approval} figure={exactAmount(approval.amount)} />
          </Fact>
        ))}
        {action.network_fee && (
          <Figure label="Fee" amount={action.network_fee.amount} of={action.network_fee} />
        )}
      </dl>
    </Disclosure>
  );
}

function Figure({
  label,
  amount,
  of,
}: {
  label: string;
  amount: string;
  of: { symbol: string; multiplier?: string };
}): ReactNode {
  return (
    <Fact label={label}>
      <Quantity figure={exactAmount(amount)} of={of} />
    </Fact>
  );
}
