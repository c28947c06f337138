import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { operatorApi } from "../../../api/operator";
import type { AuditPage } from "../../../api/types";
import { amendPlace, countIn } from "../../../lib/navigation";
import { useRead } from "../../../lib/useRead";
import { Button } from "../../../ui/Button";
import { Freshness } from "../../../ui/Freshness";
import { hrefOf, usePlace } from "../flow/place";
import { AuditEntry } from "./AuditEntry";
import { Link } from "./Link";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { Search } from "./Search";

export function AuditTrail(): ReactNode {
  const { find } = usePlace();
  return (
    <>
      <Search label="An address, a site, a flag or any id" />
      <Found key={find} find={find} />
    </>
  );
}

function Found({ find }: { find: string }): ReactNode {
  const wanted = countIn(usePlace().show);
  const live = useRead({
    queryKey: ["audit", find, wanted],
    queryFn: () => readTrail(find, wanted),
    placeholderData: keepPreviousData,
  });
  if (!live.value) return <Pending error={live.error} />;
  const { events, next_cursor, pages } = live.value;

  return (
    <Panel
      title={find ? "Entries found" : "Settings"}
      tag={
        find ? (
          <Link to={{ section: "audit" }}>Back to settings</Link>
        ) : (
          <Link to={{ section: "audit", find: "operator" }}>Only operators’ changes</Link>
        )
      }
    >
      <Freshness of={live} />
      <p className="hint">
        {events.length === 0 ? "Nothing is recorded." : "Newest first."}
        {!find && " Everything but the steps of actions: for those, find a customer or an action."}
        {find && events.length === 0 && " A name or an id has to be whole."}
      </p>
      {/^conn_/i.test(find) && (
        <div className="controls">
          <Link to={{ section: "actions", find }}>This connection’s actions</Link>
        </div>
      )}
      {events.map((event) => (
        <AuditEntry key={event.id} event={event} />
      ))}
      {next_cursor !== null && (
        <Button
          busy={pages < wanted}
          onClick={() => amendPlace(hrefOf({ section: "audit", find, show: String(pages + 1) }))}
        >
          Show older
        </Button>
      )}
    </Panel>
  );
}

/** Each time from the top, since new events push others over the end of a page that was read before. */
async function readTrail(find: string, pages: number): Promise<AuditPage & { pages: number }> {
  let trail = await operatorApi.audit(find);
  for (let read = 1; read < pages && trail.next_cursor !== null; read++) {
    const older = await operatorApi.audit(find, trail.next_cursor);
    trail = { ...older, events: [...trail.events, ...older.events] };
  }
  return { ...trail, pages };
}
