import "./history.css";
import { type ReactNode, useRef } from "react";
import { accountApi, historyFileUrl } from "../../../../api/account";
import { amendPlace, goTo, useSearchParams } from "../../../../lib/navigation";
import { useDraft } from "../../../../lib/useDraft";
import { useRead } from "../../../../lib/useRead";
import { useTask } from "../../../../lib/useTask";
import { Notice } from "../../../../ui/Notice";
import { filtersIn, historyHref, queryOf } from "../../flow/filters";
import { Card } from "../Card";
import { ExportLink } from "../ExportLink";
import { Pager } from "../Pager";
import { ReadProgress } from "../ReadProgress";
import { FilterFields } from "./FilterFields";
import { HistoryRow } from "./HistoryRow";

const REFRESH_MS = 10_000;

export function HistoryCard(): ReactNode {
  const search = useSearchParams();
  const [filters, cursors] = [filtersIn(search), search.getAll("after")];
  const typed = useDraft(filters, (chosen) => amendPlace(historyHref(chosen)));
  const isFiltered = Object.values(filters).some(Boolean);
  const exporting = useTask();
  const top = useRef<HTMLDivElement>(null);

  const query = { ...queryOf(filters), cursor: cursors.at(-1) };
  const live = useRead({
    queryKey: ["history", query],
    queryFn: () => accountApi.history(query),
    refetchInterval: REFRESH_MS,
  });
  const { entries, next_cursor: older } = live.value ?? {};

  function turnTo(turned: string[]): void {
    goTo(historyHref(filters, turned));
    top.current?.focus();
  }

  // A press on the link applies what was just typed, so it must outlast the reading that follows.
  const download = (entries ? entries.length > 0 : isFiltered) && (
    <ExportLink
      href={historyFileUrl(queryOf(typed.value))}
      fileName="countersign-history.csv"
      task={exporting}
    />
  );
  const lead = (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears its fields lose the focus.
    <div className="stack history-top" ref={top} tabIndex={-1} onBlur={typed.flush}>
      {exporting.error && <Notice tone="danger">{exporting.error}</Notice>}
      <FilterFields filters={typed.value} onChange={typed.edit} />
      <ReadProgress of={live} />
      {entries?.length === 0 && (
        <p className="hint" role="status">
          {isFiltered
            ? "No action matches these filters."
            : "Nothing yet. Whatever you or your AI clients ask for will be listed here."}
        </p>
      )}
    </div>
  );
  return (
    <Card title="History" tag={download} lead={lead}>
      {entries !== undefined && entries.length > 0 && (
        <ul className="history" aria-label="Actions">
          {entries.map((entry) => (
            <HistoryRow key={entry.action.action_id} entry={entry} />
          ))}
        </ul>
      )}
      <Pager cursors={cursors} older={older} onTurn={turnTo} />
    </Card>
  );
}
