import type { ReactNode } from "react";
import { useDashboard } from "../flow/dashboard";
import type { Section } from "../flow/sections";
import { privyWallets, walletAddresses } from "../flow/wallets";
import { AddressBook } from "./AddressBook";
import { AliasEdits } from "./AliasEdits";
import { AliasImport } from "./AliasImport";
import { Approvals } from "./Approvals";
import { Columns } from "./Columns";
import { ConnectClient } from "./ConnectClient";
import { Connections } from "./Connections";
import { EmbeddedWalletCard } from "./EmbeddedWalletCard";
import { FirstSteps } from "./FirstSteps";
import { GrantsCard } from "./grants/GrantsCard";
import { HistoryCard } from "./history/HistoryCard";
import { RecentTraces } from "./history/RecentTraces";
import { LinkedWallets } from "./LinkedWallets";
import { NewAlias } from "./NewAlias";
import { NftHoldings } from "./nfts/NftHoldings";
import { Snipes } from "./nfts/Snipes";
import { Notices } from "./notices/Notices";
import { OrdersInNeed } from "./orders/OrdersInNeed";
import { StandingOrders } from "./orders/StandingOrders";
import { PauseClients } from "./PauseClients";
import { Permissions } from "./Permissions";
import { PortfolioCard } from "./PortfolioCard";
import { PricesCard } from "./PricesCard";
import { PrivyWalletCard } from "./PrivyWalletCard";
import { PaymentsCard } from "./payments/PaymentsCard";
import { Safeguards } from "./Safeguards";
import { Spending } from "./Spending";
import { TaxCard } from "./tax/TaxCard";
import { UnattendedCard } from "./UnattendedCard";
import { Unresolved } from "./Unresolved";
import { Waiting } from "./Waiting";
import { XCard } from "./x/XCard";

/** Which cards each section has. */
export function SectionBody({ section }: { section: Section }): ReactNode {
  const { account } = useDashboard();
  switch (section) {
    case "overview":
      return (
        <>
          <PauseClients />
          <Waiting />
          <Unresolved />
          <OrdersInNeed />
          {account.connections.length === 0 && <FirstSteps />}
          <Columns
            left={<PortfolioCard />}
            right={
              <>
                <Spending />
                <PricesCard />
              </>
            }
          />
        </>
      );
    case "notices":
      return <Notices />;
    case "history":
      return (
        <>
          <HistoryCard />
          <RecentTraces />
        </>
      );
    case "wallets":
      return (
        <Columns
          left={
            <>
              {privyWallets(account).map(({ address }) => (
                <PrivyWalletCard key={address} wallet={address} />
              ))}
              <EmbeddedWalletCard />
            </>
          }
          right={
            <>
              <LinkedWallets />
              <XCard />
              <Approvals key={walletAddresses(account).sort().join()} />
            </>
          }
        />
      );
    case "orders":
      return <StandingOrders />;
    case "nfts":
      return <Columns left={<Snipes />} right={<NftHoldings />} />;
    case "payments":
      return <PaymentsCard />;
    case "tax":
      return <TaxCard />;
    case "clients":
      return <Columns left={<Connections />} right={<ConnectClient />} />;
    case "limits":
      return (
        <Columns
          left={
            <>
              <GrantsCard />
              <UnattendedCard />
            </>
          }
          right={
            <>
              <Safeguards />
              <Permissions />
            </>
          }
        />
      );
    case "address-book":
      return (
        <Columns
          left={<AddressBook />}
          right={
            <>
              <NewAlias />
              <AliasImport />
              <AliasEdits />
            </>
          }
        />
      );
  }
}
