import { accountApi } from "../../../api/account";
import type { LinkedWallet, WithdrawItemRequest } from "../../../api/types";
import { signingLink } from "./signingLink";

type Item = Pick<WithdrawItemRequest, "chain" | "contract_address" | "token_id" | "quantity">;

/** Opens its signing page. Each click may have a fresh id, since nothing moves before that link is signed. */
export async function withdrawItem(from: LinkedWallet, item: Item, recipient: string): Promise<void> {
  const source = from.kind === "privy_embedded" ? { from_privy: { wallet: from.address, recipient } } : {};
  const request = { client_request_id: crypto.randomUUID(), ...item, ...source };
  location.assign(await signingLink(() => accountApi.withdrawItem(request)));
}
