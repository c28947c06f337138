import { useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import type { Signing } from "../../../api/types";
import { useRead } from "../../../lib/useRead";
import { takesBatches } from "../../../wallet/batches";
import { providerOf } from "../../../wallet/connection";
import { useConnection } from "../../../wallet/hooks";
import { isRemote } from "../../../wallet/remote";
import type { Attempt } from "./useAttempt";

export type Batching = {
  /** The connected wallet can make an approval and the step that needs it in one transaction. */
  isOn: boolean;
  /** How many of the next steps one click covers. Null while that depends on an answer that the wallet has not given. */
  stepsInNextPrompt: number | null;
};

export function useBatching({ action, quote, embedded }: Signing, attempt: Attempt): Batching {
  const { site, wallets } = useAccount();
  const connection = useConnection(wallets);
  const chainId = site.chains.find(({ key }) => key === action.chain)?.chain_id;

  // A wallet that promises batches and then refuses one would otherwise be offered one at every click.
  const [wasRefused, setWasRefused] = useState(false);
  if (!wasRefused && attempt.phase === "not_asked" && attempt.refusedBatch) setWasRefused(true);

  // A remote wallet is not asked, since the question would open its app or go to its service.
  const connector = connection && !isRemote(connection.connector) ? connection.connector : undefined;
  const mayBatch = connector !== undefined && !embedded && !wasRefused;
  const { value, error } = useRead({
    queryKey: ["takes-batches", connector?.uid, connection?.accounts[0], action.wallet, chainId],
    queryFn: async (): Promise<boolean> =>
      connector !== undefined &&
      chainId !== undefined &&
      takesBatches(await providerOf(connector), action.wallet, chainId),
    enabled: mayBatch && action.status === "awaiting_wallet",
    refetchInterval: false,
  });

  const isOn = mayBatch && value === true;
  const joinable = quote?.steps_in_a_batch ?? 1;
  const isUnknown = mayBatch && joinable > 1 && value === undefined && error === null;
  return { isOn, stepsInNextPrompt: isUnknown ? null : isOn ? joinable : 1 };
}
