import { expect, test } from "vitest";
import type { Balance, WalletHoldings } from "../../../api/types";
import { allocationOf } from "./allocation";

const held = (symbol: string, usd_value: string | null, verified = true) =>
  ({ symbol, usd_value, verified }) as Balance;
const place = (balances: Balance[] | null): WalletHoldings => ({
  wallet: "0x",
  chain: "robinhood",
  balances,
  partial: false,
});

test("a symbol is summed across wallets, without what is unverified, unpriced or unread", () => {
  const holdings = [
    place([held("USDG", "0.10"), held("ETH", "0.70"), held("ETH", "9000.00", false)]),
    place([held("USDG", "0.20"), held("MEME", null), held("WETH", "0.00")]),
    place(null),
  ];

  expect(allocationOf(holdings, 6)).toEqual([
    { name: "ETH", usd: "0.7", basisPoints: 7_000 },
    { name: "USDG", usd: "0.3", basisPoints: 3_000 },
  ]);
});

test("the smallest are joined", () => {
  const holdings = [place([held("A", "1.00"), held("B", "6.00"), held("C", "3.00")])];

  expect(allocationOf(holdings, 3).map(({ name }) => name)).toEqual(["B", "C", "A"]);
  expect(allocationOf(holdings, 2).at(-1)).toEqual({ name: "2 others", usd: "4", basisPoints: 4_000 });
});
