// What the page does for an export. The libraries load only for an owner who has come this far.
import type { KeyExportView } from "../../../../api/types";
import { type Read, useRead } from "../../../../lib/useRead";

/** As long as the server keeps the encrypted key. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1_000;

const CANNOT_KEEP =
  "This browser cannot keep the key that an export is encrypted to, so nothing was asked for. Use an ordinary window that may store this site’s data.";
const KEY_LOST = "This browser no longer has the key that opens the export.";
const NOT_THE_KEY =
  "What the server sent is not this wallet’s key, so nothing is shown. Delete the encrypted copy, ask for the export again, and tell the operator.";

function loaded<Module>(loading: Promise<Module>): Promise<Module> {
  return loading.catch((cause: unknown) => {
    throw new Error("Part of this page could not be loaded. Reload it and try again.", { cause });
  });
}

export async function newBrowserKey(): Promise<string> {
  const { makeBrowserKey } = await loaded(import("./browserKeys"));
  return makeBrowserKey().catch((cause: unknown) => {
    throw new Error(CANNOT_KEEP, { cause });
  });
}

/** A browser that blocks storage has no key. */
async function pairFor(browserKey: string): Promise<CryptoKeyPair | undefined> {
  const { findBrowserKey } = await loaded(import("./browserKeys"));
  try {
    return await findBrowserKey(browserKey);
  } catch {
    return undefined;
  }
}

/** Whether this browser can open the export. */
export function useIsForThisBrowser(browserKey: string): Read<boolean> {
  return useRead({
    queryKey: ["browser key", browserKey],
    queryFn: async () => (await pairFor(browserKey)) !== undefined,
  });
}

/** For an export that has ended. A key that stays behind has nothing left to open, so a failure is of no account. */
export function dropBrowserKey(browserKey: string): Promise<void> {
  return import("./browserKeys").then(({ forgetBrowserKey }) => forgetBrowserKey(browserKey)).catch(() => {});
}

export async function openExport(sealed: string, wallet: string, browserKey: string): Promise<string> {
  const [pair, { unseal }] = await Promise.all([pairFor(browserKey), loaded(import("./unseal"))]);
  if (!pair) throw new Error(KEY_LOST);
  const key = await unseal(sealed, wallet, pair);
  if (key === null) throw new Error(NOT_THE_KEY);
  return key;
}

/** The key is sealed no sooner than it is due, so it is kept at least until then. */
export function keptUntil({ due_at }: KeyExportView): string {
  return new Date(Date.parse(due_at) + KEPT_MS).toISOString();
}
