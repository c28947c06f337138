import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import { shortHex } from "../../../../format/address";
import { dateAndTime } from "../../../../format/time";
import { isSnipe, kindOf, type Mandate } from "../../../../mandate/mandate";
import { Fact } from "../../../../ui/Fact";
import { Name } from "../../../../ui/Name";
import { useDashboard } from "../../flow/dashboard";
import { walletName } from "../../flow/wallets";
import { Card } from "../Card";
import { SnipePurchases } from "../nfts/SnipePurchases";
import { SnipeTerms } from "../nfts/SnipeTerms";
import { Firings } from "./Firings";
import { OrderProgress } from "./OrderProgress";
import { OrderTerms } from "./OrderTerms";

export function OrderDetails({ mandate }: { mandate: Mandate }): ReactNode {
  const { account } = useDashboard();
  const chainName = useChainName(mandate.chain);
  const terms = isSnipe(mandate) ? (
    <SnipeTerms snipe={mandate} />
  ) : (
    <>
      <OrderTerms order={mandate} />
      <OrderProgress order={mandate} />
    </>
  );
  return (
    <Card title="Details" lead={<div className="stack tight">{terms}</div>}>
      <section>
        <dl className="facts">
          <Fact label="Made">{dateAndTime(mandate.created_at)}</Fact>
          <Fact label="Network">{chainName}</Fact>
          {kindOf(mandate) !== "alert" && (
            <>
              <Fact label="Belongs to" note={!mandate.belongs_to_owner && "Stops if its access ends"}>
                {mandate.belongs_to_owner ? "You" : <Name>{mandate.made_by}</Name>}
              </Fact>
              <Fact label="Countersigned" note={mandate.countersigned && "Runs past your limits"}>
                {mandate.countersigned ? "Yes" : "No"}
              </Fact>
              <Fact label="Pays from" note={shortHex(mandate.wallet)}>
                {walletName(account, mandate.wallet)}
              </Fact>
            </>
          )}
        </dl>
      </section>
      {isSnipe(mandate) ? <SnipePurchases snipe={mandate} /> : <Firings order={mandate} />}
    </Card>
  );
}
