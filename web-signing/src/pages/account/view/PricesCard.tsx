import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { accountApi, type PricesQuery } from "../../../api/account";
import type { PriceWindow } from "../../../api/types";
import { priceChart } from "../../../chart/prices";
import { useRead } from "../../../lib/useRead";
import { SelectField } from "../../../ui/SelectField";
import { heldOn } from "../flow/holdings";
import { usePortfolio } from "../flow/usePortfolio";
import { Card } from "./Card";
import { ReadProgress } from "./ReadProgress";

const REFRESH_MS = 60_000;
const WINDOWS: { key: PriceWindow; label: string }[] = [
  { key: "1h", label: "Last hour" },
  { key: "24h", label: "Last 24 hours" },
  { key: "7d", label: "Last 7 days" },
  { key: "30d", label: "Last 30 days" },
];

type Asset = { key: string; label: string; chain: string; token: string | null };

/** The price of one thing that the account holds. */
export function PricesCard(): ReactNode {
  const assets = useHeldAssets();
  const [chosen, setChosen] = useState<string>();
  const [window, setWindow] = useState<PriceWindow>("24h");
  const asset = assets.find(({ key }) => key === chosen) ?? assets[0];
  if (!asset) return null;
  const lead = (
    <>
      <div className="stack">
        <SelectField label="Price of" value={asset.key} options={assets} onChange={setChosen} />
        <SelectField
          label="Period"
          value={window}
          options={WINDOWS}
          onChange={(key) => setWindow(key as PriceWindow)}
        />
      </div>
      <Chart chain={asset.chain} token={asset.token} window={window} />
    </>
  );
  return <Card title="Prices" lead={lead} />;
}

function Chart(query: PricesQuery): ReactNode {
  const read = useRead({
    queryKey: ["prices", query],
    queryFn: () => accountApi.prices(query),
    refetchInterval: REFRESH_MS,
  });
  const history = read.value;
  return (
    <>
      <ReadProgress of={read} />
      {history && (
        <div className="stack tight" ref={(place) => place?.replaceChildren(...priceChart(history))} />
      )}
    </>
  );
}

/** Each once. A stablecoin's chart would say nothing, and anybody can send an unverified token. */
function useHeldAssets(): Asset[] {
  const { site } = useAccount();
  const held = (usePortfolio().value?.holdings ?? []).flatMap((place) => {
    const chain = site.chains.find(({ key }) => key === place.chain);
    return heldOn(place)
      .filter(({ verified, symbol }) => verified && symbol !== chain?.stablecoin)
      .map(({ symbol, token }) => ({
        key: [place.chain, token].join(),
        label: `${symbol} on ${chain?.name ?? place.chain}`,
        chain: place.chain,
        token,
      }));
  });
  return [...new Map(held.map((asset) => [asset.key, asset])).values()];
}
