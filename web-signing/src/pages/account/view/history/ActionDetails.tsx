import { Fragment, type ReactNode } from "react";
import type { ActionView, ApprovalEffect, HistoryEntry, TransactionView } from "../../../../api/types";
import { isDeposit, routeOf } from "../../../../bridge/crossing";
import { useNetworks } from "../../../../bridge/useNetworks";
import { dollars, exactAmount, withGroupedDollars } from "../../../../format/amount";
import { launchedToken } from "../../../../launch/launch";
import { ApprovedQuantity } from "../../../../nft/ApprovedQuantity";
import { approvesItems } from "../../../../nft/items";
import { OrderList } from "../../../../nft/OrderList";
import { hasReachedOrders, orderStepWords } from "../../../../nft/orders";
import { PartList } from "../../../../parts/PartList";
import { Address } from "../../../../ui/Address";
import { Fact } from "../../../../ui/Fact";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { Quantity } from "../../../../ui/Quantity";
import { useDashboard } from "../../flow/dashboard";
import { walletLabel } from "../../flow/wallets";
import { Delivery } from "./Delivery";
import { EffectFacts } from "./EffectFacts";
import { Fill } from "./Fill";
import { TRANSACTION_STATUSES } from "./statuses";
import { Timeline } from "./Timeline";

export function ActionDetails({
  entry: { action, by_link, under_grant, fills },
}: {
  entry: HistoryEntry;
}): ReactNode {
  const { account } = useDashboard();
  const networks = useNetworks(action);
  const launched = launchedToken(action);
  const fee = action.network_fee;
  const signed = by_link && !under_grant ? "By you" : "Unattended";
  const notes = [...action.reasons, ...action.warnings];
  return (
    <div className="history-details">
      <div className="stack">
        {action.message && (
          <Notice
            tone={action.status === "failed" || action.status === "rejected" ? "danger" : "info"}
            alert={false}
          >
            <bdi dir="ltr">{withGroupedDollars(action.message)}</bdi>
          </Notice>
        )}
        {action.orders && action.orders.length > 0 && <OrderList orders={action.orders} />}
        {action.parts && <PartList parts={action.parts} />}
        <dl className="facts">
          {launched && (
            <Fact label="New token">
              <Address value={launched} />
            </Fact>
          )}
          <EffectFacts effects={action.effects} namesChain={routeOf(action) !== null} />
          {action.approvals.map((approval) => (
            <ApprovalFact
              key={[approval.token, approval.spender, approval.amount].join()}
              approval={approval}
            />
          ))}
          {fee?.basis === "actual" && (
            <Fact label="Network fee" note={fee.usd_value && dollars(fee.usd_value)}>
              <Quantity figure={exactAmount(fee.amount)} of={fee} />
            </Fact>
          )}
          {action.memo && (
            <Fact label="Memo">
              <bdi>{action.memo}</bdi>
            </Fact>
          )}
          <Fact label="From" note={networks}>
            {walletLabel(account, action.wallet)}
          </Fact>
          {action.transactions.length > 0 && (
            <Fact label="Signed" note={under_grant && "Sent by your spender under a grant"}>
              {signed}
            </Fact>
          )}
        </dl>
        {action.transactions.map((transaction) => (
          <Fragment key={[transaction.step, transaction.hash].join()}>
            <Transaction transaction={transaction} action={action} />
            {action.bridge && isDeposit(action, transaction) && <Delivery bridge={action.bridge} />}
          </Fragment>
        ))}
        {fills.map((fill) => (
          <Fill key={fill.order_hash} fill={fill} />
        ))}
        {notes.map(({ code, message }) => (
          <p className="hint" key={code + message}>
            <bdi dir="ltr">{withGroupedDollars(message)}</bdi>
          </p>
        ))}
        {action.status === "awaiting_wallet" && action.signing_url && (
          <a className="button" href={action.signing_url}>
            Review
          </a>
        )}
      </div>
      {/* A change in the action means that its timeline has grown. */}
      <Timeline
        key={[action.status, action.stage, action.finalized, action.bridge?.status].join()}
        action={action.action_id}
        endsInOrders={hasReachedOrders(action)}
      />
    </div>
  );
}

function ApprovalFact({ approval }: { approval: ApprovalEffect }): ReactNode {
  const { basis, amount, spender, spender_name } = approval;
  return (
    <Fact
      label={basis === "actual" ? "Approved" : "Would approve"}
      note={
        <>
          For {approvesItems(approval) ? "transfer" : "spending"} by{" "}
          {spender_name ? <Name>{spender_name}</Name> : <Address value={spender} />}
        </>
      }
    >
      <ApprovedQuantity approval={approval} figure={exactAmount(amount)} />
    </Fact>
  );
}

function Transaction({
  transaction,
  action,
}: {
  transaction: TransactionView;
  action: ActionView;
}): ReactNode {
  const { label, status, hash, block_number, explorer_url } = transaction;
  return (
    <div className="inset">
      <bdi dir="ltr">{label}</bdi>
      <p className="hint">
        {orderStepWords(action, transaction) ?? TRANSACTION_STATUSES[status]}
        {block_number !== null && ` in block ${block_number.toLocaleString("en-US")}`}
      </p>
      {hash && <Address value={hash} />}
      {explorer_url && (
        <a href={explorer_url} target="_blank" rel="noreferrer">
          View in the explorer
        </a>
      )}
    </div>
  );
}
