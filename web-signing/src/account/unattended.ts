import type { Account } from "../api/types";

/** Whether the owner lets some wallet act without asking. The operator can still have it off. */
export function allowsUnattended({ wallets, preferences }: Account): boolean {
  return (
    wallets.some((wallet) => wallet.has_server_signer) &&
    preferences.delegated &&
    !preferences.confirm_every_action
  );
}
