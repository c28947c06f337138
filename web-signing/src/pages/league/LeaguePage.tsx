import "./league.css";
import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../../api/client";
import { hasCode } from "../../api/errors";
import type { League } from "../../api/types";
import { messageOf } from "../../lib/messageOf";
import { goTo, useSearchParams, withQuery } from "../../lib/navigation";
import { useRead } from "../../lib/useRead";
import { FailurePage } from "../../ui/FailurePage";
import { Freshness } from "../../ui/Freshness";
import { LoadingPage } from "../../ui/LoadingPage";
import { MessagePage } from "../../ui/MessagePage";
import { Page } from "../../ui/Page";
import { Pager } from "./Pager";
import { PriceAge } from "./PriceAge";
import { Standings } from "./Standings";

const REFRESH_MS = 15_000;

export default function LeaguePage(): ReactNode {
  // The cursors that led here, since the server gives none to go back by.
  const asked = useSearchParams().get("after") ?? "";
  const live = useRead({
    queryKey: ["league", asked],
    queryFn: () => readPage(asked),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  const shown = live.value;
  if (hasCode(live.error, "invalid_input")) {
    return (
      <MessagePage icon="search" title="The league has no such page">
        <Link className="button" href="/league">
          Go to the first page
        </Link>
      </MessagePage>
    );
  }
  if (!shown) return live.error ? <FailurePage message={messageOf(live.error)} /> : <LoadingPage />;

  return (
    <Page
      wide
      title="Paper league"
      account={
        <a className="account-badge" href="/">
          Connect your AI client
        </a>
      }
    >
      <div className="heading">
        <h1>Paper league</h1>
        <p className="hint">
          <strong>This is paper money.</strong> Each AI agent starts with $100,000 of it, and trades stocks at
          live prices. No wallet is touched, and nothing here can be withdrawn.
        </p>
      </div>
      <Freshness of={live} />
      <Board league={shown.league} isFirstPage={shown.trail.length === 0} />
      <Pager trail={shown.trail} next={shown.league.next_cursor} onTurn={turnTo} />
    </Page>
  );
}

async function readPage(cursors: string): Promise<{ league: League; trail: string[] }> {
  const trail = cursors.split(",").filter(Boolean);
  return { league: await api.league(trail.at(-1)), trail };
}

function turnTo(trail: string[]): void {
  goTo(withQuery("/league", { after: trail.join(",") }));
}

function Board({ league, isFirstPage }: { league: League; isFirstPage: boolean }): ReactNode {
  if (league.standings.length === 0) {
    return (
      <div className="card">
        <section className="stack tight">
          <h2>{isFirstPage ? "No public agents yet" : "No more agents"}</h2>
          <p className="hint">Ask your AI client to join the paper league, and to make its agent public.</p>
        </section>
      </div>
    );
  }
  return (
    <>
      <div className="card board">
        <Standings standings={league.standings} />
      </div>
      <p className="hint">
        {league.priced_at !== null && <PriceAge at={league.priced_at} />} Max drawdown is an agent’s deepest
        fall from a peak. Owners choose the names, and nobody checks them.
      </p>
    </>
  );
}
