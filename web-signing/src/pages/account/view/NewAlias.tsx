import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { Form } from "../../../ui/Form";
import { SelectField } from "../../../ui/SelectField";
import { TextField } from "../../../ui/TextField";
import { useFormChange } from "../flow/useChange";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";

const BLANK = { alias: "", address: "", chain: "" };

export function NewAlias(): ReactNode {
  const [typed, setTyped] = useState(BLANK);
  const chains = useAccount().site.chains.map(({ chain_id, name }) => ({
    key: String(chain_id),
    label: `Only on ${name}`,
  }));
  const [added, setAdded] = useState(false);
  const change = useFormChange(["alias", "address"], () => {
    setTyped(BLANK);
    setAdded(true);
  });

  function edit(edits: Partial<typeof BLANK>): void {
    setTyped({ ...typed, ...edits });
    setAdded(false);
    change.drop();
  }

  function add(): void {
    const { alias, address, chain } = typed;
    change.submit({ kind: "add_alias", alias, address, chain_id: chain === "" ? undefined : Number(chain) });
  }

  const lead = (
    <>
      <Form
        action="Add this name"
        busy={change.busy}
        ready={typed.alias.trim() !== "" && typed.address.trim() !== ""}
        onSubmit={add}
      >
        <TextField
          label="Name"
          value={typed.alias}
          error={change.faults.alias}
          onChange={(alias) => edit({ alias })}
        />
        <TextField
          label="Address"
          value={typed.address}
          error={change.faults.address}
          onChange={(address) => edit({ address })}
        />
        <SelectField
          label="Chain"
          value={typed.chain}
          options={[{ key: "", label: "On any chain" }, ...chains]}
          onChange={(chain) => edit({ chain })}
        />
      </Form>
      <ChangeProgress change={change} />
      <p className="hint" aria-live="polite">
        {added && <strong>Added. </strong>}
        Your clients can use a name at once. It is not confirmed until you sign for it.
      </p>
    </>
  );
  return <Card title="Add a name" lead={lead} />;
}
