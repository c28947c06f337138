import type { ReactNode } from "react";
import type { KeyExportView } from "../../../../api/types";
import { Disclosure } from "../../../../ui/Disclosure";
import { useDashboard } from "../../flow/dashboard";
import { useIsForThisBrowser } from "../../flow/export/keyExport";
import { ReadProgress } from "../ReadProgress";
import { SingleClicks } from "../SingleClicks";
import { AskForExport } from "./AskForExport";
import { FinishedExport } from "./FinishedExport";
import { WaitingExport } from "./WaitingExport";

export const KEY_EXPORT_ID = "key-export";

/** The export of the embedded wallet's key, from asking for it to reading it. */
export function KeyExport({ wallet }: { wallet: string }): ReactNode {
  const { key_export: asked } = useDashboard().account;
  return (
    <section id={KEY_EXPORT_ID}>
      <SingleClicks className="stack">
        {asked ? (
          <Progress key={asked.browser_key} wallet={wallet} asked={asked} />
        ) : (
          <Disclosure summary="Export its private key">
            <AskForExport />
          </Disclosure>
        )}
      </SingleClicks>
    </section>
  );
}

function Progress({ wallet, asked }: { wallet: string; asked: KeyExportView }): ReactNode {
  const isHere = useIsForThisBrowser(asked.browser_key);
  return (
    <>
      {asked.sealed === null ? (
        <WaitingExport asked={asked} isHere={isHere.value} />
      ) : (
        <FinishedExport wallet={wallet} asked={asked} sealed={asked.sealed} isHere={isHere.value} />
      )}
      <ReadProgress of={isHere} />
    </>
  );
}
