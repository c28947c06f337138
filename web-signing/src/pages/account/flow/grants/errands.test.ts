import { expect, test, vi } from "vitest";
import { accountApi } from "../../../../api/account";
import type { SpenderView } from "../../../../api/types";
import { type Means, topUp } from "./errands";

test("a gas float is paid for once, however many buttons ask for it", async () => {
  const place = { wallet: "0x01", chain: "robinhood" };
  const send = vi.fn(async () => {});
  vi.spyOn(accountApi, "reviewGrants").mockImplementation(async () => {
    const top_up = send.mock.calls.length === 0 ? { to: "0x02", value: "1", data: "0x" } : null;
    return [{ ...place, is_current: true, top_up } as SpenderView];
  });
  const means: Means = { place, send, sign: vi.fn(), say: vi.fn(), show: vi.fn(), isLeft: () => false };

  await Promise.all([topUp(means), topUp(means)]);
  await topUp(means);

  expect(send).toHaveBeenCalledTimes(1);
});
