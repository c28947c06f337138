import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import type { SignedGrant } from "../../../../api/types";
import { Button } from "../../../../ui/Button";
import { Notice } from "../../../../ui/Notice";
import { deliver, discard } from "../../flow/grants/undelivered";
import type { Errand } from "../../flow/grants/useErrand";

/** `onSettled` is called once the person has chosen what becomes of it. */
type Props = { signed: SignedGrant; errand: Errand; onSettled?: () => void };

/** A permission that the wallet signed, of which the server may not have heard. */
export function Undelivered({ signed, errand, onSettled }: Props): ReactNode {
  function finish(): void {
    onSettled?.();
    errand.startWithoutWallet(signed, async ({ say, show }) => {
      say("Checking the grant…");
      await show(await deliver(signed));
    });
  }

  function drop(): void {
    onSettled?.();
    errand.startWithoutWallet(signed, async () => discard(signed));
  }

  return (
    <>
      <Notice tone="caution">
        <strong>A grant on {useChainName(signed.chain)} is half made.</strong> Your wallet signed it, and it
        may not have reached Countersign. Finishing it needs no new signature. If it did arrive, it is listed
        under Limits, and only revoking ends it.
      </Notice>
      <div className="pair">
        <Button onClick={drop}>Discard it</Button>
        <Button look="primary" onClick={finish}>
          Finish it
        </Button>
      </div>
    </>
  );
}
