import type { ReactNode } from "react";
import { useChainName } from "../../../account/useChainName";
import type { LinkedWallet } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { useDashboard } from "../flow/dashboard";
import { useChange } from "../flow/useChange";
import { walletName } from "../flow/wallets";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";
import { LinkWallet } from "./LinkWallet";
import { SectionLink } from "./SectionLink";

export function LinkedWallets(): ReactNode {
  const { wallets } = useDashboard().account;
  const lead = <p className="hint">Your clients use the default wallet unless they name another.</p>;
  return (
    <Card title="Your wallets" lead={lead}>
      {wallets.map((wallet) => (
        <Entry key={[wallet.address, wallet.chain].join()} wallet={wallet} />
      ))}
      <LinkWallet />
    </Card>
  );
}

function Entry({
  wallet: { address, kind, chain, has_grants, is_exported },
}: {
  wallet: LinkedWallet;
}): ReactNode {
  const { account } = useDashboard();
  const change = useChange();
  const chainName = useChainName(chain ?? "");
  const isDefault = sameAddress(address, account.default_wallet);
  const isUnlinkable = kind === "external" && !sameAddress(address, account.sign_in_wallet);
  return (
    <section className="stack tight">
      <div className="spread">
        <h3>{walletName(account, address)}</h3>
        <div className="controls">
          {isDefault ? (
            <span className="tag good">Default</span>
          ) : (
            <Button
              look="link"
              busy={change.busy}
              onClick={() => change.submit({ kind: "default_wallet", wallet: address })}
            >
              Make default
            </Button>
          )}
          {isUnlinkable && (
            <Button
              look="link"
              busy={change.busy}
              onClick={() => change.submit({ kind: "unlink_wallet", wallet: address })}
            >
              Unlink
            </Button>
          )}
        </div>
      </div>
      <Address value={address} />
      {chain !== null && <p className="hint">A contract wallet, linked on {chainName} only.</p>}
      {kind === "privy_external" && (
        <p className="hint">Linked through Privy, where you can also unlink it.</p>
      )}
      {has_grants && (
        <p className="hint">
          It can trade unattended under the grants that you have given, which are in{" "}
          <SectionLink to="limits">Limits</SectionLink>.
          {isUnlinkable && " Revoke them there before you unlink it, or they stay in force on the chain."}
        </p>
      )}
      {is_exported && <p className="hint">Its key has been exported, so it no longer trades unattended.</p>}
      <ChangeProgress change={change} />
    </section>
  );
}
