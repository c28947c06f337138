import type { ReactNode } from "react";
import { Button } from "../../../ui/Button";
import { goTo, usePlace } from "../flow/place";

/** Turns the pages of the place on screen. `next` is the cursor of the page after it, if there is one. */
export function Pager({ next }: { next: string | null | undefined }): ReactNode {
  const place = usePlace();
  const { after } = place;
  if (after.length === 0 && !next) return null;
  const turnTo = (cursors: string[]): void => goTo({ ...place, after: cursors });
  return (
    <div className="controls">
      <Button look="link" disabled={after.length === 0} onClick={() => turnTo(after.slice(0, -1))}>
        Previous page
      </Button>
      <span className="hint">Page {after.length + 1}</span>
      <Button look="link" disabled={!next} onClick={() => next && turnTo([...after, next])}>
        Next page
      </Button>
    </div>
  );
}
