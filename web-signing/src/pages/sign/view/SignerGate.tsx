import type { Connection } from "@wagmi/core";
import type { ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import type { Signing, SiteChain } from "../../../api/types";
import { Notice } from "../../../ui/Notice";
import { WalletGate } from "../../../wallet/WalletGate";

type Props = { signing: Signing; children: (connection: Connection, chain: SiteChain) => ReactNode };

/** Shows its children once the wallet that must sign is connected, and until then what stands in the way. */
export function SignerGate({ signing: { action, embedded }, children }: Props): ReactNode {
  const { site, wallets, address: owner } = useAccount();
  const chain = site.chains.find(({ key }) => key === action.chain);
  const signer = embedded ? owner : action.wallet;

  if (!chain)
    return <Notice tone="danger">This server is no longer set up for the network of this request.</Notice>;
  if (!signer) return null;
  return (
    <WalletGate config={wallets} address={signer}>
      {(connection) => children(connection, chain)}
    </WalletGate>
  );
}
