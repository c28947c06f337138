import { type Address, isHash, numberToHex } from "viem";
import { sleep } from "../lib/wait";
import type { Provider } from "./provider";

/** Some wallets never answer a method that they do not know. */
const CAPABILITY_PATIENCE_MS = 2_000;
/** EIP-5792's refusals of a capability, a chain, a size, an upgrade and atomicity. Each comes before any sending. */
const BATCH_REFUSALS: unknown[] = [5700, 5710, 5740, 5750, 5760];
const UNSUPPORTED_METHOD = 4200;
/** The status codes from here on are failures. */
const FIRST_FAILURE = 400;

type Capabilities = Record<string, { atomic?: { status?: unknown } } | undefined>;
type CallsStatus = { status?: unknown; receipts?: { transactionHash?: unknown }[] };

/** The batch's transaction, once the wallet names one, and whether the wallet says that the batch has failed. */
export type BatchNews = { hash: string | null; hasFailed: boolean };

/** Whether the wallet makes several calls in one transaction as it is. One that is only `ready` would ask for an upgrade. */
export async function takesBatches(provider: Provider, address: string, chainId: number): Promise<boolean> {
  async function ask(): Promise<boolean> {
    const chains: Capabilities = await provider.request({
      method: "wallet_getCapabilities",
      params: [address as Address, [numberToHex(chainId)]],
    });
    const on = (id: number): unknown =>
      Object.entries(chains).find(([key]) => Number(key) === id)?.[1]?.atomic?.status;
    // Chain 0 stands for every chain.
    return (on(chainId) ?? on(0)) === "supported";
  }
  return Promise.race([ask().catch(() => false), sleep(CAPABILITY_PATIENCE_MS).then(() => false)]);
}

/** Whether the error's code promises that the wallet sent none of a batch, because it does not take one. */
export function isBatchRefusal(error: unknown): boolean {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return code === UNSUPPORTED_METHOD || BATCH_REFUSALS.includes(code);
}

/** A wallet that gives an error here has no news. */
export async function readBatch(provider: Provider, id: string): Promise<BatchNews> {
  try {
    const { status, receipts }: CallsStatus = await provider.request({
      method: "wallet_getCallsStatus",
      params: [id],
    });
    const hash = receipts?.at(-1)?.transactionHash;
    return {
      hash: typeof hash === "string" && isHash(hash) ? hash : null,
      hasFailed: Number(status) >= FIRST_FAILURE,
    };
  } catch {
    return { hash: null, hasFailed: false };
  }
}
