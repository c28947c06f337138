import { type ReactNode, useId, useState } from "react";
import { RequesterFacts } from "../../../account/RequesterFacts";
import type { ConnectionView } from "../../../api/types";
import { exactDollars } from "../../../format/amount";
import { date, dateAndTime } from "../../../format/time";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/Disclosure";
import { Fact } from "../../../ui/Fact";
import { Form } from "../../../ui/Form";
import { Name } from "../../../ui/Name";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { useFormChange } from "../flow/useChange";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";
import { NewKey } from "./NewKey";
import { RevokeConnection } from "./RevokeConnection";
import { SingleClicks } from "./SingleClicks";

export function Connections(): ReactNode {
  const { connections } = useDashboard().account;
  const lead = (
    <p className="hint">
      {connections.length === 0
        ? "Nothing is connected to this account."
        : "Revoking one stops it at once, and cancels its unsigned actions. You choose which of its orders go on."}
    </p>
  );
  return (
    <Card title="Connections and API keys" lead={lead}>
      {connections.map((connection) => (
        <Connection key={connection.id} connection={connection} />
      ))}
      <NewKey />
    </Card>
  );
}

function Connection({ connection }: { connection: ConnectionView }): ReactNode {
  const { id, requester, scopes, daily_limit_usd, created_at, last_used_at, expires_at } = connection;
  const [limit, setLimit] = useState("");
  const [isRevoking, setRevoking] = useState(false);
  const limiting = useFormChange(["daily_limit_usd"], () => setLimit(""));
  const heading = useId();
  const isKey = requester.kind === "api_key";
  return (
    <section className="stack tight" aria-labelledby={heading}>
      <SingleClicks className="spread">
        <h3 id={heading}>
          <Name>{requester.name}</Name> {isKey && <span className="tag">API key</span>}
        </h3>
        <Button look="link" describedBy={heading} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
      </SingleClicks>
      {isRevoking && <RevokeConnection connection={connection} onClose={() => setRevoking(false)} />}
      <dl className="facts">
        <RequesterFacts requester={requester} callbackLabel="Connected via" />
        <Fact label="Scopes">{scopes.join(", ")}</Fact>
        <Fact label="Last used" note={`${isKey ? "Made" : "Connected"} ${date(created_at)}`}>
          {last_used_at ? dateAndTime(last_used_at) : "Never"}
        </Fact>
        {isKey && <Fact label="Expires">{expires_at ? date(expires_at) : "Never"}</Fact>}
        <Fact label="Its own daily limit">
          {daily_limit_usd === null ? "None" : exactDollars(daily_limit_usd)}
        </Fact>
      </dl>
      <Disclosure summary="Set its daily limit">
        <div className="stack">
          <Form
            action="Save its limit"
            busy={limiting.busy}
            ready={limit.trim() !== ""}
            onSubmit={() =>
              limiting.submit({ kind: "connection_limit", connection: id, daily_limit_usd: limit })
            }
          >
            <TextField
              label="Unattended spending by it"
              unit="$"
              inputMode="decimal"
              value={limit}
              error={limiting.faults.daily_limit_usd}
              onChange={(typed) => {
                limiting.drop();
                setLimit(typed);
              }}
              hint="In 24 hours. The account’s limits apply too."
            />
          </Form>
          {daily_limit_usd !== null && (
            <Button
              disabled={limiting.busy}
              onClick={() =>
                limiting.submit({ kind: "connection_limit", connection: id, daily_limit_usd: null })
              }
            >
              Remove its limit
            </Button>
          )}
          <ChangeProgress change={limiting} />
        </div>
      </Disclosure>
    </section>
  );
}
