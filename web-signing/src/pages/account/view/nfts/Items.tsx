import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { useChainName } from "../../../../account/useChainName";
import type { WalletNfts } from "../../../../api/types";
import type { Read } from "../../../../lib/useRead";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { useDashboard } from "../../flow/dashboard";
import { walletLabel } from "../../flow/wallets";
import { Card } from "../Card";
import { ReadProgress } from "../ReadProgress";
import { Item } from "./Item";
import { UnlistedItem } from "./UnlistedItem";
import { UnverifiedCollection } from "./UnverifiedCollection";

export function Items({ live, isPaged }: { live: Read<WalletNfts[]>; isPaged: boolean }): ReactNode {
  const partial = useAccount()
    .site.chains.filter(({ key }) => live.value?.some((place) => place.chain === key && place.partial))
    .map(({ name }) => name)
    .join(" and ");
  const lead = (
    <>
      <p className="hint">
        {live.value?.every(({ items }) => items?.length === 0) && (
          <strong>{isPaged ? "None on this page. " : "None found. "}</strong>
        )}
        What your wallets hold, valued at the floor or by recent sales. A new item can take a moment to show.
      </p>
      {/* The card above already says if the read failed. */}
      {live.error === null && <ReadProgress of={live} />}
      {partial && (
        <Notice tone="info">
          There may be others on {partial}, which this server’s records do not cover in full.
        </Notice>
      )}
    </>
  );
  return (
    <Card title="Items" lead={lead}>
      {live.value
        ?.filter(({ items }) => items?.length !== 0)
        .map((place) => (
          <InWallet key={[place.wallet, place.chain].join()} place={place} />
        ))}
      <UnlistedItem />
    </Card>
  );
}

function InWallet({ place }: { place: WalletNfts }): ReactNode {
  const { account } = useDashboard();
  const chainName = useChainName(place.chain);
  const items = place.items ?? [];
  const collections = new Map(items.map(({ collection }) => [collection.contract_address, collection]));
  return (
    <section className="stack">
      <div className="spread">
        <h3>{walletLabel(account, place.wallet)}</h3>
        <span className="hint">{chainName}</span>
      </div>
      {place.items === null && <Notice tone="caution">{chainName} could not be read just now.</Notice>}
      {[...collections].map(([contract, collection]) => (
        <div className="stack tight" key={contract}>
          <h4>
            <Name>{collection.name}</Name>
          </h4>
          <UnverifiedCollection collection={collection} />
          <ul className="rows">
            {items
              .filter((item) => item.collection.contract_address === contract)
              .map((item) => (
                <Item key={item.token_id} place={place} item={item} />
              ))}
          </ul>
        </div>
      ))}
    </section>
  );
}
