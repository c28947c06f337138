import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { ReportState } from "../../../../api/types";
import { useRead } from "../../../../lib/useRead";
import { useConsole } from "../../flow/console";
import { figure } from "../../flow/figures";
import { goTo, oneOf, usePlace } from "../../flow/place";
import { Choice } from "../Choice";
import { Pager } from "../Pager";
import { Panel } from "../Panel";
import { Pending } from "../Pending";
import { Report } from "./Report";

const STATES: Record<ReportState, string> = {
  pending: "Pending",
  accepted: "Accepted",
  rejected: "Rejected",
};
const REFRESH_MS = 15_000;

export function Reports(): ReactNode {
  const { recountReports } = useConsole();
  const { show, after } = usePlace();
  const [state, cursor] = [oneOf(STATES, show, "pending"), after.at(-1)];
  const { value, error, reread } = useRead({
    queryKey: ["reports", state, cursor],
    queryFn: async () => ({ state, cursor, ...(await operatorApi.reports({ state, cursor })) }),
    refetchInterval: REFRESH_MS,
    // The count stays while another page is read.
    placeholderData: keepPreviousData,
  });
  const page = value?.state === state && value.cursor === cursor ? value : null;

  async function refreshWithCount(): Promise<void> {
    await Promise.all([reread(), recountReports()]);
  }

  const tag = value && (
    <span className={value.pending > 0 ? "tag caution" : "tag"}>{figure(value.pending)} pending</span>
  );
  return (
    <Panel title="Reports" tag={tag}>
      <Choice
        label="State"
        options={STATES}
        value={state}
        onChange={(chosen) => goTo({ section: "screening", show: chosen })}
      />
      {(!page || error !== null) && <Pending error={error} />}
      {page && <p className="hint">{page.reports.length === 0 ? "No reports here." : order(state)}</p>}
      {page?.reports.map((report) => (
        <Report key={report.id} report={report} onChanged={refreshWithCount} />
      ))}
      <Pager next={page?.next_cursor} />
    </Panel>
  );
}

function order(state: ReportState): string {
  return state === "pending"
    ? "Oldest first. A report blocks nothing until it is accepted."
    : "Newest first.";
}
