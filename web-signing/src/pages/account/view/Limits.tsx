import { type ReactNode, useState } from "react";
import type { Adjustment } from "../../../api/types";
import { exactAmount, exactDollars, percentUsed } from "../../../format/amount";
import { Form } from "../../../ui/Form";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { useFormChange } from "../flow/useChange";
import { ChangeProgress } from "./ChangeProgress";

const FIELDS = [
  { name: "per_action_limit_usd", label: "Limit per action" },
  { name: "daily_limit_usd", label: "Limit per 24 hours" },
] as const;

type LimitName = (typeof FIELDS)[number]["name"];

export function Limits(): ReactNode {
  const { preferences, used_today_usd: used } = useDashboard().account;
  // Only what was typed is sent, so that saving one limit cannot undo a change made elsewhere to the other.
  const [typed, setTyped] = useState<Pick<Adjustment, LimitName>>({});
  const [saved, setSaved] = useState(false);
  const change = useFormChange(
    FIELDS.map(({ name }) => name),
    () => {
      setTyped({});
      setSaved(true);
    },
  );

  function edit(name: LimitName, text: string): void {
    setTyped({ ...typed, [name]: text });
    setSaved(false);
    change.drop();
  }

  return (
    <section className="stack">
      <div className="stack tight">
        <div className="spread">
          <h3>Used in the last 24 hours</h3>
          <p className="hint">
            <strong>{exactDollars(used)}</strong> of {exactDollars(preferences.daily_limit_usd)}
          </p>
        </div>
        <progress max={100} value={percentUsed(used, preferences.daily_limit_usd)} aria-hidden="true" />
        <p className="hint">
          Counts what is signed unattended. Fees count at their cap until the block is final.
        </p>
      </div>
      <Form
        action="Save limits"
        busy={change.busy}
        ready={Object.keys(typed).length > 0}
        onSubmit={() => change.submit({ kind: "preferences", adjustment: typed })}
      >
        <div className="pair">
          {FIELDS.map(({ name, label }) => (
            <TextField
              key={name}
              label={label}
              unit="$"
              inputMode="decimal"
              value={typed[name] ?? exactAmount(preferences[name])}
              error={change.faults[name]}
              onChange={(text) => edit(name, text)}
            />
          ))}
        </div>
      </Form>
      <ChangeProgress change={change} />
      <p className="hint" aria-live="polite">
        {saved && <strong>Limits saved. </strong>}
        Lowering a limit applies at once. Raising it takes your signature.
      </p>
    </section>
  );
}
