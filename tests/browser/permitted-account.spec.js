import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import { button, card, fact, field, installNewWallet, openAccount, signMessage } from "./support/pages.js";

test.use({ customerKind: "permitted" });

test("history says that the spender sent an action, under a grant", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  expect((await agent.act("token_transfer", "send 3 USDG to savings")).status).toBe("completed");
  await openAccount(page, manifest, customer, "History");
  await page
    .getByRole("list", { name: "Actions" })
    .getByText(/^Send 3 USDG/)
    .click();

  await expect(fact(page, "Signed")).toHaveText("UnattendedSent by your spender under a grant");
  await expect(fact(page, "From")).toContainText("Sign-in wallet");
  await expectPresentable(page, "history-under-grant");
});

test("a wallet with grants says so, and advises revoking them before it is unlinked", async ({
  page,
  customer,
  manifest,
}) => {
  const second = await installNewWallet(page);
  const wallets = card(page, "Your wallets");
  await openAccount(page, manifest, customer, "Wallets");
  await expect(wallets).toContainText("It can trade unattended under the grants");
  await page.getByText("Link another wallet").click();
  await field(page, "Its address").fill(second);
  await button(page, "Link this wallet").click();
  await button(page, "Sign and continue").click();
  await signMessage(page);
  await button(page, "Connect the new wallet").click();
  await button(page, "New Wallet").click();
  await button(page, "Sign and link").click();
  await expect(button(wallets, "Unlink")).toBeVisible();

  await button(page, "Sign out").click();
  await button(page, "New Wallet").click();
  await expect(wallets).toContainText("Revoke them there before you unlink it");
  await expectPresentable(page, "wallet-with-grants");
  await wallets.getByRole("link", { name: "Limits" }).click();
  await expect(page).toHaveURL(/\/account\/limits$/);
});
