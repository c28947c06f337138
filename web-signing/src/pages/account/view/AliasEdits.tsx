import type { ReactNode } from "react";
import { accountApi } from "../../../api/account";
import type { ClientAddition } from "../../../api/types";
import { dateAndTime } from "../../../format/time";
import { useRead } from "../../../lib/useRead";
import { Address } from "../../../ui/Address";
import { Name } from "../../../ui/Name";
import { Card } from "./Card";

const REFRESH_MS = 10_000;

/** A client that has been talked into it can remove a name and add it again with a thief's address. */
export function AddedByClient({
  addition,
  isTrusted,
}: {
  addition: ClientAddition;
  isTrusted: boolean;
}): ReactNode {
  const { client, at, former_addresses: former } = addition;
  return (
    <>
      <p className="hint">
        Added by <Name>{client}</Name> on {dateAndTime(at)}.
      </p>
      {former.length > 0 && !isTrusted && (
        <div className="inset caution">
          <p>
            <strong>A client changed this name’s address.</strong> Unless you asked for that, remove the name.
            It stood for:
          </p>
          {former.map((address) => (
            <Address key={address} value={address} />
          ))}
        </div>
      )}
    </>
  );
}

export function AliasEdits(): ReactNode {
  const edits = useRead({
    queryKey: ["alias edits"],
    queryFn: accountApi.aliasEdits,
    refetchInterval: REFRESH_MS,
  }).value;
  if (!edits?.length) return null;
  const lead = (
    <ul className="rows airy">
      {edits.map(({ at, client, is_removal, alias, address }) => (
        <li key={at + alias}>
          <div>
            <p>
              <Name>{client}</Name> {is_removal ? "removed" : "added"}{" "}
              <strong>
                <Name>{alias}</Name>
              </strong>
            </p>
            <p className="hint">{dateAndTime(at)}</p>
            <Address value={address} />
          </div>
        </li>
      ))}
    </ul>
  );
  return <Card title="Changes by your clients" lead={lead} />;
}
