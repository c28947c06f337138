import "./grants.css";
import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { Notice } from "../../../../ui/Notice";
import { useDashboard } from "../../flow/dashboard";
import { grantablePlaces } from "../../flow/grants/places";
import { useSpenders } from "../../flow/grants/useSpenders";
import { Card } from "../Card";
import { ReadProgress } from "../ReadProgress";
import { SectionLink } from "../SectionLink";
import { NewGrant } from "./NewGrant";
import { Spender } from "./Spender";

export function GrantsCard(): ReactNode {
  const { chains } = useAccount().site;
  const isOffered = chains.some(({ takes_grants }) => takes_grants);
  const [first, ...others] = grantablePlaces(useDashboard().account, chains);
  const spenders = useSpenders(isOffered);
  if (!isOffered) return null;

  const lead = (
    <>
      <p className="hint">
        Let your clients trade without asking, while you keep your key and your funds. A grant lets a spender,
        whose key this server holds, take one token from your wallet up to a cap. The network itself enforces
        that cap, and you can revoke the grant at any time.
      </p>
      {first ? (
        <NewGrant places={[first, ...others]} spenders={spenders} />
      ) : (
        <Notice tone="info">
          A grant comes from a wallet whose key only you have.{" "}
          <SectionLink to="wallets">Link such a wallet</SectionLink> first.
        </Notice>
      )}
      <ReadProgress of={spenders} />
    </>
  );
  return (
    <Card title="Grants from your own wallet" lead={lead}>
      {spenders.value?.map((spender) => (
        <Spender key={`${spender.chain} ${spender.wallet}`} spender={spender} spenders={spenders} />
      ))}
    </Card>
  );
}
