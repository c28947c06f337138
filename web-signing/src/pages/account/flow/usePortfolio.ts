import { accountApi } from "../../../api/account";
import type { Portfolio } from "../../../api/types";
import { type Read, useRead } from "../../../lib/useRead";

/** Each reading asks every chain about every wallet. */
const REFRESH_MS = 60_000;

export function usePortfolio(): Read<Portfolio> {
  return useRead({ queryKey: ["portfolio"], queryFn: accountApi.portfolio, refetchInterval: REFRESH_MS });
}
