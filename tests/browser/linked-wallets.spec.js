import { expectPresentable } from "./support/appearance.js";
import { execute } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  button,
  card,
  connectWallet,
  field,
  heading,
  installNewWallet,
  openAccount,
  signMessage,
  walletDialog,
} from "./support/pages.js";

async function beginLinking(page, address) {
  await field(page, "Its address").fill(address);
  await button(page, "Link this wallet").click();
}

test("a wallet is linked by both signatures, made the default, and unlinked", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  const second = await installNewWallet(page);
  const wallets = card(page, "Your wallets");
  await openAccount(page, manifest, customer, "Wallets");
  await page.getByText("Link another wallet").click();
  await beginLinking(page, second.slice(0, -1));
  await expect(page.getByRole("alert")).toContainText("not a wallet’s address");

  await beginLinking(page, ` ${second.toLowerCase()} `);
  await button(page, "Sign and continue").click();
  await expect(walletDialog(page)).toContainText(`Link the wallet ${second}`);
  await signMessage(page);
  await expect(heading(page, "Step 2 of 2")).toBeVisible();
  await expectPresentable(page, "link-wallet");
  await button(page, "Connect the new wallet").click();
  await button(page, "New Wallet").click();
  await button(page, "Sign and link").click();
  await expect(heading(wallets, "Linked wallet")).toBeVisible();

  // The new wallet is still the connected one, and changes are the sign-in wallet's to sign.
  await button(wallets, "Make default").click();
  await button(page, "Use another wallet").click();
  await connectWallet(page, customer);
  await button(page, "Sign the change").click();
  await signMessage(page);
  await expect(wallets).toContainText(`Linked walletDefaultUnlink${second}`);
  expect(await agent.wallet()).toBe(second);
  await expectPresentable(page, "linked-wallets");

  await button(wallets, "Unlink").dblclick();
  await signMessage(page);
  await expect(heading(wallets, "Linked wallet")).toHaveCount(0);
  expect(await agent.wallet()).toBe(customer.wallet);
});

test("a wallet with an account of its own is not linked", async ({ page, customer, stranger, manifest }) => {
  await openAccount(page, manifest, customer, "Wallets");
  await page.getByText("Link another wallet").click();
  await beginLinking(page, stranger.wallet);
  await button(page, "Sign and continue").click();
  await signMessage(page);
  await button(page, "Connect the new wallet").click();
  await connectWallet(page, stranger);
  await button(page, "Sign and link").click();
  await signMessage(page);

  await expect(page.getByRole("alert")).toContainText("already belongs to an account");
  await button(page, "Cancel linking").click();
  await expect(card(page, "Your wallets").getByRole("heading", { level: 3 })).toHaveText(["Sign-in wallet"]);
});

test("after a restore, the page says that withdrawals wait and what to check", async ({
  page,
  customer,
  manifest,
}) => {
  await execute(manifest, "insert into restores default values");
  try {
    await openAccount(page, manifest, customer, "Wallets");
    await expect(page.getByText("withdrawals wait for its operator")).toBeVisible();
    await expectPresentable(page, "account-restored");
  } finally {
    await execute(manifest, "delete from restores");
  }
});
