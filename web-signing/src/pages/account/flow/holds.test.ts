import { expect, test } from "vitest";
import type { HoldCode } from "../../../api/types";
import { stopLoss } from "../../../mandate/mandate.fixture";
import { needsOwner, reasonOf } from "./holds";

const held = (code: HoldCode, message: string) => stopLoss({ hold: { code, message, url: "" } });

test("the owner is sent to their own setting, and not to one that is the operator's", () => {
  const remedy = (message: string) => reasonOf(stopLoss(), { code: "safe_mode", message }).remedy?.to;
  expect(remedy("The account is in safe mode.")).toBe("limits");
  expect(remedy("The operator has safe mode on.")).toBeUndefined();
});

test("an order needs the owner unless they paused it or its hold passes by itself", () => {
  expect(needsOwner(held("paused", "An AI client has paused it."))).toBe(true);
  expect(needsOwner(held("unfunded", "The wallet has 0 MEME."))).toBe(true);
  expect(needsOwner(stopLoss({ proposed_edit: "sell more" }))).toBe(true);
  expect(needsOwner(held("paused", "The owner has paused it."))).toBe(false);
  expect(needsOwner(held("dip", "The price has dipped."))).toBe(false);
  expect(needsOwner(stopLoss())).toBe(false);
});

test("a wallet that lacks a grant leads to the grants, and one that lacks a signer to the wallets", () => {
  const remedy = (code: HoldCode, message: string) => reasonOf(stopLoss(), { code, message }).remedy?.to;
  expect(remedy("needs_grant", "The grant for MEME has expired.")).toBe("limits");
  expect(remedy("no_signer", "Its wallet has no grant left.")).toBe("limits");
  expect(remedy("no_signer", "The server can no longer sign for its wallet.")).toBe("wallets");
});
