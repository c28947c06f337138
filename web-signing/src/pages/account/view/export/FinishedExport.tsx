import { type ReactNode, useState } from "react";
import type { KeyExportView } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { Button } from "../../../../ui/Button";
import { Disclosure } from "../../../../ui/Disclosure";
import { Notice } from "../../../../ui/Notice";
import { dropBrowserKey, keptUntil } from "../../flow/export/keyExport";
import { useChange } from "../../flow/useChange";
import { Confirmation } from "../Confirmation";
import { AskForExport } from "./AskForExport";
import { RevealKey } from "./RevealKey";

/** `isHere` is undefined until the browser's storage has been read. */
type Props = { wallet: string; asked: KeyExportView; sealed: string; isHere: boolean | undefined };

export function FinishedExport({ wallet, asked, sealed, isHere }: Props): ReactNode {
  const until = keptUntil(asked);
  return (
    <>
      <h3>The export is ready</h3>
      <p className="hint">
        The server keeps an encrypted copy of the key until <time dateTime={until}>{dateAndTime(until)}</time>
        . Only the browser that asked for it can open it.
      </p>
      {isHere && <RevealKey wallet={wallet} sealed={sealed} browserKey={asked.browser_key} />}
      {isHere === false && (
        <>
          <Notice tone="caution">
            <strong>This browser cannot open the key.</strong> The export was asked for in another browser, or
            this site’s data has been cleared since. Use the browser that asked, or export it again here. If
            you did not ask for it, move your funds now, because someone else may have the key and can sign as
            you.
          </Notice>
          <Disclosure summary="Export it again, to this browser">
            <AskForExport />
          </Disclosure>
        </>
      )}
      <DeleteCopy browserKey={asked.browser_key} />
    </>
  );
}

function DeleteCopy({ browserKey }: { browserKey: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const change = useChange(() => dropBrowserKey(browserKey));
  if (!isAsking) return <Button onClick={() => setAsking(true)}>Delete the encrypted copy</Button>;
  return (
    <Confirmation
      question="Delete the encrypted copy?"
      yes="Yes, delete it"
      change={change}
      onYes={() => change.submit({ kind: "cancel_export" })}
      onNo={() => setAsking(false)}
    >
      <p className="hint">
        Save the key first. To see it again, you would have to ask for another export and wait 24 hours. The
        wallet and its funds stay as they are.
      </p>
    </Confirmation>
  );
}
