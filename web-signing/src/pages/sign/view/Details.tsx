import type { ReactNode } from "react";
import { RequesterFacts } from "../../../account/RequesterFacts";
import type { Signing } from "../../../api/types";
import { useNetworks } from "../../../bridge/useNetworks";
import { dollars, percent, shortAmount } from "../../../format/amount";
import { Address } from "../../../ui/Address";
import { Fact } from "../../../ui/Fact";
import { hasEnded } from "../flow/progress";
import { ExactFigures } from "./ExactFigures";
import { PriceCheck } from "./PriceCheck";

export function Details({
  signing: { action, quote, requester, embedded, is_permitted },
}: {
  signing: Signing;
}): ReactNode {
  const networks = useNetworks(action);
  const fee = action.network_fee;
  const slippage = hasEnded(action) ? null : (quote?.slippage_bps ?? null);
  const impact = hasEnded(action) ? null : (quote?.price_impact_bps ?? null);
  const ofFloor = hasEnded(action) ? null : (quote?.share_of_floor_bps ?? null);
  const isFree = fee?.amount === "0" && Boolean(quote?.orders_expire_at);
  const poolFee = hasEnded(action) ? null : (quote?.pool_fee_bps ?? null);
  const bridgeFee = hasEnded(action) && !action.bridge ? null : quote?.particulars.bridge_fee;

  return (
    <section className="stack">
      <dl className="facts">
        {slippage !== null && <Fact label="Slippage limit">{percent(slippage)}</Fact>}
        {impact !== null && <Fact label="Price impact">{impact === 0 ? "< 0.01%" : percent(impact)}</Fact>}
        {poolFee !== null && <Fact label="Pool fee (included)">{percent(poolFee)}</Fact>}
        {bridgeFee && (
          <Fact
            label="Bridge fee (included)"
            note={bridgeFee.share_bps === 0 ? "< 0.01%" : percent(bridgeFee.share_bps)}
          >
            {shortAmount(bridgeFee.amount)} {bridgeFee.symbol}
          </Fact>
        )}
        {ofFloor !== null && <PriceCheck action={action} shareBps={ofFloor} />}
        {isFree && <Fact label="Network fee">None: signing an order is free</Fact>}
        {fee && !isFree && (
          <Fact
            label={fee.basis === "actual" ? "Network fee paid" : "Network fee (est.)"}
            note={fee.usd_value && dollars(fee.usd_value)}
          >
            {shortAmount(fee.amount)} {fee.symbol}
          </Fact>
        )}
        {action.memo && (
          <Fact label="Memo">
            <bdi>{action.memo}</bdi>
          </Fact>
        )}
        <Fact label="Network">{networks}</Fact>
        <Fact
          label="Wallet"
          note={is_permitted ? "Your own wallet, under a grant" : embedded && "Your embedded wallet"}
        >
          <Address value={action.wallet} />
        </Fact>
        <RequesterFacts requester={requester} callbackLabel="Connected via" />
      </dl>
      {requester.kind === "oauth" && requester.host_is_checked && requester.callback_is_local && (
        <p className="hint">Any program on your device could have connected under this client’s name.</p>
      )}
      <ExactFigures action={action} />
    </section>
  );
}
