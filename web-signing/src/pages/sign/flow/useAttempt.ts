import type { Connection } from "@wagmi/core";
import { useEffect, useState } from "react";
import { api } from "../../../api/client";
import type { ActionView, QuoteView, Signing, SiteChain } from "../../../api/types";
import { messageOf } from "../../../lib/messageOf";
import { hasReachedOrders } from "../../../nft/orders";
import { ensureChain, providerOf } from "../../../wallet/connection";
import type { Provider } from "../../../wallet/provider";
import { followBatch } from "./batch";
import { type CountersignOutcome, countersign } from "./countersign";
import type { Feed } from "./feed";
import { askAgain, handOff, type Outcome, type Target } from "./handoff";
import type { Outbox } from "./outbox";
import { confirmedSteps, hasEnded } from "./progress";

/** How far this tab has got with the current step. */
export type Attempt =
  { phase: "idle" | "switching" | "claiming" | "prompting" | "approving" } | Outcome | CountersignOutcome;

export type Sign = (
  connection: Connection,
  chain: SiteChain,
  quote: QuoteView,
  asBatch: boolean,
) => Promise<void>;

export type AskAgain = (connection: Connection, chain: SiteChain) => Promise<void>;

const IDLE: Attempt = { phase: "idle" };

export function isPreparing({ phase }: Attempt): boolean {
  return phase === "switching" || phase === "claiming";
}

export function walletWasAsked({ phase }: Attempt): boolean {
  return ["prompting", "approving", "sent", "possibly_sent", "signed", "possibly_signed"].includes(phase);
}

/** The wallet has answered this tab, and the server or the network has yet to catch up. */
export function isAnswerOnItsWay({ phase }: Attempt, { status }: ActionView): boolean {
  return phase === "signed" || (phase === "sent" && status === "signing");
}

export function useAttempt(
  feed: Feed,
  outbox: Outbox,
  { action, quote, blocker, is_contract_wallet }: Signing,
): [Attempt, Sign, AskAgain] {
  const step = confirmedSteps(action);
  const open = action.status === "awaiting_wallet";
  // Kept with its step, because the chain can move on while a wallet still has not answered.
  const [state, setState] = useState({ step, open, attempt: IDLE });

  if (state.step !== step || state.open !== open) {
    const reopened = open && (walletWasAsked(state.attempt) || state.attempt.phase === "claimed_elsewhere");
    setState({ step, open, attempt: state.step !== step || reopened ? IDLE : state.attempt });
  } else if (blocker && state.attempt.phase === "wallet_busy") {
    // The notice that names the other request takes over, and goes when that does.
    setState({ step, open, attempt: IDLE });
  }

  // Leaving now would lose the wallet's answer: an order's signature, or the only quick way to reopen the link.
  // A contract wallet may not answer until all of its owners have signed, and nobody is kept here for that.
  const awaitingAnswer =
    state.attempt.phase === "claiming" ||
    (state.attempt.phase === "prompting" &&
      !is_contract_wallet &&
      (action.status === "signing" || (hasReachedOrders(action) && !hasEnded(action))));
  useEffect(() => {
    if (!awaitingAnswer) return;
    const warn = (event: BeforeUnloadEvent): void => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [awaitingAnswer]);

  const isUnseen = action.status === "signing" || action.status === "unresolved";
  const batch = isUnseen && state.attempt.phase === "sent" ? state.attempt.batch : undefined;
  useEffect(() => {
    if (!batch) return;
    const following = new AbortController();
    void followBatch(batch, outbox, following.signal).then((ending) => {
      if (ending === "failed" && !following.signal.aborted)
        setState((latest) => ({ ...latest, attempt: { phase: "possibly_sent" } }));
    });
    return () => following.abort();
  }, [batch, outbox]);

  const show = (attempt: Attempt): void =>
    setState((latest) => (latest.step === step ? { ...latest, attempt } : latest));
  const showPrompt = (): void => show({ phase: "prompting" });
  const showFailure = (error: unknown): void => show({ phase: "not_asked", message: messageOf(error) });

  async function prepare({ connector }: Connection, chain: SiteChain): Promise<[Target, Provider]> {
    show({ phase: "switching" });
    await ensureChain(connector, chain);
    show({ phase: "claiming" });
    const target = { locator: feed.locator, wallet: action.wallet, chainId: chain.chain_id };
    return [target, await providerOf(connector)];
  }

  const sign: Sign = async (connection, chain, { id: quoteId, countersignature }, asBatch) => {
    try {
      if (countersignature !== null) {
        showPrompt();
        const approval = { owner: connection.accounts[0], quoteId, typedData: countersignature };
        const provider = await providerOf(connection.connector);
        return show(await countersign(approval, provider, feed, () => show({ phase: "approving" })));
      }
      const [target, provider] = await prepare(connection, chain);
      const outcome = await handOff({ ...target, quoteId, asBatch }, provider, outbox, showPrompt);
      show(outcome);
      // What stopped it may be news to the page: another request of the wallet, or a price that has moved.
      if (outcome.phase === "wallet_busy") api.signing(feed.locator).then(feed.accept, () => {});
      if (outcome.phase === "not_asked" && !outcome.quoteId)
        api.quote(feed.locator).then(feed.accept, () => {});
    } catch (error) {
      showFailure(error);
    }
  };

  const again: AskAgain = (connection, chain) =>
    prepare(connection, chain)
      .then(([target, provider]) => askAgain(target, provider, outbox, showPrompt))
      .then(show, showFailure);

  const { attempt } = state;
  const isDisproved = "quoteId" in attempt && attempt.quoteId !== quote?.id;
  return [isDisproved ? IDLE : attempt, sign, again];
}
