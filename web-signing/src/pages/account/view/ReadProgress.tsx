import type { ReactNode } from "react";
import type { Read } from "../../../lib/useRead";
import { Icon } from "../../../ui/Icon";
import { Notice } from "../../../ui/Notice";

/** That a value is still being read, or could not be. */
export function ReadProgress({
  of: { value, error },
}: {
  of: Pick<Read<unknown>, "value" | "error">;
}): ReactNode {
  if (error !== null) {
    return (
      <Notice tone="caution" alert>
        {error.message} {value !== undefined && "What is shown may be out of date."}
      </Notice>
    );
  }
  if (value !== undefined) return null;
  return (
    <p className="hint reading">
      <Icon name="spinner" />
      Loading…
    </p>
  );
}
