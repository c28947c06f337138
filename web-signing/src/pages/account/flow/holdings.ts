import type { Balance, WalletHoldings } from "../../../api/types";

export function heldOn({ balances }: WalletHoldings): Balance[] {
  return (balances ?? []).filter(({ raw_amount }) => BigInt(raw_amount) > 0n);
}

/** "5 USDG" is 5 of that token. A stranger can name a token "0" or "K", so a symbol counts only as a word of its own. */
export function withoutSymbol(typed: string, symbol: string): string {
  const [, number = "", word = ""] = /^(.*\S)\s+(\p{L}\S*)$/u.exec(typed.trim()) ?? [];
  return word !== "" && word.toLowerCase() === symbol.toLowerCase() ? number : typed.trim();
}
