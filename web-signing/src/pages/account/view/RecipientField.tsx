import type { ReactNode } from "react";
import type { Task } from "../../../lib/useTask";
import { TextField } from "../../../ui/TextField";

type Props = { value: string; onChange: (value: string) => void; task: Task };

/** Where a withdrawal from a Privy wallet goes. */
export function RecipientField({ value, onChange, task }: Props): ReactNode {
  return (
    <TextField
      label="Recipient’s address"
      value={value}
      error={task.faults.recipient}
      onChange={(text) => {
        task.clear();
        onChange(text);
      }}
      hint="It must be able to receive on the same network."
    />
  );
}
