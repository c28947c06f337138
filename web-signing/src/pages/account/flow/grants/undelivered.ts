// A signed permission is nowhere but in this page until the server has it, so the browser keeps it until then.
// It is no secret: only the spender can use it.
import { accountApi } from "../../../../api/account";
import { hasCode } from "../../../../api/errors";
import type { GrantPlace, SignedGrant, SpenderView } from "../../../../api/types";
import { withStorage } from "../../../sign/flow/storage";

function keyOf({ wallet, chain }: GrantPlace): string {
  return `countersign.grant.${chain}.${wallet.toLowerCase()}`;
}

export function undeliveredAt({ wallet, chain }: GrantPlace): SignedGrant | undefined {
  const context = withStorage((storage) => storage.getItem(keyOf({ wallet, chain })));
  return context ? { wallet, chain, context } : undefined;
}

export function discard(place: GrantPlace): void {
  withStorage((storage) => storage.removeItem(keyOf(place)));
}

/** Delivering one twice makes one grant. */
export async function deliver(signed: SignedGrant): Promise<SpenderView[]> {
  withStorage((storage) => storage.setItem(keyOf(signed), signed.context));
  try {
    const spenders = await accountApi.takeGrant(signed);
    discard(signed);
    return spenders;
  } catch (error) {
    if (hasCode(error, "invalid_input", "wrong_wallet", "unsupported")) discard(signed);
    throw error;
  }
}
