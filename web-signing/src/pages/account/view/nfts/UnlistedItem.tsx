import { type ReactNode, useState } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { useTask } from "../../../../lib/useTask";
import { Disclosure } from "../../../../ui/Disclosure";
import { Form } from "../../../../ui/Form";
import { Notice } from "../../../../ui/Notice";
import { SelectField } from "../../../../ui/SelectField";
import { TextField } from "../../../../ui/TextField";
import { useDashboard } from "../../flow/dashboard";
import { walletLabel, withdrawableWallets } from "../../flow/wallets";
import { withdrawItem } from "../../flow/withdrawItem";
import { RecipientField } from "../RecipientField";

const FIELDS = [
  {
    name: "contract_address",
    label: "Contract address",
    hint: "The collection’s, as a block explorer shows it.",
  },
  { name: "token_id", label: "Token id", hint: undefined },
  { name: "quantity", label: "How many", hint: "Of an ERC-1155 item, a number or all." },
] as const;

/** The way out for an item that the index has missed. It needs only the chain. */
export function UnlistedItem(): ReactNode {
  const { account } = useDashboard();
  const networks = useAccount().site.chains.map(({ key, name }) => ({ key, label: name }));
  const wallets = withdrawableWallets(account);
  const [item, setItem] = useState({
    chain: networks[0]?.key ?? "",
    contract_address: "",
    token_id: "",
    quantity: "1",
  });
  const [chosen, setChosen] = useState("");
  const [recipient, setRecipient] = useState("");
  const source = wallets.find(({ address }) => address === chosen) ?? wallets[0];
  const isAtPrivy = source?.kind === "privy_embedded";
  const task = useTask([...FIELDS.map(({ name }) => name), ...(isAtPrivy ? ["recipient"] : [])]);
  if (!source) return null;

  function edit(edits: Partial<typeof item>): void {
    setItem({ ...item, ...edits });
    task.clear();
  }

  return (
    <section>
      <Disclosure summary="Withdraw an item that is not listed">
        <Form
          action="Review withdrawal"
          busy={task.busy}
          ready
          onSubmit={() => task.run(() => withdrawItem(source, item, recipient))}
        >
          {wallets.length > 1 && (
            <SelectField
              label="Wallet"
              value={source.address}
              options={wallets.map(({ address }) => ({ key: address, label: walletLabel(account, address) }))}
              onChange={setChosen}
            />
          )}
          <SelectField
            label="Network"
            value={item.chain}
            options={networks}
            onChange={(chain) => edit({ chain })}
          />
          {FIELDS.map(({ name, label, hint }) => (
            <TextField
              key={name}
              label={label}
              hint={hint}
              value={item[name]}
              error={task.faults[name]}
              onChange={(text) => edit({ [name]: text })}
            />
          ))}
          {isAtPrivy && <RecipientField value={recipient} onChange={setRecipient} task={task} />}
          {task.error && <Notice tone="danger">{task.error}</Notice>}
        </Form>
      </Disclosure>
    </section>
  );
}
