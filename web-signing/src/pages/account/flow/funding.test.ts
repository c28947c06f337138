import { expect, test } from "vitest";
import { weiOf } from "./funding";

test("an amount is read to the last wei", () => {
  expect(["2", ".5", "0,025", "1.000000000000000001"].map(weiOf)).toEqual([
    2_000_000_000_000_000_000n,
    500_000_000_000_000_000n,
    25_000_000_000_000_000n,
    1_000_000_000_000_000_001n,
  ]);
});

test.each(["", ".", "0", "0.0", "-1", "1,000", "1,000.5", "1e3", "0x10", "$5", "1.0000000000000000005"])(
  "%j is not an amount to send",
  (typed) => expect(weiOf(typed)).toBeNull(),
);
