import type { ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { operatorApi } from "../../../api/operator";
import type { Backlog, Health } from "../../../api/types";
import { useRead } from "../../../lib/useRead";
import { Freshness } from "../../../ui/Freshness";
import { Icon } from "../../../ui/Icon";
import { Notice } from "../../../ui/Notice";
import { chainStatus, concerns } from "../flow/concerns";
import { useConsole } from "../flow/console";
import { age, figure } from "../flow/figures";
import { ChainPanel } from "./ChainPanel";
import { Link } from "./Link";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { Stat } from "./Stat";
import { Troubled } from "./Troubled";

export function Overview(): ReactNode {
  const live = useRead({ queryKey: ["health"], queryFn: operatorApi.health });
  const health = live.value;
  if (!health) return <Pending error={live.error} />;
  return (
    <>
      <Freshness of={live} />
      <Attention health={health} stale={live.error !== null} />
      <Queue backlog={health.backlog} />
      <div className="halves">
        {health.chains.map((chain) => (
          <ChainPanel key={chain.chain} health={chain} status={chainStatus(chain, health.troubled)} />
        ))}
      </div>
      <Troubled health={health} />
    </>
  );
}

function Attention({ health, stale }: { health: Health; stale: boolean }): ReactNode {
  const { chains } = useAccount().site;
  const nameOf = (key: string): string => chains.find((chain) => chain.key === key)?.name ?? key;
  const { flags, pendingReports } = useConsole();
  const found = concerns({ health, flags, pendingReports: pendingReports ?? 0 }, nameOf);
  // Old or missing figures are no ground for an all-clear.
  if ((stale || pendingReports === null) && found.length === 0) return null;
  return (
    <section className="stack tight concerns" aria-label="Needs attention">
      {found.length === 0 && (
        <div className="notice good">
          <Icon name="check" />
          <strong>Nothing needs your attention</strong>
        </div>
      )}
      {found.map(({ tone, title, advice, to }) => (
        <Notice key={title} tone={tone}>
          <strong>{to ? <Link to={to}>{title}</Link> : title}</strong>
          <p>{advice}</p>
        </Notice>
      ))}
    </section>
  );
}

function Queue({ backlog }: { backlog: Backlog }): ReactNode {
  const { workers, queued, oldest_queued_seconds, webhooks_due, push_due, telegram_due } = backlog;
  return (
    <Panel title="Queue">
      <dl className="stats">
        <Stat label="Workers" value={figure(workers)} alarming={workers === 0} />
        <Stat label="Runs waiting" value={figure(queued)} />
        <Stat label="Longest wait" value={queued === 0 ? "None" : age(oldest_queued_seconds)} />
        <Stat label="Notices due" value={figure(webhooks_due + push_due + telegram_due)} />
      </dl>
    </Panel>
  );
}
