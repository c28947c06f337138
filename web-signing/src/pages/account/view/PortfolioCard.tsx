import type { ReactNode } from "react";
import type { Portfolio, WalletHoldings } from "../../../api/types";
import { shortHex } from "../../../format/address";
import { exactDollars } from "../../../format/amount";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import { heldOn } from "../flow/holdings";
import { usePortfolio } from "../flow/usePortfolio";
import { walletName } from "../flow/wallets";
import { Allocation } from "./Allocation";
import { OnChain } from "./Balances";
import { Card } from "./Card";
import { ReadProgress } from "./ReadProgress";

export function PortfolioCard(): ReactNode {
  const portfolio = usePortfolio();
  const holdings = portfolio.value?.holdings ?? [];
  const worthListing = holdings.filter((place) => place.balances === null || heldOn(place).length > 0);
  const wallets = new Set(worthListing.map(({ wallet }) => wallet));
  const lead = (
    <>
      <ReadProgress of={portfolio} />
      {portfolio.value && <Total portfolio={portfolio.value} empty={wallets.size === 0} />}
    </>
  );
  return (
    <Card title="Portfolio" lead={lead}>
      {[...wallets].map((wallet) => (
        <InWallet
          key={wallet}
          wallet={wallet}
          chains={worthListing.filter((place) => place.wallet === wallet)}
        />
      ))}
    </Card>
  );
}

function Total({ portfolio, empty }: { portfolio: Portfolio; empty: boolean }): ReactNode {
  return (
    <>
      <div>
        <p className="total">{exactDollars(portfolio.total_usd)}</p>
        <p className="hint">
          {empty ? "Your wallets hold nothing yet." : "In verified tokens, across all your wallets."}
        </p>
      </div>
      {portfolio.holdings.some(({ balances }) => balances === null) && (
        <Notice tone="caution">The total leaves out a network that could not be read.</Notice>
      )}
      {portfolio.holdings
        .flatMap(heldOn)
        .some(({ verified, usd_value }) => verified && usd_value === null) && (
        <Notice tone="caution">The total leaves out a token that has no price just now.</Notice>
      )}
      <Allocation holdings={portfolio.holdings} />
    </>
  );
}

function InWallet({ wallet, chains }: { wallet: string; chains: WalletHoldings[] }): ReactNode {
  const { account } = useDashboard();
  return (
    <section className="stack">
      <div className="spread">
        <h3>{walletName(account, wallet)}</h3>
        <span className="hint" title={wallet}>
          {shortHex(wallet)}
        </span>
      </div>
      {chains.map((chain) => (
        <OnChain key={chain.chain} chain={chain} />
      ))}
    </section>
  );
}
