import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import type { GrantNeeded } from "../../../../api/types";
import { Button } from "../../../../ui/Button";
import { Name } from "../../../../ui/Name";
import { WalletGate } from "../../../../wallet/WalletGate";
import { undeliveredAt } from "../../flow/grants/undelivered";
import type { OrderGrant } from "../../flow/grants/useOrderGrant";
import { OfferTerms } from "../grants/OfferTerms";
import { Undelivered } from "../grants/Undelivered";
import { ReadProgress } from "../ReadProgress";
import { SectionLink } from "../SectionLink";

/** `followsSignature` says that countersigning is called for too, and goes on to ask for the grant. */
type Props = { needed: GrantNeeded; grant: OrderGrant; followsSignature: boolean };

/** The grant that would cover a mandate, or the step that is left of making it. */
export function NeededGrant({ needed, grant, followsSignature }: Props): ReactNode {
  const { wallets } = useAccount();
  const { lack, spenders, offer, errand } = grant;
  switch (lack) {
    case "unknown":
      return <ReadProgress of={spenders} />;
    case "delivery": {
      const signed = !errand.busy && undeliveredAt(needed);
      return signed && <Undelivered signed={signed} errand={errand} />;
    }
    case "float":
      return (
        <Button look="primary" busy={errand.busy} onClick={grant.fillFloat}>
          Top up the gas float
        </Button>
      );
    // The hold says why, and leads to the grant.
    case "usable grant":
      return null;
    case "better wallet":
      return (
        <p className="hint">
          Your wallet can grant tokens on this network, and not <Name>{needed.symbol}</Name> itself. Ask your
          AI client to make this again with a token, or from{" "}
          <SectionLink to="wallets">the embedded wallet</SectionLink>.
        </p>
      );
    case "grant":
      return (
        <div className="stack tight">
          <h2 className="card-title">The grant that it needs</h2>
          <WalletGate config={wallets} address={needed.wallet}>
            {() => (
              <>
                <ReadProgress of={offer} />
                {offer.value && (
                  <>
                    <OfferTerms offer={offer.value} place={needed} spenders={spenders.value} />
                    {followsSignature && (
                      <p className="hint">When you countersign, your wallet asks for this grant next.</p>
                    )}
                    <Button
                      look={followsSignature ? "secondary" : "primary"}
                      busy={errand.busy}
                      onClick={grant.ask}
                    >
                      Grant it
                    </Button>
                  </>
                )}
              </>
            )}
          </WalletGate>
        </div>
      );
  }
}
