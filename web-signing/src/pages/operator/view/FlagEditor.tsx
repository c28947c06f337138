import { type ReactNode, useId, useState } from "react";
import type { FlagView } from "../../../api/types";
import { Notice } from "../../../ui/Notice";
import { TextField } from "../../../ui/TextField";
import { useConsole } from "../flow/console";
import { reach, readAllowList, readPercentage } from "../flow/rollout";
import { Choice } from "./Choice";
import { ReasonForm } from "./ReasonForm";

const EXTENTS = { off: "Off", some: "A percentage", on: "On" };

export function FlagEditor({ flag, close }: { flag: FlagView; close: () => void }): ReactNode {
  const { setFlag } = useConsole();
  const { name, restricts, pinned, stored } = flag;
  const before = stored?.rollout ?? flag.rollout;
  const [extent, setExtent] = useState<keyof typeof EXTENTS>(
    before === "on" || before === "off" ? before : "some",
  );
  const [percentage, setPercentage] = useState(before.endsWith("%") ? before.slice(0, -1) : "1");
  const [list, setList] = useState(stored?.allowed.map(({ id }) => id).join("\n") ?? "");
  // Fixed on opening, like the fields above, so that the server can tell when they are out of date.
  const [replaces] = useState(stored?.changed_at ?? null);

  const rollout = extent === "some" ? readPercentage(percentage) : extent;
  const { names, strays } = readAllowList(list, stored?.allowed);

  async function save(reason: string): Promise<void> {
    if (rollout === null) throw new Error("The percentage must be a whole number from 0 to 100.");
    if (strays.length > 0)
      throw new Error(
        `“${strays[0]}” is neither a wallet nor a customer’s id. A wallet is 0x and 40 hex digits.`,
      );
    await setFlag({ name, rollout, allowed: names, reason, replaces });
  }

  return (
    <ReasonForm action="Save" save={save} close={close}>
      <Choice label="Rollout" options={EXTENTS} value={extent} onChange={setExtent} />
      {extent === "some" && (
        <TextField
          label="Percentage of customers"
          inputMode="decimal"
          hint="Always the same customers, and raising it drops nobody."
          value={percentage}
          onChange={setPercentage}
        />
      )}
      <AllowList restricts={restricts} value={list} onChange={setList} />
      <div aria-live="polite">
        {rollout !== null && (
          <Notice
            tone={pinned || (restricts && (rollout !== "off" || names.length > 0)) ? "caution" : "info"}
          >
            {pinned && "Nothing changes until the variable is unset. Then "}
            {name} will be <strong>{reach(rollout, names)}</strong>.
          </Notice>
        )}
      </div>
    </ReasonForm>
  );
}

type AllowListProps = { restricts: boolean; value: string; onChange: (value: string) => void };

function AllowList({ restricts, value, onChange }: AllowListProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>
        {restricts ? "Customers who are always restricted" : "Customers who always have it on"}
      </label>
      <textarea
        id={id}
        rows={3}
        spellCheck={false}
        autoCapitalize="off"
        aria-describedby={`${id}-hint`}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <p className="hint" id={`${id}-hint`}>
        {restricts && (
          <strong>This allow-list exempts nobody: it turns the restriction on for these customers. </strong>
        )}
        Name each by their id or by any one of their wallets, with commas, spaces or lines between. The flag
        then counts for all of that customer’s wallets.
      </p>
    </div>
  );
}
