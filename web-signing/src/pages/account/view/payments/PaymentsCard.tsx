import { type ReactNode, useState } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { accountApi } from "../../../../api/account";
import type { Payment } from "../../../../api/types";
import { useTask } from "../../../../lib/useTask";
import { Notice } from "../../../../ui/Notice";
import { SelectField } from "../../../../ui/SelectField";
import { TextField } from "../../../../ui/TextField";
import { useDashboard } from "../../flow/dashboard";
import { walletAddresses, walletLabel } from "../../flow/wallets";
import { Card } from "../Card";
import { Columns } from "../Columns";
import { CsvPicker } from "../CsvPicker";
import { ReadPayments } from "./ReadPayments";

export function PaymentsCard(): ReactNode {
  const { site } = useAccount();
  const { account } = useDashboard();
  const [chain, setChain] = useState(site.chains[0]?.key ?? "");
  const [wallet, setWallet] = useState(account.default_wallet);
  const [token, setToken] = useState("");
  const [read, setRead] = useState<{ name: string; payments: Payment[] } | null>(null);
  const reading = useTask(["token"]);

  async function take(file: File): Promise<void> {
    setRead({ name: file.name, payments: await accountApi.readPayments(file, chain, token) });
  }

  /** The file was read for the earlier choice. */
  function startingOver(set: (value: string) => void): (value: string) => void {
    return (value) => {
      if (reading.busy) return;
      set(value);
      setRead(null);
      reading.clear();
    };
  }

  const lead = (
    <>
      <p className="hint">
        A CSV file of up to 50 payments, with the columns <strong>recipient</strong> and{" "}
        <strong>amount</strong>, and perhaps <strong>token</strong> and <strong>memo</strong>. If any row is
        wrong, nothing is paid.
      </p>
      <SelectField
        label="Pay from"
        value={wallet}
        options={walletAddresses(account).map((key) => ({ key, label: walletLabel(account, key) }))}
        onChange={setWallet}
      />
      <SelectField
        label="Network"
        value={chain}
        options={site.chains.map(({ key, name }) => ({ key, label: name }))}
        onChange={startingOver(setChain)}
      />
      <TextField
        label="Token"
        value={token}
        error={reading.faults.token}
        onChange={startingOver(setToken)}
        hint="For rows that name none. Leave it empty if they all do."
      />
      <CsvPicker task={reading} onChoose={() => setRead(null)} onFile={take} />
      {reading.error && <Notice tone="danger">{reading.error}</Notice>}
    </>
  );
  return (
    <Columns
      left={<Card title="Pay from a file" lead={lead} />}
      right={read && <ReadPayments {...read} chain={chain} wallet={wallet} />}
    />
  );
}
