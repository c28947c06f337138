import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { useChainName } from "../../../account/useChainName";
import type { Permission } from "../../../api/types";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/Disclosure";
import { Form } from "../../../ui/Form";
import { SelectField } from "../../../ui/SelectField";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { allows } from "../flow/permissions";
import { useChange, useFormChange } from "../flow/useChange";
import { signingWallets } from "../flow/wallets";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";
import { Confirmation } from "./Confirmation";
import { SettingSwitch } from "./SettingSwitch";
import { BuysFromX } from "./x/BuysFromX";

type FunctionPermission = Extract<Permission, { kind: "function" }>;

export function Permissions(): ReactNode {
  const { account } = useDashboard();
  const { permissions, x_username } = account;
  if (signingWallets(account).length === 0 && permissions.length === 0) return null;
  const [mayBurn, mayLaunch] = [allows(account, "burn"), allows(account, "launch")];
  const lead = (
    <p className="hint">
      These need your signature unless you allow them here. Your limits still apply, and a call that approves
      a spender or pays a stranger still comes to you.
    </p>
  );
  return (
    <Card title="Burns, launches and contract calls" lead={lead}>
      <section className="stack">
        <SettingSwitch
          label="Burn tokens unattended"
          on={mayBurn}
          flip={mayBurn ? { kind: "disallow", permission: { kind: "burn" } } : { kind: "allow_burning" }}
        >
          What is burned is gone for good.
        </SettingSwitch>
        <SettingSwitch
          label="Launch tokens unattended"
          on={mayLaunch}
          flip={
            mayLaunch ? { kind: "disallow", permission: { kind: "launch" } } : { kind: "allow_launching" }
          }
        >
          A launch cannot be undone, and your wallet is its creator for all to see.
        </SettingSwitch>
        {x_username !== null && <BuysFromX username={x_username} />}
      </section>
      {permissions.map(
        ({ permission, signature }) =>
          permission.kind === "function" && (
            <AllowedFunction
              key={[permission.chain, permission.contract, permission.selector].join()}
              permission={permission}
              name={signature ?? permission.selector}
            />
          ),
      )}
      <NewFunction />
    </Card>
  );
}

function AllowedFunction({ permission, name }: { permission: FunctionPermission; name: string }): ReactNode {
  const change = useChange();
  const [asking, setAsking] = useState(false);
  return (
    <section className="stack tight">
      <div className="spread">
        <h3 className="function">{name}</h3>
        <Button look="link" onClick={() => setAsking(true)}>
          Remove
        </Button>
      </div>
      <Address value={permission.contract} />
      <p className="hint">On {useChainName(permission.chain)}, with any arguments.</p>
      {asking && (
        <Confirmation
          question="Remove this permission?"
          yes="Yes, remove it"
          change={change}
          onYes={() => change.submit({ kind: "disallow", permission })}
          onNo={() => setAsking(false)}
        >
          <p className="hint">Each call of this function will then need your signature.</p>
        </Confirmation>
      )}
    </section>
  );
}

function NewFunction(): ReactNode {
  const networks = useAccount().site.chains.map(({ key, name }) => ({ key, label: name }));
  const blank = { chain: networks[0]?.key ?? "", contract: "", function: "" };
  const [typed, setTyped] = useState(blank);
  const change = useFormChange(["contract", "function"], () => setTyped(blank));

  function edit(edits: Partial<typeof blank>): void {
    setTyped({ ...typed, ...edits });
    change.drop();
  }

  return (
    <section>
      <Disclosure summary="Allow a function">
        <div className="stack">
          <Form
            action="Allow this function"
            busy={change.busy}
            ready={typed.contract.trim() !== "" && typed.function.trim() !== ""}
            onSubmit={() => change.submit({ kind: "allow_function", ...typed })}
          >
            <SelectField
              label="Network"
              value={typed.chain}
              options={networks}
              onChange={(chain) => edit({ chain })}
            />
            <TextField
              label="Contract address"
              value={typed.contract}
              error={change.faults.contract}
              onChange={(contract) => edit({ contract })}
            />
            <TextField
              label="Function"
              value={typed.function}
              error={change.faults.function}
              onChange={(text) => edit({ function: text })}
              hint="Such as claim() or stake(uint256), or a selector."
            />
          </Form>
          <ChangeProgress change={change} />
        </div>
      </Disclosure>
    </section>
  );
}
