import type { ReactNode } from "react";
import { useChainName } from "../../../account/useChainName";
import type { ActionView, ApprovalEffect, Effect, Signing } from "../../../api/types";
import { routeOf } from "../../../bridge/crossing";
import { dollars, elidedAmount, isLess, isUnlimited, shortAmount } from "../../../format/amount";
import { isFirstBuy } from "../../../launch/launch";
import { ApprovedQuantity } from "../../../nft/ApprovedQuantity";
import { approvesItems, isItem, lotsOf } from "../../../nft/items";
import { Address } from "../../../ui/Address";
import { Icon } from "../../../ui/Icon";
import { Quantity } from "../../../ui/Quantity";
import { hasEnded } from "../flow/progress";
import { effectKey, type Setback } from "../flow/terms";
import { ItemMovement } from "./ItemMovement";
import { Party } from "./Party";

const VERBS = {
  pay: { ahead: "You pay", done: "You paid", never: "You would have paid" },
  send: { ahead: "You send", done: "You sent", never: "You would have sent" },
  sell: { ahead: "You sell", done: "You sold", never: "You would have sold" },
  receive: { ahead: "You receive", done: "You received", never: "You would have received" },
  approve: { ahead: "You approve", done: "You approved", never: "You would have approved" },
} as const;

function wording(verb: keyof typeof VERBS, { basis }: Effect | ApprovalEffect, action: ActionView): string {
  return VERBS[verb][basis === "actual" ? "done" : hasEnded(action) ? "never" : "ahead"];
}

/** What leaves, what arrives and what is approved. */
export function Effects({
  signing: { action, quote },
  setbacks,
}: {
  signing: Signing;
  setbacks: Setback[];
}): ReactNode {
  const leaving = action.effects.filter(({ direction }) => direction === "out");
  const arriving = action.effects.filter(({ direction }) => direction === "in");
  // Across two chains, what arrived on the second is then spent there, so the server's order is kept.
  const effects = action.bridge ? action.effects : [...leaving, ...arriving];
  return (
    <>
      <Movements
        effects={effects}
        action={action}
        isOrder={Boolean(quote?.orders_expire_at)}
        setbacks={setbacks}
      />
      {action.approvals.map((approval) => (
        <Approval
          key={[approval.token, approval.spender, approval.amount].join()}
          approval={approval}
          action={action}
        />
      ))}
    </>
  );
}

type MovementsProps = { effects: Effect[]; action: ActionView; isOrder: boolean; setbacks: Setback[] };

export function Movements({ effects, action, isOrder, setbacks }: MovementsProps): ReactNode {
  return lotsOf(effects).map((lot) => {
    const [effect] = lot;
    const key = effectKey(effect);
    if (isItem(effect)) {
      const verb = effect.direction === "in" ? "receive" : effect.recipient || action.call ? "send" : "sell";
      return (
        <ItemMovement key={key} items={lot} lead={wording(verb, effect, action)} isBounded={!action.call} />
      );
    }
    return (
      <Movement
        key={key}
        effect={effect}
        action={action}
        isOrder={isOrder}
        worsened={setbacks.some((setback) => setback.key === key)}
      />
    );
  });
}

function Movement({
  effect,
  action,
  isOrder,
  worsened,
}: {
  effect: Effect;
  action: ActionView;
  /** An order names its price, so nothing is estimated. */
  isOrder: boolean;
  worsened: boolean;
}): ReactNode {
  const { amount, limit, recipient, delivered } = effect;
  const chainName = useChainName(effect.chain);
  const arrives = effect.direction === "in";
  const simulated = effect.basis === "simulated";
  const memos = (action.parts ?? [])
    .filter(
      (part) =>
        part.status === "waiting" && part.recipient === recipient && part.label.includes(effect.symbol),
    )
    .flatMap(({ memo }) => memo ?? []);
  const isNew = isFirstBuy(action, effect);
  const isEstimate = simulated && !isOrder && !isNew;
  // Nothing holds a contract that the client chose to a limit, so none is promised.
  const showsLimit = isEstimate && !action.call && limit !== null && (arrives || isLess(amount, limit));

  return (
    <section className="effect">
      <span className={arrives ? "emblem good" : "emblem"}>
        <Icon name={arrives ? "arrowDown" : "arrowUp"} />
      </span>
      <div>
        <h2>
          {wording(arrives ? "receive" : recipient ? "send" : "pay", effect, action)}
          {routeOf(action) !== null && ` on ${chainName}`}
          {isEstimate && (arrives || showsLimit) && " (estimated)"}
        </h2>
        <div className="spread">
          <p className="figure">
            <Quantity figure={shortAmount(amount)} of={effect} />
          </p>
          <p className="worth">{effect.usd_value === null ? "No price" : dollars(effect.usd_value)}</p>
        </div>
        {showsLimit && (
          <p className={worsened ? "limit worsened" : "limit"}>
            {arrives ? "Minimum received" : "Maximum spent"}{" "}
            <strong>
              <Quantity figure={shortAmount(limit, arrives ? "down" : "up")} of={effect} />
            </strong>
          </p>
        )}
        {isNew && simulated && (
          <p className="limit">
            This is your first buy of the new token, made before anybody else can trade it.
          </p>
        )}
        {memos.length > 0 && (
          <p className="limit">
            Memo: <bdi>{memos.join(" / ")}</bdi>
          </p>
        )}
        {delivered !== undefined && (
          <p className="limit">
            Of this, the recipient {simulated ? "gets" : "got"}{" "}
            <strong>
              <Quantity figure={shortAmount(delivered)} of={effect} />
            </strong>
          </p>
        )}
      </div>
      {recipient && <Party lead="To" name={effect.recipient_name} address={recipient} />}
      {!effect.verified && !isNew && (
        <div className="inset caution">
          <p>
            <strong>Unverified token.</strong> Anyone can use this name, so check the contract.
          </p>
          {effect.token && <Address value={effect.token} />}
        </div>
      )}
    </section>
  );
}

function Approval({ approval, action }: { approval: ApprovalEffect; action: ActionView }): ReactNode {
  return (
    <section className="effect">
      <span className={isUnlimited(approval.amount) ? "emblem danger" : "emblem"}>
        <Icon name={isUnlimited(approval.amount) ? "alert" : "lock"} />
      </span>
      <div>
        <h2>{wording("approve", approval, action)}</h2>
        <p className="figure minor">
          <ApprovedQuantity approval={approval} figure={elidedAmount(approval.amount)} />
        </p>
        {approval.amount === "all" && (
          <p className="limit">This covers those that you get later too, until you revoke it.</p>
        )}
      </div>
      <Party
        lead={approvesItems(approval) ? "For transfer by" : "For spending by"}
        name={approval.spender_name}
        address={approval.spender}
      />
    </section>
  );
}
