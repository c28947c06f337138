import { type Address, type Hex, isHash, isHex, numberToHex } from "viem";
import type { Released, WalletCall } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import type { Provider } from "../../../wallet/provider";

/** Asks the wallet once. Gives a transaction's hash, a batch's id or a document's signature, or null for any other answer. */
export type Prompt = (provider: Provider) => Promise<string | null>;

const MISMATCH = "The request did not match the wallet and network shown. Nothing was sent.";

/** Throws unless the payload is for that wallet and chain. */
export function promptFor(released: Released, wallet: string, chainId: number): Prompt {
  if (!sameAddress(released.from, wallet) || released.chain_id !== chainId) throw new Error(MISMATCH);
  const from = released.from as Address;

  if (released.kind === "typed_data") {
    // The signature holds on the chain that the document names, whichever one the wallet is on.
    const { domain }: { domain?: { chainId?: unknown } } = JSON.parse(released.document);
    if (Number(domain?.chainId) !== chainId) throw new Error(MISMATCH);
    return async (provider) => {
      const signature: unknown = await provider.request({
        method: "eth_signTypedData_v4",
        params: [from, released.document],
      });
      return isHex(signature) && signature !== "0x" ? signature : null;
    };
  }

  if (released.kind === "batch") {
    const calls = released.calls.map(forWallet);
    const batch = { version: "2.0.0", from, chainId: numberToHex(chainId), atomicRequired: true, calls };
    return async (provider) => {
      const answer: { id?: unknown } | null = await provider.request({
        method: "wallet_sendCalls",
        params: [batch],
      });
      return typeof answer?.id === "string" ? answer.id : null;
    };
  }

  // No nonce and no gas: wallets disagree on whether to honour them.
  const transaction = { from, ...forWallet(released), chainId: numberToHex(chainId) };
  return async (provider) => {
    const hash: unknown = await provider.request({ method: "eth_sendTransaction", params: [transaction] });
    return typeof hash === "string" && isHash(hash) ? hash : null;
  };
}

function forWallet({ to, value, data }: WalletCall): { to: Address; value: Hex; data: Hex } {
  return { to: to as Address, value: numberToHex(BigInt(value)), data: data as Hex };
}
