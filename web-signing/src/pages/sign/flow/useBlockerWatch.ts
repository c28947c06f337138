import { api } from "../../../api/client";
import { useRead } from "../../../lib/useRead";
import type { Feed } from "./feed";

const INTERVAL_MS = 2_000;

/** The long poll tells only of this action, so the end of one that blocks it has to be asked for. */
export function useBlockerWatch(feed: Feed, isBlocked: boolean): void {
  useRead({
    queryKey: ["blocker", feed.locator],
    async queryFn(): Promise<null> {
      feed.accept(await api.signing(feed.locator));
      return null;
    },
    enabled: isBlocked,
    refetchInterval: INTERVAL_MS,
  });
}
