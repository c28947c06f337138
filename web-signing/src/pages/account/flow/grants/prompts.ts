// What a wallet is asked, to make a grant or to look after one. Each failure is in words for the person.
import { type Address, type Hex, isHex, numberToHex } from "viem";
import type { GrantKind, WalletCall } from "../../../../api/types";
import { sleep } from "../../../../lib/wait";
import { explainWalletError, isUserRejection, whyUnsent } from "../../../../wallet/errors";
import type { Provider } from "../../../../wallet/provider";

/** viem has no types for the methods of ERC-7715. */
type AnyProvider = { request: (request: { method: string; params: unknown[] }) => Promise<unknown> };
type Supported = Partial<Record<string, { chainIds: string[]; ruleTypes: string[] }>>;

/** Some wallets never answer a method that they do not know. */
const PATIENCE_MS = 10_000;
const NOT_GRANTED =
  "Your wallet gave no permission. Try again, or make the grant as a plain allowance under Limits.";
const UNCLEAR =
  "Your wallet gave no clear answer, so it may have sent the transaction. Look at its activity before you try again.";

/** The better kind of grant, if the wallet offers it on that chain with an expiry. */
export async function bestKind(provider: Provider, chainId: number): Promise<GrantKind> {
  try {
    const asking = ask(provider, "wallet_getSupportedExecutionPermissions", []);
    const supported = (await Promise.race([asking, sleep(PATIENCE_MS)])) as Supported | undefined;
    const periodic = supported?.["erc20-token-periodic"];
    const isOffered =
      periodic?.chainIds.map(Number).includes(chainId) && periodic.ruleTypes.includes("expiry");
    return isOffered ? "periodic" : "allowance";
  } catch {
    return "allowance";
  }
}

/** Gives the signed context. The owner can change the terms in the wallet, and the server reads them from this alone. */
export async function signPermission(provider: Provider, permission: string): Promise<string> {
  const answer = await ask(provider, "wallet_requestExecutionPermissions", [JSON.parse(permission)]).catch(
    (cause: unknown) => {
      throw isUserRejection(cause) ? explainWalletError(cause) : new Error(NOT_GRANTED, { cause });
    },
  );
  const context: unknown = Array.isArray(answer) ? answer[0]?.context : undefined;
  if (!isHex(context)) throw new Error(NOT_GRANTED);
  return context;
}

export async function send(
  provider: Provider,
  from: string,
  chainId: number,
  call: WalletCall,
): Promise<void> {
  const transaction = {
    from: from as Address,
    to: call.to as Address,
    value: numberToHex(BigInt(call.value)),
    data: call.data as Hex,
    chainId: numberToHex(chainId),
  };
  try {
    await provider.request({ method: "eth_sendTransaction", params: [transaction] });
  } catch (cause) {
    throw isUserRejection(cause)
      ? explainWalletError(cause)
      : new Error(whyUnsent(cause) ?? UNCLEAR, { cause });
  }
}

function ask(provider: Provider, method: string, params: unknown[]): Promise<unknown> {
  return (provider as unknown as AnyProvider).request({ method, params });
}
