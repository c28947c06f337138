import { parseUnits } from "viem";
import { expectPresentable, PHONE } from "./support/appearance.js";
import { ROUTER } from "./support/chain.js";
import { expect, test } from "./support/fixtures.js";
import { button, effect, heading, openLink, sign, signButton, steps } from "./support/pages.js";

const TEN_USDG = parseUnits("10", 6);

test.use({ viewport: PHONE });

test("on a phone, a sale approves the exact amount and then swaps it", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const before = await robinhood.holdings(customer.wallet, "USDG");
  const action = await agent.ask("token_sell", "sell 10 USDG for ETH");
  await openLink(page, action, customer);

  await expect(steps(page)).toHaveText([/Approve.*Ready to sign/, /Swap.*Still to sign/]);
  await expect(effect(page, "You approve")).toContainText("10 USDG");
  await expect(effect(page, "You approve")).toContainText(ROUTER);
  await expect(signButton(page)).toHaveText("Sign step 1 of 2");
  await expectPresentable(page, "two-steps-first");
  await sign(page);

  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await expect(steps(page)).toHaveText([/Approve.*Confirmed/, /Swap.*Ready to sign/]);
  expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(TEN_USDG);
  expect(await robinhood.balance(customer.wallet, "USDG")).toBe(before.USDG);
  await expectPresentable(page, "two-steps-second");
  await sign(page);

  await expect(heading(page, "Completed")).toBeVisible();
  await expect(steps(page)).toHaveText([/Approve.*Confirmed/, /Swap.*Confirmed/]);
  const { transactions } = await agent.status(action);
  const promised = BigInt(action.effects.find(({ direction }) => direction === "in").raw_amount);
  expect(await robinhood.holdings(customer.wallet, "USDG")).toEqual({
    sent: before.sent + 2,
    native: before.native + promised - (await robinhood.feesPaid(transactions)),
    USDG: before.USDG - TEN_USDG,
  });
  expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(0n);
  await expectPresentable(page, "two-steps-completed");
});

test("rejecting after the approval shows the allowance that is left standing", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const before = await robinhood.balance(customer.wallet, "USDG");
  await openLink(page, await agent.ask("token_sell", "sell 10 USDG for ETH"), customer);
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");

  await button(page, "Reject").click();

  await expect(heading(page, "Cancelled")).toBeVisible();
  await expect(page.getByRole("status")).toContainText("The approval that you signed was not undone.");
  await expect(effect(page, "You approved")).toContainText("10 USDG");
  await expect(page.getByText("still stands").getByRole("link")).toHaveAttribute("href", "/account/wallets");
  await expectPresentable(page, "two-steps-cancelled");
  expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(TEN_USDG);
  expect(await robinhood.balance(customer.wallet, "USDG")).toBe(before);
});
