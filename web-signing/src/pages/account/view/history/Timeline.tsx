import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import { timeToTheSecond } from "../../../../format/time";
import { useRead } from "../../../../lib/useRead";
import { linesOf } from "../../flow/timeline";
import { ReadProgress } from "../ReadProgress";

const REFRESH_MS = 30_000;

export function Timeline({ action, endsInOrders }: { action: string; endsInOrders: boolean }): ReactNode {
  const live = useRead({
    queryKey: ["timeline", action],
    queryFn: () => accountApi.timeline(action),
    refetchInterval: REFRESH_MS,
  });
  return (
    <div className="stack tight">
      <ReadProgress of={live} />
      <ol className="timeline" aria-label="Timeline">
        {linesOf(live.value ?? [], endsInOrders).map(({ at, words }, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: moments are only ever added at the end.
          <li key={position}>
            <p>{words}</p>
            <time dateTime={at}>{timeToTheSecond(at)}</time>
          </li>
        ))}
      </ol>
    </div>
  );
}
