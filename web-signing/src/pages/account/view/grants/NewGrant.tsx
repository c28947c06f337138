import { type ComponentProps, type ReactNode, useState } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import type { GrantOffer, GrantPlace } from "../../../../api/types";
import { Button } from "../../../../ui/Button";
import { SelectField } from "../../../../ui/SelectField";
import { WalletGate } from "../../../../wallet/WalletGate";
import { useDashboard } from "../../flow/dashboard";
import { makeGrant } from "../../flow/grants/errands";
import { undeliveredAt } from "../../flow/grants/undelivered";
import { useErrand } from "../../flow/grants/useErrand";
import { useGrantKind } from "../../flow/grants/useGrantKind";
import type { Spenders } from "../../flow/grants/useSpenders";
import { signingWallets, walletLabel } from "../../flow/wallets";
import { ReadProgress } from "../ReadProgress";
import { SingleClicks } from "../SingleClicks";
import { ErrandProgress } from "./ErrandProgress";
import { type Choices, GrantForm } from "./GrantForm";
import { OfferTerms } from "./OfferTerms";
import { Undelivered } from "./Undelivered";

type Props = { places: [GrantPlace, ...GrantPlace[]]; spenders: Spenders };
type Offered = { place: GrantPlace; offer: GrantOffer };

/** From the choice of terms, through their review, to the wallet's prompts. */
export function NewGrant({ places, spenders }: Props): ReactNode {
  const { account } = useDashboard();
  const errand = useErrand(spenders);
  const [isOpen, setOpen] = useState(false);
  const [chosen, setChosen] = useState(places[0]);
  const [choices, setChoices] = useState<Choices>({});
  const [offered, setOffered] = useState<Offered | null>(null);
  const ofWallet = places.filter(({ wallet }) => wallet === chosen.wallet);
  const place = ofWallet.find(({ chain }) => chain === chosen.chain) ?? ofWallet[0] ?? places[0];
  const undelivered = errand.busy ? undefined : places.map(undeliveredAt).find(Boolean);

  function close(): void {
    setOpen(false);
    setOffered(null);
    setChoices({});
  }

  function step(): ReactNode {
    if (undelivered) return <Undelivered signed={undelivered} errand={errand} onSettled={close} />;
    if (offered) {
      const goBack = (): void => {
        errand.drop();
        setOffered(null);
      };
      return (
        <>
          <h3>Your new grant</h3>
          <OfferTerms {...offered} spenders={spenders.value} />
          <div className="pair">
            <Button disabled={errand.busy} onClick={goBack}>
              Go back
            </Button>
            <Button
              look="primary"
              busy={errand.busy}
              onClick={() => errand.start(offered.place, (means) => makeGrant(means, offered.offer, close))}
            >
              Grant it
            </Button>
          </div>
        </>
      );
    }
    if (!isOpen) {
      const open = (): void => {
        errand.drop();
        setOpen(true);
      };
      return (
        <Button
          look={signingWallets(account).length === 0 ? "primary" : "secondary"}
          disabled={errand.busy}
          onClick={open}
        >
          Make a grant
        </Button>
      );
    }
    return (
      <>
        <div className="spread">
          <h3>Your new grant</h3>
          <Button look="link" onClick={close}>
            Close
          </Button>
        </div>
        <PlaceFields places={places} place={place} onChoose={setChosen} />
        <Terms
          place={place}
          choices={choices}
          onChoose={setChoices}
          onOffer={(offer) => setOffered({ place, offer })}
        />
      </>
    );
  }

  return (
    <SingleClicks className="stack">
      {step()}
      <ErrandProgress errand={errand} />
    </SingleClicks>
  );
}

type PlaceProps = { places: GrantPlace[]; place: GrantPlace; onChoose: (place: GrantPlace) => void };

function PlaceFields({ places, place, onChoose }: PlaceProps): ReactNode {
  const { account } = useDashboard();
  const wallets = [...new Set(places.map(({ wallet }) => wallet))];
  const networks = useAccount().site.chains.filter(({ key }) =>
    places.some(({ wallet, chain }) => wallet === place.wallet && chain === key),
  );
  return (
    <>
      {wallets.length > 1 && (
        <SelectField
          label="Wallet"
          value={place.wallet}
          options={wallets.map((wallet) => ({ key: wallet, label: walletLabel(account, wallet) }))}
          onChange={(wallet) => onChoose({ ...place, wallet })}
        />
      )}
      <SelectField
        label="Network"
        value={place.chain}
        options={networks.map(({ key, name }) => ({ key, label: name }))}
        onChange={(chain) => onChoose({ ...place, chain })}
      />
    </>
  );
}

/** Which terms there are depends on what the wallet can do, so it is connected first. */
function Terms(props: Omit<ComponentProps<typeof GrantForm>, "bestKind">): ReactNode {
  const kind = useGrantKind(props.place);
  return (
    <WalletGate config={useAccount().wallets} address={props.place.wallet}>
      {() =>
        kind ? <GrantForm bestKind={kind} {...props} /> : <ReadProgress of={{ value: kind, error: null }} />
      }
    </WalletGate>
  );
}
