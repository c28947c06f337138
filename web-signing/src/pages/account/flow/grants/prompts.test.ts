import { expect, test } from "vitest";
import type { Provider } from "../../../../wallet/provider";
import { bestKind, send, signPermission } from "./prompts";

const answering = (answer: unknown) => ({ request: async () => answer }) as Provider;
const failing = (code: number) => ({ request: () => Promise.reject({ code }) }) as Provider;

test("a periodic grant is chosen only where the wallet offers one that expires, on that chain", async () => {
  const offering = (ruleTypes: string[]) =>
    answering({ "erc20-token-periodic": { chainIds: ["0x1", "0x2105"], ruleTypes } });
  expect(await bestKind(offering(["expiry"]), 8453)).toBe("periodic");
  expect(await bestKind(offering(["expiry"]), 4663)).toBe("allowance");
  expect(await bestKind(offering([]), 8453)).toBe("allowance");
  for (const wallet of [failing(4200), answering(null), answering({ "erc20-token-periodic": {} })])
    expect(await bestKind(wallet, 8453)).toBe("allowance");
});

test("an answer with no context is no permission", async () => {
  expect(await signPermission(answering([{ context: "0x12" }]), "{}")).toBe("0x12");
  for (const answer of [null, [], [{ context: 5 }]])
    await expect(signPermission(answering(answer), "{}")).rejects.toThrow("gave no permission");
});

test("a transaction is said to be unsent only when the wallet promises that", async () => {
  const sending = (code: number) => send(failing(code), "0x01", 1, { to: "0x02", value: "1", data: "0x" });
  await expect(sending(4001)).rejects.toThrow("You cancelled");
  await expect(sending(4100)).rejects.toThrow("nothing was sent");
  await expect(sending(-32603)).rejects.toThrow("may have sent");
});
