import type { ActionStatus, HistoryQuery } from "../../../api/types";
import { startOfDay } from "../../../format/time";
import { withQuery } from "../../../lib/navigation";
import { pathOf } from "./sections";

/** As the fields hold them: empty when unused, and with both days included. */
export const NO_FILTERS = {
  words: "",
  status: "",
  chain: "",
  wallet: "",
  connection: "",
  firstDay: "",
  lastDay: "",
};

export type Filters = typeof NO_FILTERS;

export function filtersIn(search: URLSearchParams): Filters {
  return Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, search.get(name) ?? ""])) as Filters;
}

/** `after` has the cursor of each page that was turned. */
export function historyHref(filters: Filters, after: string[] = []): string {
  return withQuery(pathOf("history"), { ...filters, after });
}

export function queryOf({ words, status, firstDay, lastDay, ...chosen }: Filters): HistoryQuery {
  return {
    ...chosen,
    words: words.trim(),
    status: (status || undefined) as ActionStatus | undefined,
    from: firstDay && startOfDay(firstDay),
    until: lastDay && startOfDay(lastDay, 1),
  };
}
