import type { Account, GrantPlace, OwnGrant, SiteChain, SpenderView } from "../../../../api/types";
import { sameAddress } from "../../../../format/address";

/** Each wallet whose key only the owner has, on each chain where it can make a grant. The default wallet's come first. */
export function grantablePlaces({ wallets, default_wallet }: Account, chains: SiteChain[]): GrantPlace[] {
  const rank = ({ wallet }: GrantPlace): number => (sameAddress(wallet, default_wallet) ? 0 : 1);
  return wallets
    .filter(({ kind }) => kind === "external" || kind === "privy_external")
    .flatMap(({ address, chain }) =>
      chains
        .filter(({ key, takes_grants }) => takes_grants && (chain === null || chain === key))
        .map(({ key }) => ({ wallet: address, chain: key })),
    )
    .sort((one, other) => rank(one) - rank(other));
}

/** Undefined while that place has neither a grant nor a float. */
export function spenderAt(spenders: SpenderView[] | undefined, place: GrantPlace): SpenderView | undefined {
  return spenders?.find(({ wallet, chain }) => sameAddress(wallet, place.wallet) && chain === place.chain);
}

export function grantIn(spender: SpenderView | undefined, id: string | null): OwnGrant | undefined {
  return spender?.grants.find((grant) => grant.id === id);
}

/** Whoever has the spender's key could use it, now or later. */
export function isInForce({ state }: OwnGrant): boolean {
  return state !== "offered" && state !== "revoked" && state !== "expired";
}
