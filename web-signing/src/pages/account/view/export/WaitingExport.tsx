import type { ReactNode } from "react";
import type { KeyExportView } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { Button } from "../../../../ui/Button";
import { Notice } from "../../../../ui/Notice";
import { dropBrowserKey } from "../../flow/export/keyExport";
import { useChange } from "../../flow/useChange";
import { ChangeProgress } from "../ChangeProgress";

/** `isHere` is undefined until the browser's storage has been read. Cancelling does not wait for that. */
type Props = { asked: KeyExportView; isHere: boolean | undefined };

export function WaitingExport({ asked: { browser_key, due_at }, isHere }: Props): ReactNode {
  const change = useChange(() => dropBrowserKey(browser_key));
  return (
    <>
      <h3>The export is waiting</h3>
      <p>
        The wait ends on{" "}
        <strong>
          <time dateTime={due_at}>{dateAndTime(due_at)}</time>
        </strong>
        . From then on, this wallet does not trade unattended.
      </p>
      {isHere && (
        <p className="hint">
          Come back in this browser within 7 days of that time to read the key. You can close the page until
          then.
        </p>
      )}
      {isHere === false && (
        <Notice tone="caution">
          <strong>This browser will not be able to open the key.</strong> The export was asked for in another
          browser, or this site’s data has been cleared since. Use the browser that asked, or cancel the
          export and ask again here. If you did not ask for it, cancel it now and move your funds, because
          someone else can sign as you.
        </Notice>
      )}
      <Button busy={change.busy} onClick={() => change.submit({ kind: "cancel_export" })}>
        Cancel the export
      </Button>
      <ChangeProgress change={change} />
    </>
  );
}
