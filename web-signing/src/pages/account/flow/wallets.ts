import type { Account, LinkedWallet } from "../../../api/types";
import { sameAddress, shortHex } from "../../../format/address";

/** Those that can trade unattended. */
export function signingWallets({ wallets }: Account): LinkedWallet[] {
  return wallets.filter(({ has_server_signer }) => has_server_signer);
}

/** Those whose key Privy keeps. */
export function privyWallets({ wallets }: Account): LinkedWallet[] {
  return wallets.filter(({ kind }) => kind === "privy_embedded");
}

/** Those that the owner can move things out of only through these pages. */
export function withdrawableWallets({ wallets }: Account): LinkedWallet[] {
  return wallets.filter(({ kind }) => kind === "embedded" || kind === "privy_embedded");
}

export function walletName({ wallets, sign_in_wallet }: Account, address: string): string {
  const kind = wallets.find((wallet) => sameAddress(wallet.address, address))?.kind;
  if (kind === undefined) return "Unlinked wallet";
  if (kind === "embedded") return "Embedded wallet";
  if (kind === "privy_embedded") return "Privy wallet";
  return sameAddress(address, sign_in_wallet) ? "Sign-in wallet" : "Linked wallet";
}

/** Several wallets can have one name. */
export function walletLabel(account: Account, address: string): string {
  return `${walletName(account, address)} ${shortHex(address)}`;
}

/** Each once, though a contract wallet is linked on each of its chains. */
export function walletAddresses({ wallets }: Account): string[] {
  return [...new Set(wallets.map(({ address }) => address))];
}
