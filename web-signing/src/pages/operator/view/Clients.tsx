import type { ReactNode } from "react";
import { operatorApi } from "../../../api/operator";
import type { ClientStanding } from "../../../api/types";
import { useRead } from "../../../lib/useRead";
import { Fact } from "../../../ui/Fact";
import { figure } from "../flow/figures";
import { usePlace } from "../flow/place";
import { Entry } from "./Entry";
import { Link } from "./Link";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { Search } from "./Search";
import { StandingTag, Suspension } from "./Suspension";

export function Clients(): ReactNode {
  const { find } = usePlace();
  return (
    <>
      <Search label="A client’s name, host or id" />
      <Found key={find} find={find} />
    </>
  );
}

function Found({ find }: { find: string }): ReactNode {
  const {
    value: clients,
    error,
    reread,
  } = useRead({ queryKey: ["clients", find], queryFn: () => operatorApi.clients(find) });
  if (!clients) return <Pending error={error} />;
  const none = find
    ? "No client matches."
    : "No AI client has registered yet. API keys belong to their customer.";
  return (
    <Panel title="OAuth clients">
      <p className="hint">
        {clients.length === 0
          ? none
          : "Up to 100: the suspended, then the most connected. A client chooses its own name, so go by its id."}
      </p>
      {clients.map((client) => (
        <Client key={client.id} client={client} onChanged={reread} />
      ))}
    </Panel>
  );
}

function Client({
  client,
  onChanged,
}: {
  client: ClientStanding;
  onChanged: () => Promise<void>;
}): ReactNode {
  const { id, name, host, connections, suspended_because } = client;
  const suspended = suspended_because !== null;
  return (
    <Entry title={name} tag={<StandingTag suspended={suspended} />}>
      <dl className="facts aligned">
        {suspended && (
          <Fact label="Suspended for">
            <bdi>{suspended_because}</bdi>
          </Fact>
        )}
        <Fact label="Id">
          <code>{id}</code>
        </Fact>
        {host && (
          <Fact label="Host" note={!id.startsWith("https://") && "Not checked"}>
            <bdi>{host}</bdi>
          </Fact>
        )}
        <Fact label="Connections">{figure(connections)}</Fact>
      </dl>
      <div className="controls">
        <Link to={{ section: "actions", find: id }}>Its actions</Link>
        <Link to={{ section: "audit", find: id }}>Its audit trail</Link>
      </div>
      <Suspension subject={{ client: id }} suspended={suspended} onChanged={onChanged} />
    </Entry>
  );
}
