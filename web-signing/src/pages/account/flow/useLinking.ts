import type { Connector } from "@wagmi/core";
import { useState } from "react";
import { getAddress, isAddress } from "viem";
import { accountApi } from "../../../api/account";
import { api } from "../../../api/client";
import { ApiError } from "../../../api/errors";
import { sameAddress } from "../../../format/address";
import { useTask } from "../../../lib/useTask";
import { providerOf } from "../../../wallet/connection";
import { signMessage } from "../../../wallet/signatures";
import { useDashboard } from "./dashboard";

/** `signature` is the sign-in wallet's, which comes first. */
export type PendingLink = { wallet: string; message: string; signature: string | null };

export type Linking = {
  busy: boolean;
  error: string | null;
  /** What is wrong with the address. */
  fault: string | undefined;
  pending: PendingLink | null;
  begin: (wallet: string) => void;
  /** Gets the next of the two signatures. */
  sign: (link: PendingLink, connector: Connector) => void;
  cancel: () => void;
  clear: () => void;
};

/** Links another wallet, which takes the signatures of both on one message. */
export function useLinking(onLinked: () => void): Linking {
  const { account, update } = useDashboard();
  const { busy, error, faults, run, clear } = useTask(["wallet"]);
  const [pending, setPending] = useState<PendingLink | null>(null);

  async function begin(wallet: string): Promise<void> {
    const atFault = (message: string): Error => new ApiError("invalid_input", message, "wallet");
    if (!isAddress(wallet)) throw atFault("That is not a wallet’s address. Copy it from the wallet again.");
    if (account.wallets.some(({ address }) => sameAddress(address, wallet))) {
      throw atFault("That wallet is linked to this account already.");
    }
    const { message_to_sign: message } = await api.changeAccount({ kind: "link_wallet", wallet });
    if (message !== null) setPending({ wallet: getAddress(wallet), message, signature: null });
  }

  async function sign(link: PendingLink, connector: Connector): Promise<void> {
    const { wallet, message, signature } = link;
    const provider = await providerOf(connector);
    if (signature === null) {
      const signed = { ...link, signature: await signMessage(provider, account.sign_in_wallet, message) };
      // It may have been cancelled while the wallet was open.
      return setPending((now) => (now === link ? signed : now));
    }
    const linked_wallet_signature = await signMessage(provider, wallet, message);
    await update(() => accountApi.confirmLink({ message, signature, linked_wallet_signature }));
    setPending(null);
    onLinked();
  }

  return {
    busy,
    error,
    fault: faults.wallet,
    pending,
    begin: (wallet) => run(() => begin(wallet)),
    sign: (link, connector) => run(() => sign(link, connector)),
    cancel: () => run(async () => setPending(null)),
    clear,
  };
}
