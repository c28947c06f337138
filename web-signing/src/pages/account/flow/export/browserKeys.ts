// The key pairs that exports are encrypted to. Each is kept under its public half, so a new one never replaces another.
import { createStore, del, get, set } from "idb-keyval";
import { bytesToHex } from "viem";

const store = createStore("countersign-key-export", "browser-keys");

/** Gives the public half once the pair is stored. No script can read the private half: it can only be used. */
export async function makeBrowserKey(): Promise<string> {
  const pair = await crypto.subtle.generateKey({ name: "ECDH", namedCurve: "P-256" }, false, ["deriveBits"]);
  const publicKey = bytesToHex(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)));
  await set(publicKey, pair, store);
  // Some browsers say that they have stored a key, and cannot read it back.
  if (!(await findBrowserKey(publicKey))) throw new Error("The browser's key was not kept.");
  // Not awaited, because some browsers ask the person, who need not answer.
  navigator.storage?.persist?.().catch(() => {});
  return publicKey;
}

export function findBrowserKey(publicKey: string): Promise<CryptoKeyPair | undefined> {
  return get(publicKey, store);
}

export function forgetBrowserKey(publicKey: string): Promise<void> {
  return del(publicKey, store);
}
