import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { Button } from "../../../../ui/Button";
import { Notice } from "../../../../ui/Notice";
import { WalletGate } from "../../../../wallet/WalletGate";
import type { Errand } from "../../flow/grants/useErrand";

/** What an errand is waiting for, or why it failed. */
export function ErrandProgress({ errand }: { errand: Errand }): ReactNode {
  const { wallets } = useAccount();
  const { error, words, held } = errand;
  if (held) {
    return (
      <div className="stack tight">
        <Notice tone="info" alert>
          This needs a transaction from the wallet that made the grant.
        </Notice>
        <WalletGate config={wallets} address={held.place.wallet}>
          {() => (
            <Button look="primary" onClick={() => errand.start(held.place, held.work)}>
              Continue in your wallet
            </Button>
          )}
        </WalletGate>
        <Button onClick={errand.drop}>Leave it as it is</Button>
      </div>
    );
  }
  if (error) return <Notice tone="danger">{error}</Notice>;
  return (
    words && (
      <Notice tone="info" alert>
        {words}
      </Notice>
    )
  );
}
