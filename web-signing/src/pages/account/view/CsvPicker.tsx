import { type ReactNode, useRef } from "react";
import type { Task } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";

/** The server's limit. It stops reading a larger file, which a browser can take for a lost connection. */
const MAX_KIB = 256;

type Props = {
  task: Task;
  /** Before `onFile`, and for a file that is too large as well. */
  onChoose: () => void;
  onFile: (file: File) => Promise<void>;
};

export function CsvPicker({ task, onChoose, onFile }: Props): ReactNode {
  const picker = useRef<HTMLInputElement>(null);

  async function take(file: File): Promise<void> {
    onChoose();
    if (file.size > MAX_KIB * 1024) throw new Error(`The file is over ${MAX_KIB} KiB.`);
    await onFile(file);
  }

  return (
    <>
      <input
        ref={picker}
        type="file"
        accept=".csv,.tsv,.txt,text/csv"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) task.run(() => take(file));
          // So that the same file can be chosen again once it is corrected.
          target.value = "";
        }}
      />
      <Button busy={task.busy} onClick={() => picker.current?.click()}>
        Choose a CSV file
      </Button>
    </>
  );
}
