import { type ReactNode, useId } from "react";
import { useChainName } from "../../../../account/useChainName";
import { accountApi } from "../../../../api/account";
import type { OwnOrder, WalletNfts } from "../../../../api/types";
import { exactAmount } from "../../../../format/amount";
import { dateAndTime } from "../../../../format/time";
import type { Read } from "../../../../lib/useRead";
import { useTask } from "../../../../lib/useTask";
import { ORDER_STATES } from "../../../../nft/orders";
import { Button } from "../../../../ui/Button";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { useDashboard } from "../../flow/dashboard";
import { signingLink } from "../../flow/signingLink";
import { walletLabel } from "../../flow/wallets";
import { Card } from "../Card";
import { ReadProgress } from "../ReadProgress";
import { UnverifiedCollection } from "./UnverifiedCollection";

export function OpenOrders({ live, isPaged }: { live: Read<WalletNfts[]>; isPaged: boolean }): ReactNode {
  const lead = (
    <>
      <p className="hint">
        {live.value?.every(({ orders }) => orders.length === 0) && (
          <strong>{isPaged ? "None on this page. " : "No open orders. "}</strong>
        )}
        Anyone can take a listing or an offer of yours until it ends. Cancelling one costs a network fee.
      </p>
      <ReadProgress of={live} />
    </>
  );
  return (
    <Card title="Open orders" lead={lead}>
      {live.value?.flatMap((place) =>
        place.orders.map((order) => <Entry key={order.order_hash} place={place} order={order} />),
      )}
    </Card>
  );
}

function Entry({ place: { wallet, chain }, order }: { place: WalletNfts; order: OwnOrder }): ReactNode {
  const { collection, token_id, price, order_hash, protocol_address } = order;
  const { account } = useDashboard();
  const chainName = useChainName(chain);
  const heading = useId();
  const task = useTask();
  const { words, tone } = ORDER_STATES[order.status];
  const caution = cautionOf(order);

  // Each click may have a fresh id, since nothing changes before its link is signed.
  async function review(): Promise<void> {
    const request = { client_request_id: crypto.randomUUID(), chain, wallet, order_hash, protocol_address };
    location.assign(await signingLink(() => accountApi.cancelOrder(request)));
  }

  return (
    <section className="stack tight">
      <h3 id={heading}>
        {order.side === "listing" ? "Listing of " : "Offer on "}
        {token_id === null && "any item of "}
        <Name>{collection.name}</Name>
        {token_id !== null && ` #${token_id}`}
      </h3>
      <div className="spread">
        <p>
          {exactAmount(price.amount)} {price.currency} <span className={`tag ${tone}`}>{words}</span>
        </p>
        <Button look="link" describedBy={heading} busy={task.busy} onClick={() => task.run(review)}>
          {task.busy ? "Preparing…" : "Cancel order"}
        </Button>
      </div>
      <p className="hint">
        Until {dateAndTime(order.expires_at)}. {walletLabel(account, wallet)}, on {chainName}.
      </p>
      {caution && <Notice tone="caution">{caution}</Notice>}
      <UnverifiedCollection collection={collection} />
      {task.error && <Notice tone="danger">{task.error}</Notice>}
    </section>
  );
}

/** These look dead, and are not. */
function cautionOf({ status, side, price }: OwnOrder): string | null {
  switch (status) {
    case "unbacked":
      return side === "listing"
        ? "The wallet no longer holds or approves this item. The listing comes back to life at this price if the item returns, unless you cancel it."
        : `The wallet no longer holds or approves enough ${price.currency}. The offer comes back to life if the funds return, unless you cancel it.`;
    case "unsigned":
      return "Your wallet was given this order, and no signature came back. If it was signed, it can be taken until you cancel it.";
    case "delisted":
      return "OpenSea no longer shows it, but whoever kept its signature may still take it until you cancel it.";
    default:
      return null;
  }
}
