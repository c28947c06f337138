import { type ReactNode, useState } from "react";
import { useTask } from "../../../../lib/useTask";
import { Button } from "../../../../ui/Button";
import { CopyField } from "../../../../ui/CopyField";
import { Notice } from "../../../../ui/Notice";
import { openExport } from "../../flow/export/keyExport";

type Props = { wallet: string; sealed: string; browserKey: string };

/** The key is opened afresh at each click, and is kept nowhere but in this component while it shows. */
export function RevealKey({ wallet, sealed, browserKey }: Props): ReactNode {
  const [key, setKey] = useState<string | null>(null);
  const task = useTask();

  function toggle(): void {
    if (key === null) task.run(async () => setKey(await openExport(sealed, wallet, browserKey)));
    else setKey(null);
  }

  return (
    <>
      <Notice tone="caution">
        <strong>Whoever sees this key can take everything in the wallet.</strong> Paste it only into your own
        wallet app. Never give it to an AI client, or to anyone who offers help.
      </Notice>
      <Button look="primary" busy={task.busy} onClick={toggle}>
        {key === null ? "Show the private key" : "Hide the private key"}
      </Button>
      {task.error && <Notice tone="danger">{task.error}</Notice>}
      {key !== null && (
        <div className="stack tight">
          {/* A browser that translates the page sends its text to a service. */}
          <div translate="no">
            <CopyField label="the private key" text={key} />
          </div>
          <p className="hint" role="status">
            This page has checked that it is the key of this wallet’s address.
          </p>
        </div>
      )}
    </>
  );
}
