// A plain payment from the owner's wallet to the embedded one. The server has no part in it.
import type { Connector } from "@wagmi/core";
import { type Address, isHash, numberToHex, parseEther } from "viem";
import type { Portfolio, SiteChain } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import { ensureChain, providerOf } from "../../../wallet/connection";
import { explainWalletError, isUserRejection, whyUnsent } from "../../../wallet/errors";
import { readIdentity } from "../../../wallet/provider";

export type Payment = { chain: SiteChain; from: string; to: string; wei: bigint };

/** Null unless it is more than nothing, and exact. A comma is read only where it cannot group thousands. */
export function weiOf(typed: string): bigint | null {
  const number = /^[1-9]\d{0,2},\d{3}$/.test(typed) ? typed : typed.replace(",", ".");
  if (!/^(\d{1,18}|\d{0,18}\.\d{1,18})$/.test(number)) return null;
  const wei = parseEther(number);
  return wei > 0n ? wei : null;
}

/** Null where the wallet's balances are not known. */
export function coinsHeld(portfolio: Portfolio | undefined, wallet: string, chain: string): bigint | null {
  const place = portfolio?.holdings.find((held) => held.chain === chain && sameAddress(held.wallet, wallet));
  if (!place?.balances) return null;
  return BigInt(place.balances.find(({ token }) => token === null)?.raw_amount ?? 0);
}

/** Asks the wallet once. It throws only where nothing was sent, and gives null where that is not known. */
export async function pay(connector: Connector, { chain, from, to, wei }: Payment): Promise<string | null> {
  await ensureChain(connector, chain);
  const provider = await providerOf(connector);
  // Some wallets ignore `chainId`, and send on whichever network is selected.
  const { address = "", chainId } = await readIdentity(provider).catch((error: unknown) => {
    throw explainWalletError(error);
  });
  if (!sameAddress(address, from) || chainId !== chain.chain_id)
    throw new Error("Your wallet is locked, or on another account or network. Nothing was sent.");

  const transaction = {
    from: from as Address,
    to: to as Address,
    value: numberToHex(wei),
    data: "0x" as const,
    chainId: numberToHex(chainId),
  };
  try {
    const hash: unknown = await provider.request({ method: "eth_sendTransaction", params: [transaction] });
    return typeof hash === "string" && isHash(hash) ? hash : null;
  } catch (error) {
    const why = isUserRejection(error)
      ? "You cancelled it in your wallet. Nothing was sent."
      : whyUnsent(error);
    if (why === null) return null;
    throw new Error(why, { cause: error });
  }
}
