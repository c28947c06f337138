import { accountApi } from "../../../api/account";
import { type Read, useRead } from "../../../lib/useRead";
import type { Mandate } from "../../../mandate/mandate";

const REFRESH_MS = 10_000;

/** The account's orders and snipes together. */
export function useMandates(): Read<Mandate[]> {
  return useRead({
    queryKey: ["mandates"],
    queryFn: async () => (await Promise.all([accountApi.orders(), accountApi.snipes()])).flat(),
    refetchInterval: REFRESH_MS,
  });
}
