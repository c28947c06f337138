import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import type { SpenderView } from "../../../../api/types";
import { exactDollars } from "../../../../format/amount";
import { Address } from "../../../../ui/Address";
import { Disclosure } from "../../../../ui/Disclosure";
import { Notice } from "../../../../ui/Notice";
import { useDashboard } from "../../flow/dashboard";
import { isInForce } from "../../flow/grants/places";
import type { Spenders } from "../../flow/grants/useSpenders";
import { walletLabel } from "../../flow/wallets";
import { GasFloat } from "./GasFloat";
import { GrantRow } from "./GrantRow";

/** One wallet's grants on one chain, with their gas float. */
export function Spender({ spender, spenders }: { spender: SpenderView; spenders: Spenders }): ReactNode {
  const { account } = useDashboard();
  const chainName = useChainName(spender.chain);
  return (
    <section className="stack">
      <div className="spread">
        <h3>{chainName}</h3>
        <span className="hint">{walletLabel(account, spender.wallet)}</span>
      </div>
      {!spender.is_current && (
        <Notice tone="caution">{chainName} could not be read just now, so this may be out of date.</Notice>
      )}
      {spender.is_current && spender.grants.some(isInForce) && <p className="inset">{worstCase(spender)}</p>}
      {spender.grants.map((grant) => (
        <GrantRow key={grant.id} grant={grant} spenders={spenders} />
      ))}
      <GasFloat spender={spender} spenders={spenders} />
      <Disclosure summary="Show the spender’s address">
        <Address value={spender.spender} />
      </Disclosure>
    </section>
  );
}

function worstCase({ most_now_usd: now, most_ever_usd: ever }: SpenderView): string {
  if (now === null)
    return "These grants have no total in dollars, because one of them has no price or no bound.";
  const most = `With the gas float, the most that a thief could take here is ${exactDollars(now)}`;
  if (ever === now) return `${most}, at today’s prices.`;
  if (ever === null) return `${most} at once, and more in each period until you revoke.`;
  return `${most} at once, and ${exactDollars(ever)} before the grants expire, at today’s prices.`;
}
