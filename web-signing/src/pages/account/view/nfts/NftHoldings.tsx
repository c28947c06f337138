import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import { countIn, goTo, useSearchParams, withQuery } from "../../../../lib/navigation";
import { useRead } from "../../../../lib/useRead";
import { Button } from "../../../../ui/Button";
import { pathOf } from "../../flow/sections";
import { Items } from "./Items";
import { OpenOrders } from "./OpenOrders";

/** Each reading asks the chain about every wallet. */
const REFRESH_MS = 30_000;

/** Orders and items come in one answer, so they turn their pages together. */
export function NftHoldings(): ReactNode {
  // The address counts pages from 1, and the server from 0.
  const page = countIn(useSearchParams().get("page")) - 1;
  const live = useRead({
    queryKey: ["nfts", page],
    queryFn: () => accountApi.nfts(page),
    refetchInterval: REFRESH_MS,
  });
  const hasMore = live.value?.some(({ has_more }) => has_more) ?? false;
  const isPaged = hasMore || page > 0;

  function turnTo(turned: number): void {
    goTo(withQuery(pathOf("nfts"), { page: turned === 0 ? "" : String(turned + 1) }));
  }

  return (
    <>
      <OpenOrders live={live} isPaged={isPaged} />
      <Items live={live} isPaged={isPaged} />
      {isPaged && (
        <nav className="spread" aria-label="Pages of orders and items">
          <Button disabled={page === 0} onClick={() => turnTo(page - 1)}>
            Previous
          </Button>
          <p className="hint">Page {page + 1}</p>
          <Button disabled={!hasMore} onClick={() => turnTo(page + 1)}>
            Next
          </Button>
        </nav>
      )}
    </>
  );
}
