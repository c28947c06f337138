import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import type { TraceKind } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { useRead } from "../../../../lib/useRead";
import { forPeople, KINDS } from "../../../../trace/kinds";
import { Card } from "../Card";

const REFRESH_MS = 30_000;

export function RecentTraces(): ReactNode {
  const { value: traces = [] } = useRead({
    queryKey: ["traces"],
    queryFn: accountApi.traces,
    refetchInterval: REFRESH_MS,
  });
  if (traces.length === 0) return null;
  return (
    <Card
      title="Recent traces"
      lead={<p className="hint">Funds that your AI clients followed, newest first.</p>}
    >
      {traces.map(({ run_id, kind, created_at, summary }) => (
        <section key={run_id} className="stack tight">
          <div className="spread">
            <a href={`/traces/${run_id}`}>{KINDS[kind as TraceKind]}</a>
            <time className="hint" dateTime={created_at}>
              {dateAndTime(created_at)}
            </time>
          </div>
          <p className="hint">{forPeople(summary)}</p>
        </section>
      ))}
    </Card>
  );
}
