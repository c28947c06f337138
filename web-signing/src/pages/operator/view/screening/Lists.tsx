import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { ListRecord } from "../../../../api/types";
import { ago } from "../../../../format/time";
import { useRead } from "../../../../lib/useRead";
import { Fact } from "../../../../ui/Fact";
import { Notice } from "../../../../ui/Notice";
import { exactTime, figure } from "../../flow/figures";
import { Entry } from "../Entry";
import { Panel } from "../Panel";
import { Pending } from "../Pending";

const REFRESH_MS = 30_000;

export function Lists(): ReactNode {
  const { value: lists, error } = useRead({
    queryKey: ["lists"],
    queryFn: operatorApi.lists,
    refetchInterval: REFRESH_MS,
  });
  return (
    <Panel title="Imported lists">
      <p className="hint">
        {lists?.length === 0 && "None yet. "}Add one with <code>countersign admin lists import</code> or{" "}
        <code>countersign admin lists subscribe</code>.
      </p>
      {(!lists || error !== null) && <Pending error={error} />}
      {lists?.map((list) => (
        <List key={list.name} list={list} />
      ))}
    </Panel>
  );
}

function List({
  list: { name, host, entries, imported_at, checked_at, problem },
}: {
  list: ListRecord;
}): ReactNode {
  return (
    <Entry title={name} tag={<span className="tag">{host ? "Subscribed" : "From a file"}</span>}>
      {problem && (
        <Notice tone="caution">
          <strong>Its last update failed, so it may be out of date</strong>
          <p>{problem}</p>
        </Notice>
      )}
      <dl className="facts aligned">
        <Fact label="Entries">{figure(entries)}</Fact>
        <Fact label="Imported" note={exactTime(imported_at)}>
          {ago(imported_at, Date.now())}
        </Fact>
        {host && (
          <Fact label="From" note={`Checked ${ago(checked_at, Date.now())}`}>
            <bdi>{host}</bdi>
          </Fact>
        )}
      </dl>
    </Entry>
  );
}
