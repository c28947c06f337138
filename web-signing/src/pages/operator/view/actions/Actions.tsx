import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { ActionsQuery } from "../../../../api/types";
import { useRead } from "../../../../lib/useRead";
import { Freshness } from "../../../../ui/Freshness";
import { counted } from "../../flow/figures";
import { queryAt } from "../../flow/filters";
import { usePlace } from "../../flow/place";
import { Link } from "../Link";
import { Pager } from "../Pager";
import { Panel } from "../Panel";
import { Pending } from "../Pending";
import { Search } from "../Search";
import { Action } from "./Action";
import { Filters } from "./Filters";

/** A filter that matches little reads much, so this is not asked as often as the other sections. */
const REFRESH_MS = 15_000;

export function Actions(): ReactNode {
  const query = queryAt(usePlace());
  return (
    <>
      <Search label="A customer’s wallet, a transaction, or any id" fromFirstPage />
      <Filters query={query} />
      <Found query={query} />
    </>
  );
}

function Found({ query }: { query: ActionsQuery }): ReactNode {
  const live = useRead({
    queryKey: ["actions", query],
    queryFn: () => operatorApi.actions(query),
    refetchInterval: REFRESH_MS,
  });
  if (!live.value) return <Pending error={live.error} />;
  const { actions, next_cursor } = live.value;
  const isFiltered = Object.values(query).some((value) => value !== undefined);
  const shown = `${counted(actions.length, "action")}${next_cursor || query.cursor ? " on this page" : ""}, the newest first.`;
  return (
    <Panel title="Actions" tag={isFiltered && <Link to={{ section: "actions" }}>Show all actions</Link>}>
      <Freshness of={live} />
      <p className="hint">
        {actions.length > 0 ? shown : isFiltered ? "No action matches." : "Nobody has asked for one yet."}
      </p>
      {actions.map((action) => (
        <Action key={action.action_id} action={action} />
      ))}
      <Pager next={next_cursor} />
    </Panel>
  );
}
