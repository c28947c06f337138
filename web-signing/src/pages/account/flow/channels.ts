import { createContext, use } from "react";
import { accountApi } from "../../../api/account";
import type { Channels } from "../../../api/types";
import type { Update } from "../../../lib/useRead";

export type LiveChannels = { channels: Channels; update: Update<Channels> };

export const ChannelsContext = createContext<LiveChannels | null>(null);

export function useChannels(): LiveChannels & { refresh: () => Promise<void> } {
  const live = use(ChannelsContext);
  if (!live) throw new Error("useChannels needs a ChannelsContext above it.");
  // The next reading makes up for this one, should it fail.
  return { ...live, refresh: () => live.update(accountApi.channels).catch(() => {}) };
}
