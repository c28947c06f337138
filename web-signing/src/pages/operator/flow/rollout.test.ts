import { expect, test } from "vitest";
import { reach, readAllowList, readPercentage } from "./rollout";

const A = `0x${"a".repeat(40)}`;
const B = `0x${"b".repeat(40)}`;

test.each([`${A},${B}`, ` ${A}  ${B} `, `${A}\r\n${B}\r\n`, `"${A}";\t"${B}",`, `${A}, ${B}, ${A}`])(
  "reads two wallets from %j",
  (text) => expect(readAllowList(text)).toEqual({ names: [A, B], strays: [] }),
);

test("an id is read as the audit trail prints it, and counts once with its customer's wallet", () => {
  const id = `cus_${"c".repeat(32)}`;
  expect(readAllowList(`${A} ["${id}"]`, [{ id, wallets: [B, A] }])).toEqual({ names: [id], strays: [] });
});

test("what is not a wallet is named, never dropped", () => {
  expect(readAllowList(`${A} and 0x12 ${B}0`)).toEqual({ names: [A], strays: ["and", "0x12", `${B}0`] });
});

test.each([
  ["10", "10%"],
  [" 5 % ", "5%"],
  ["0", "off"],
  ["100%", "on"],
  ["101", null],
  ["0.5", null],
  ["-1", null],
  ["", null],
])("the percentage %j is %j", (text, rollout) => expect(readPercentage(text)).toBe(rollout));

test("a flag that is off but has an allow-list is not called off", () => {
  expect(reach("off", [])).toBe("off for everybody");
  expect(reach("off", [A])).toBe("on for 1 listed customer only");
  expect(reach("10%", [A, B])).toBe("on for 10% of customers and 2 listed customers");
  expect(reach("on", [A])).toBe("on for everybody");
});
