import { skipToken } from "@tanstack/react-query";
import { useAccount } from "../../../../account/AccountProvider";
import type { GrantKind, GrantPlace } from "../../../../api/types";
import { sameAddress } from "../../../../format/address";
import { ONCE, useRead } from "../../../../lib/useRead";
import { providerOf } from "../../../../wallet/connection";
import { useConnection } from "../../../../wallet/hooks";
import { bestKind } from "./prompts";

/** The best that the wallet can make there. Undefined until that wallet is connected and has said. */
export function useGrantKind(place: GrantPlace | null): GrantKind | undefined {
  const { site, wallets } = useAccount();
  const connection = useConnection(wallets);
  const chainId = site.chains.find(({ key }) => key === place?.chain)?.chain_id;
  const connector =
    place && connection && sameAddress(connection.accounts[0], place.wallet) && connection.connector;
  const ask =
    connector && chainId !== undefined && (async () => bestKind(await providerOf(connector), chainId));
  return useRead<GrantKind>({
    queryKey: ["grant kind", connector ? connector.uid : null, chainId],
    queryFn: ask || skipToken,
    ...ONCE,
  }).value;
}
