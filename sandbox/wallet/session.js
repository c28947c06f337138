// Which account and chain the wallet is on, and who is told when they change.
import { ProviderError, quantity, UNAUTHORIZED } from "./endpoints.js";

const STORAGE_KEY = "countersign.sandbox-wallet";
const PLAIN_KEY = "sandbox-wallet.plain";
const FIRST_CHAIN = 31337;
export const CHAINS = new Map([
  [31337, { name: "Robinhood Chain (test)", coin: "ETH" }],
  [31338, { name: "BNB Chain (test)", coin: "BNB" }],
  [31339, { name: "Base (test)", coin: "ETH" }],
  [31340, { name: "Ethereum (test)", coin: "ETH" }],
]);

/** @type {{ account: string | null, chainId: number }} */
export const session = loadSession();
/** @type {Map<string, Set<(value: unknown) => void>>} */
export const listeners = new Map();

function loadSession() {
  try {
    const { account, chainId } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
    return {
      account: typeof account === "string" ? account : null,
      chainId: CHAINS.has(chainId) ? chainId : FIRST_CHAIN,
    };
  } catch {
    return { account: null, chainId: FIRST_CHAIN };
  }
}

/** @param {Partial<typeof session>} change */
export function updateSession(change) {
  const before = { ...session };
  Object.assign(session, change);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(session));
  } catch {
    // Where storage is blocked, the connection lasts as long as the page.
  }
  if (session.account !== before.account) emit("accountsChanged", session.account ? [session.account] : []);
  if (session.chainId !== before.chainId) emit("chainChanged", quantity(session.chainId));
}

/** @param {string} event @param {unknown} value */
function emit(event, value) {
  for (const listener of listeners.get(event) ?? []) queueMicrotask(() => listener(value));
}

/** @param {unknown} address */
export function requireConnected(address) {
  if (session.account?.toLowerCase() !== String(address).toLowerCase()) {
    throw new ProviderError(UNAUTHORIZED, "That account is not the connected one.");
  }
  return session.account;
}

/** A plain wallet has neither batches nor permissions. Setting its key in localStorage to "1" makes this one. */
export function isPlain() {
  try {
    return localStorage.getItem(PLAIN_KEY) === "1";
  } catch {
    return false;
  }
}
