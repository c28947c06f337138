import type { ReactNode } from "react";
import { accountApi } from "../../../api/account";
import { useRead } from "../../../lib/useRead";
import { OnChain } from "./Balances";
import { ReadProgress } from "./ReadProgress";
import { Withdraw } from "./Withdraw";

const REFRESH_MS = 10_000;

/** The balances of an embedded or Privy wallet, and the way to take them out. */
export function Funds({ wallet }: { wallet: string }): ReactNode {
  const holdings = useRead({
    queryKey: ["withdrawable", wallet],
    queryFn: () => accountApi.withdrawable(wallet),
    refetchInterval: REFRESH_MS,
  });
  const chains = holdings.value ?? [];
  return (
    <>
      <section className="stack">
        <h3>Balances</h3>
        <ReadProgress of={holdings} />
        {chains.map((chain) => (
          <OnChain key={chain.chain} chain={chain} />
        ))}
      </section>
      <Withdraw wallet={wallet} chains={chains} />
    </>
  );
}
