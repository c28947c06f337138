import { accountApi } from "../../../../api/account";
import type { SpenderView } from "../../../../api/types";
import { type Read, useRead } from "../../../../lib/useRead";

/** Each reading asks every chain about every spender. */
const REFRESH_MS = 10_000;

export type Spenders = Read<SpenderView[]>;

export function useSpenders(enabled = true): Spenders {
  return useRead({ queryKey: ["grants"], queryFn: accountApi.grants, refetchInterval: REFRESH_MS, enabled });
}
