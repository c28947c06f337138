import { type ReactNode, useState } from "react";
import { ScopeList } from "../../../account/ScopeList";
import type { KeyRequest } from "../../../api/types";
import { Disclosure } from "../../../ui/Disclosure";
import { Form } from "../../../ui/Form";
import { Name } from "../../../ui/Name";
import { Notice } from "../../../ui/Notice";
import { SelectField } from "../../../ui/SelectField";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { useFormChange } from "../flow/useChange";
import { ChangeProgress } from "./ChangeProgress";
import { NewSecret } from "./NewSecret";

const BLANK: KeyRequest = { name: "", scopes: ["read"], days: 30 };
const LIFETIMES = [7, 30, 90, 365].map((days) => ({ key: String(days), label: `${days} days` }));

export function NewKey(): ReactNode {
  const { scopes, connections } = useDashboard().account;
  const [key, setKey] = useState(BLANK);
  const [secret, setSecret] = useState<string | null>(null);
  const [earlier, setEarlier] = useState(connections);
  const change = useFormChange(["name"], (made) => {
    setSecret(made);
    setKey(BLANK);
  });

  function edit(edits: Partial<KeyRequest>): void {
    setKey({ ...key, ...edits });
    change.drop();
  }

  function make(): void {
    setEarlier(connections);
    change.submit({ kind: "create_key", key });
  }

  // A key that appears after a failure was made all the same, and the only copy of its secret was in the lost answer.
  const lost =
    change.error !== null &&
    connections.find(
      ({ id, requester }) => requester.kind === "api_key" && earlier.every((old) => old.id !== id),
    );

  if (secret !== null) {
    return <NewSecret noun="API key" secret={secret} onSaved={() => setSecret(null)} />;
  }
  return (
    <section>
      <Disclosure summary="Make an API key">
        <div className="stack">
          <Form
            action="Make the key"
            busy={change.busy}
            ready={key.name.trim() !== "" && key.scopes.length > 0}
            onSubmit={make}
          >
            <TextField
              label="Name of the key"
              value={key.name}
              error={change.faults.name}
              onChange={(name) => edit({ name })}
              hint="Signing pages show it as who is asking."
            />
            <ScopeList scopes={scopes} chosen={key.scopes} onChange={(chosen) => edit({ scopes: chosen })} />
            <SelectField
              label="Expires after"
              value={String(key.days)}
              options={LIFETIMES}
              onChange={(days) => edit({ days: Number(days) })}
            />
          </Form>
          {lost ? (
            <Notice tone="caution" alert>
              The key <Name>{lost.requester.name}</Name> was made, but its secret never reached this page and
              cannot be shown again. Revoke it above, and make another.
            </Notice>
          ) : (
            <ChangeProgress change={change} />
          )}
        </div>
      </Disclosure>
    </section>
  );
}
