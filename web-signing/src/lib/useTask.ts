import { useState } from "react";
import { ApiError } from "../api/errors";
import { messageOf } from "./messageOf";

export type Task = {
  busy: boolean;
  /** Why it failed, unless a field is at fault. */
  error: string | null;
  /** What is wrong with a field, by its name in the request. */
  faults: Partial<Record<string, string>>;
  run: (work: () => Promise<unknown>) => void;
  /** Forgets the failure, as when what was typed has changed. */
  clear: () => void;
};

/** The progress and failure of work that a click starts. `fields` are those whose faults the caller shows. */
export function useTask(fields: readonly string[] = []): Task {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<{ message: string; field?: string } | null>(null);

  function run(work: () => Promise<unknown>): void {
    setBusy(true);
    setFailure(null);
    work().then(
      () => setBusy(false),
      (cause: unknown) => {
        setFailure({ message: messageOf(cause), field: cause instanceof ApiError ? cause.field : undefined });
        setBusy(false);
      },
    );
  }

  const field = fields.find((name) => name === failure?.field);
  return {
    busy,
    error: field ? null : (failure?.message ?? null),
    faults: field ? { [field]: failure?.message } : {},
    run,
    clear: () => setFailure(null),
  };
}
