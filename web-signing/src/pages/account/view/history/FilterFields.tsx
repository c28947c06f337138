import { type ReactNode, useId } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { accountApi } from "../../../../api/account";
import type { AskerView } from "../../../../api/types";
import { date } from "../../../../format/time";
import { useRead } from "../../../../lib/useRead";
import { Button } from "../../../../ui/Button";
import { Disclosure } from "../../../../ui/Disclosure";
import { SelectField } from "../../../../ui/SelectField";
import { TextField } from "../../../../ui/TextField";
import { useDashboard } from "../../flow/dashboard";
import { type Filters, NO_FILTERS } from "../../flow/filters";
import { walletAddresses, walletLabel } from "../../flow/wallets";
import { ACTION_STATUSES } from "./statuses";

type Choice = { name: keyof Filters; label: string; options: { key: string; label: string }[] };
type Props = { filters: Filters; onChange: (filters: Filters) => void };

const REFRESH_MS = 60_000;

export function FilterFields({ filters, onChange }: Props): ReactNode {
  const { site } = useAccount();
  const { account } = useDashboard();
  const askers =
    useRead({ queryKey: ["askers"], queryFn: accountApi.askers, refetchInterval: REFRESH_MS }).value ?? [];
  const edit = (name: keyof Filters) => (value: string) => onChange({ ...filters, [name]: value });
  const { words, ...others } = filters;
  const inUse = Object.values(others).filter(Boolean).length;
  const choices: Choice[] = [
    {
      name: "status",
      label: "Status",
      options: Object.entries(ACTION_STATUSES).map(([key, status]) => ({ key, label: status.words })),
    },
    { name: "chain", label: "Network", options: site.chains.map(({ key, name }) => ({ key, label: name })) },
    {
      name: "wallet",
      label: "Wallet",
      options: walletAddresses(account).map((key) => ({ key, label: walletLabel(account, key) })),
    },
    {
      name: "connection",
      label: "Client",
      options: askers.map((asker) => ({ key: asker.id, label: labelOf(asker, askers) })),
    },
  ];

  return (
    <>
      <TextField
        label="Search"
        hint="A token, a recipient, a client, an address or a transaction’s hash."
        value={words}
        onChange={edit("words")}
      />
      <Disclosure summary={inUse === 0 ? "Filters" : `Filters (${inUse})`}>
        <div className="history-filters">
          {choices.map(({ name, label, options }) => (
            <SelectField
              key={name}
              label={label}
              value={filters[name]}
              options={[{ key: "", label: "Any" }, ...options]}
              onChange={edit(name)}
            />
          ))}
          <DayField label="First day" value={filters.firstDay} onChange={edit("firstDay")} />
          <DayField label="Last day" value={filters.lastDay} onChange={edit("lastDay")} />
        </div>
        <div className="spread">
          <p className="hint">Days are in your time zone.</p>
          <Button look="link" onClick={() => onChange(NO_FILTERS)}>
            Clear filters
          </Button>
        </div>
      </Disclosure>
    </>
  );
}

/** A client that was connected again has the same name as before. */
function labelOf({ id, name, created_at, is_revoked }: AskerView, all: AskerView[]): string {
  const hasNamesake = all.some((other) => other.name === name && other.id !== id);
  const notes = [is_revoked && "revoked", hasNamesake && `made ${date(created_at)}`].filter(Boolean);
  return notes.length === 0 ? name : `${name} (${notes.join(", ")})`;
}

type DayProps = { label: string; value: string; onChange: (day: string) => void };

function DayField({ label, value, onChange }: DayProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="control">
        {/* With no maximum, the field takes a year of six digits. */}
        <input
          id={id}
          type="date"
          max="2999-12-31"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      </div>
    </div>
  );
}
