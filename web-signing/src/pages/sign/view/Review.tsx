import type { ReactNode } from "react";
import { AccountBadge } from "../../../account/AccountBadge";
import { api } from "../../../api/client";
import type { Signing } from "../../../api/types";
import { useTask } from "../../../lib/useTask";
import { OrderList } from "../../../nft/OrderList";
import { hasReachedOrders } from "../../../nft/orders";
import { PartList } from "../../../parts/PartList";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { Page } from "../../../ui/Page";
import type { Feed } from "../flow/feed";
import type { Outbox } from "../flow/outbox";
import { hasEnded } from "../flow/progress";
import { isAnswerOnItsWay, isPreparing, useAttempt, walletWasAsked } from "../flow/useAttempt";
import { useBatching } from "../flow/useBatching";
import { useBlockerWatch } from "../flow/useBlockerWatch";
import { useRequote } from "../flow/useRequote";
import { useSecondsLeft } from "../flow/useSecondsLeft";
import { useTermsGuard } from "../flow/useTermsGuard";
import { AttemptNotice } from "./AttemptNotice";
import { BlockerNotice } from "./BlockerNotice";
import { Cautions } from "./Cautions";
import { ContractCall } from "./ContractCall";
import { Details } from "./Details";
import { Effects } from "./Effects";
import { Heading } from "./Heading";
import { headlineOf } from "./headline";
import { LaunchedToken } from "./LaunchedToken";
import { LaunchFigures } from "./LaunchFigures";
import { NoFirstBuy } from "./NoFirstBuy";
import { OrderTerms } from "./OrderTerms";
import { Sequel } from "./Sequel";
import { SetbackNotice } from "./SetbackNotice";
import { SignControl } from "./SignControl";
import { Status } from "./Status";
import { Steps } from "./Steps";
import { Totals } from "./Totals";
import { WaysOn } from "./WaysOn";

type Props = { feed: Feed; outbox: Outbox; signing: Signing; reconnecting: boolean; clockOffsetMs: number };

export function Review({ feed, outbox, signing, reconnecting, clockOffsetMs }: Props): ReactNode {
  const { action, quote, unanswered, blocker } = signing;
  const [attempt, sign, askAgain] = useAttempt(feed, outbox, signing);
  const batching = useBatching(signing, attempt);
  const guard = useTermsGuard(signing);
  const rejection = useTask();
  const awaitingWallet = action.status === "awaiting_wallet";
  const secondsLeft = useSecondsLeft(awaitingWallet ? action.expires_at : null, clockOffsetMs);

  const open = awaitingWallet && secondsLeft !== 0 && !walletWasAsked(attempt);
  const preparing = isPreparing(attempt);
  useRequote(feed, open && !preparing);
  useBlockerWatch(feed, open && blocker !== null);

  const headline = headlineOf(signing, attempt, secondsLeft === 0);
  // While the wallet is being asked, its orders would only repeat the preview.
  const orders = action.status === "signing" && hasReachedOrders(action) ? [] : (action.orders ?? []);

  return (
    <Page wide title={headline.title} status={action.status} account={<AccountBadge />}>
      <Heading signing={signing} headline={headline} secondsLeft={open ? secondsLeft : null} />
      <div className="review">
        <div className="card">
          <LaunchedToken action={action} />
          {quote?.particulars.launch && <LaunchFigures terms={quote.particulars.launch} />}
          <NoFirstBuy action={action} />
          <OrderTerms signing={signing} />
          <Totals action={action} />
          {orders.length > 0 && (
            <section>
              <OrderList orders={orders} />
            </section>
          )}
          {action.parts?.some(({ status }) => status !== "waiting") && (
            <section>
              <PartList parts={action.parts} />
            </section>
          )}
          <Effects signing={signing} setbacks={open ? guard.setbacks : []} />
          {quote?.particulars.sequel && !hasEnded(action) && (
            <Sequel action={action} sequel={quote.particulars.sequel} />
          )}
          {action.call && <ContractCall call={action.call} />}
          <Details signing={signing} />
        </div>
        <div className="card decision">
          <section className="stack">
            <Status headline={headline} reconnecting={reconnecting} />
            <Steps signing={signing} ready={open ? (batching.stepsInNextPrompt ?? 1) : 0} />
            <Cautions action={action} />
            <AttemptNotice attempt={attempt} signing={signing} />
            {unanswered && !isAnswerOnItsWay(attempt, action) && (
              <WaysOn
                feed={feed}
                signing={signing}
                unanswered={unanswered}
                attempt={attempt}
                onAskAgain={askAgain}
              />
            )}
            {open && (
              <>
                {blocker && <BlockerNotice blocker={blocker} clockOffsetMs={clockOffsetMs} />}
                <SetbackNotice setbacks={guard.setbacks} />
                {rejection.error && <Notice tone="danger">{rejection.error}</Notice>}
                <div className="stack tight">
                  <SignControl
                    signing={signing}
                    batching={batching}
                    busy={preparing}
                    held={guard.holdSign || rejection.busy}
                    onSign={sign}
                  />
                  <Button
                    busy={rejection.busy}
                    disabled={attempt.phase === "claiming" || guard.holdReject}
                    onClick={() => rejection.run(() => api.reject(feed.locator).then(feed.accept))}
                  >
                    Reject
                  </Button>
                </div>
              </>
            )}
            {["owner", "x", "mandates"].includes(signing.requester.kind) && hasEnded(action) && (
              <a className="button" href="/account">
                Back to your account
              </a>
            )}
          </section>
        </div>
      </div>
    </Page>
  );
}
