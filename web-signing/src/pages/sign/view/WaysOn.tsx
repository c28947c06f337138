import { type ReactNode, useState } from "react";
import { api } from "../../../api/client";
import type { Signing, Unanswered } from "../../../api/types";
import { dateAndTime } from "../../../format/time";
import { useTask } from "../../../lib/useTask";
import { hasReachedOrders } from "../../../nft/orders";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/Disclosure";
import { Notice } from "../../../ui/Notice";
import type { Feed } from "../flow/feed";
import { type AskAgain, type Attempt, isPreparing } from "../flow/useAttempt";
import { SignerGate } from "./SignerGate";

type Props = { feed: Feed; signing: Signing; unanswered: Unanswered; attempt: Attempt; onAskAgain: AskAgain };

/** What the person can do about a payload that their wallet has not answered for. */
export function WaysOn({ feed, signing, unanswered, attempt, onAskAgain }: Props): ReactNode {
  const isOrder = hasReachedOrders(signing.action);
  if (unanswered.is_abandoned) return <StillPossible isOrder={isOrder} deadline={unanswered.deadline} />;
  // A Safe answers with a hash of its own, which is no transaction's.
  const sentAs = signing.is_contract_wallet ? null : unanswered.sent_as;
  const ways = (
    <div className="stack tight">
      <p className="hint">{outlook(signing, unanswered, isOrder)}</p>
      {sentAs && <Address value={sentAs} />}
      {unanswered.can_be_shown_again && (
        <SignerGate signing={signing}>
          {(connection, chain) => (
            <Button
              look="primary"
              busy={isPreparing(attempt)}
              onClick={() => void onAskAgain(connection, chain)}
            >
              Ask my wallet again
            </Button>
          )}
        </SignerGate>
      )}
      {/* A wallet that sends through a private relay is right to have nothing that our node has seen. */}
      {(!unanswered.sent_as || signing.action.status === "unresolved") && (
        <StopWaiting feed={feed} isOrder={isOrder} wasSent={unanswered.sent_as !== null} />
      )}
    </div>
  );
  // The first click's own release is no lost prompt.
  if (isPreparing(attempt) && !unanswered.can_be_shown_again) return null;
  return attempt.phase === "prompting" ? (
    <Disclosure summary="No prompt in your wallet?">{ways}</Disclosure>
  ) : (
    ways
  );
}

function outlook(
  { is_contract_wallet }: Signing,
  { can_be_shown_again, sent_as, deadline }: Unanswered,
  isOrder: boolean,
): string {
  if (sent_as && is_contract_wallet) {
    const lapse = deadline ? ` It cannot go through after ${dateAndTime(deadline)}.` : "";
    return `Your wallet has taken the request. To call it off, reject it there.${lapse}`;
  }
  if (sent_as) return "Your wallet sent it as this transaction. You can speed it up or cancel it there.";
  if (!can_be_shown_again) {
    return "This page does not ask your wallet a second time, because it might then act on both requests.";
  }
  return isOrder
    ? "Asking again is safe: it is the same order, however often you sign it."
    : "Asking again is safe: this step only approves. Confirming it twice costs a second network fee, and can leave the approval open.";
}

type StopProps = { feed: Feed; isOrder: boolean; wasSent: boolean };

/** The question opens below its button, so that the second half of a double click cannot answer it. */
function StopWaiting({ feed, isOrder, wasSent }: StopProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const task = useTask();
  return (
    <>
      <Button disabled={task.busy} onClick={() => setAsking(!asking)}>
        {asking ? "Keep waiting" : wasSent ? "My wallet has dropped it" : "My wallet has nothing"}
      </Button>
      {asking && (
        <>
          <Notice tone="caution" alert>
            <strong>Stopping cancels nothing in your wallet</strong>
            <p>
              {isOrder
                ? "If your wallet did sign the order, whoever has that signature can take it."
                : "Look at its activity first. If this is pending or sent there, keep waiting: with a new request as well, you would pay twice."}
            </p>
          </Notice>
          {task.error && <Notice tone="danger">{task.error}</Notice>}
          <Button
            look="danger"
            busy={task.busy}
            onClick={() => task.run(() => api.stopWaiting(feed.locator).then(feed.accept))}
          >
            Stop waiting
          </Button>
        </>
      )}
    </>
  );
}

function StillPossible({ isOrder, deadline }: { isOrder: boolean; deadline: string | null }): ReactNode {
  return (
    <Notice tone="info">
      {isOrder ? (
        <>
          To be sure that nobody can take the order, <a href="/account/nfts">cancel it under NFTs</a>.
        </>
      ) : (
        "If your wallet shows this after all, reject it there. If it is sent, this page and your history will say so."
      )}
      {deadline && (
        <p>
          It cannot go through after <time dateTime={deadline}>{dateAndTime(deadline)}</time>.
        </p>
      )}
    </Notice>
  );
}
