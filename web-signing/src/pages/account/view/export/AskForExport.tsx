import type { ReactNode } from "react";
import { useTask } from "../../../../lib/useTask";
import { Button } from "../../../../ui/Button";
import { Notice } from "../../../../ui/Notice";
import { newBrowserKey } from "../../flow/export/keyExport";
import { useChange } from "../../flow/useChange";
import { ChangeProgress } from "../ChangeProgress";

export function AskForExport(): ReactNode {
  const [making, change] = [useTask(), useChange()];

  async function ask(): Promise<void> {
    change.drop();
    change.submit({ kind: "export_key", browser_key: await newBrowserKey() });
  }

  return (
    <div className="stack">
      <p className="hint">
        With its key, you can use this wallet in any wallet app. That is also how you reach funds that were
        sent to it on a network which is not listed here.
      </p>
      <Notice tone="caution">
        <strong>Once its key is exported, this wallet never trades unattended again.</strong> Each of its
        actions then waits for your signature, and its standing orders are held. The operator’s server still
        has the key too.
      </Notice>
      <p className="hint">
        <strong>You wait 24 hours first.</strong> You get a notice now and another an hour before the end, and
        you can cancel until then.
      </p>
      <p className="hint">
        <strong>Only this browser can open the key.</strong> Do not use a private window, and do not clear
        this site’s data in the meantime.
      </p>
      {making.error && <Notice tone="danger">{making.error}</Notice>}
      {!change.held && (
        <Button busy={making.busy || change.busy} onClick={() => making.run(ask)}>
          Sign and start the wait
        </Button>
      )}
      <ChangeProgress change={change} />
    </div>
  );
}
