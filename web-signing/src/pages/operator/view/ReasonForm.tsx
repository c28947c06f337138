import { type FormEvent, type KeyboardEvent, type MouseEvent, type ReactNode, useState } from "react";
import { useTask } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";
import { Icon } from "../../../ui/Icon";
import { Notice } from "../../../ui/Notice";
import { TextField } from "../../../ui/TextField";

/** The server would cut a longer one short. */
const LONGEST_REASON = 500;

type Props = {
  action: string;
  label?: string;
  hint?: string;
  longest?: number;
  /** Throws to say what is wrong with the other fields. */
  save: (reason: string) => Promise<void>;
  close: () => void;
  children: ReactNode;
};

/** Every change that an operator makes goes into the audit trail, with its reason. */
export function ReasonForm({
  action,
  label = "Reason",
  hint = "Kept in the audit trail, with your wallet.",
  longest = LONGEST_REASON,
  save,
  close,
  children,
}: Props): ReactNode {
  const [reason, setReason] = useState("");
  const task = useTask();

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (task.busy) return;
    task.run(async () => {
      const why = reason.trim();
      if (why === "") throw new Error(`Give a ${label.toLowerCase()}, for the audit trail.`);
      if ([...why].length > longest)
        throw new Error(`Keep the ${label.toLowerCase()} to ${longest} characters.`);
      await save(why);
      close();
    });
  }

  function closeOnEscape({ key, nativeEvent }: KeyboardEvent): void {
    if (key === "Escape" && !nativeEvent.isComposing && !task.busy) close();
  }

  return (
    <form className="stack change" aria-label={action} onSubmit={submit} onKeyDown={closeOnEscape}>
      {children}
      <TextField label={label} hint={hint} value={reason} onChange={setReason} />
      {task.error && <Notice tone="danger">{task.error}</Notice>}
      <div className="controls">
        <button
          type="submit"
          className="button primary compact"
          aria-disabled={task.busy}
          onClick={ignoreSecondClick}
        >
          {task.busy && <Icon name="spinner" />}
          {action}
        </button>
        <Button look="link" disabled={task.busy} onClick={close}>
          Cancel
        </Button>
      </div>
    </form>
  );
}

/** The first click of the two may have closed another form, and moved this one under the pointer. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}
