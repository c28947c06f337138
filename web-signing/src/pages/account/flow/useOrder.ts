import { accountApi } from "../../../api/account";
import { hasCode } from "../../../api/errors";
import type { GrantNeeded, Warning } from "../../../api/types";
import { type Read, useRead } from "../../../lib/useRead";
import { isSnipe, type Mandate } from "../../../mandate/mandate";

const REFRESH_MS = 3_000;
const CHANGED = "It has just changed, so nothing was signed. Read it again first.";

export type Order = { mandate: Mandate; warnings: Warning[]; grantNeeded: GrantNeeded | null };

/** `value` is null if the account has no such order. */
export type LiveOrder = Read<Order | null> & {
  /** Fails if its terms are no longer those on screen. A wallet shows them too, but few people read that. */
  requireUnchanged: () => Promise<void>;
};

export function useOrder(id: string): LiveOrder {
  const live = useRead({ queryKey: ["order", id], queryFn: () => read(id), refetchInterval: REFRESH_MS });

  async function requireUnchanged(): Promise<void> {
    const latest = await read(id);
    if (signable(latest) === signable(live.value)) return;
    await live.update(async () => latest);
    throw new Error(CHANGED);
  }
  return { ...live, requireUnchanged };
}

async function read(id: string): Promise<Order | null> {
  try {
    const { order, snipe, warnings, grant_needed } = await accountApi.order(id);
    const mandate = order ?? snipe;
    return mandate && { mandate, warnings, grantNeeded: grant_needed };
  } catch (error) {
    if (hasCode(error, "not_found")) return null;
    throw error;
  }
}

/** A snipe cannot be edited. */
function signable(order: Order | null | undefined): string {
  const mandate = order?.mandate;
  return !mandate || isSnipe(mandate) ? "" : `${mandate.summary}\n${mandate.proposed_edit}`;
}
