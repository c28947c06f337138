import { parseEther } from "viem";
import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  confirmInWallet,
  fact,
  field,
  openAccount,
  signInWallet,
  walletDialog,
} from "./support/pages.js";

async function openForm(page, manifest, customer) {
  await openAccount(page, manifest, customer, "Wallets");
  await button(page, "Create embedded wallet").click();
  const address = await card(page, "Embedded wallet").getByRole("code").innerText();
  await page.getByText("Add funds", { exact: true }).click();
  return address;
}

test("a new embedded wallet is funded on the chosen network, once for a double click", async ({
  page,
  customer,
  manifest,
  robinhood,
  bnb,
}) => {
  const embedded = await openForm(page, manifest, customer);
  const owner = signInWallet(customer);
  const before = await bnb.holdings(owner);
  await page.getByRole("combobox", { name: "Network" }).selectOption("bnb");
  await field(page, "Amount of BNB").fill("0.123456789012345678");
  await expect(page.getByText(/^Your wallet has .* BNB there/)).toBeVisible();
  await expectPresentable(page, "add-funds");
  await button(page, "Send 0.123456789012345678 BNB").evaluate((send) => {
    send.click();
    send.click();
  });
  await expect(fact(walletDialog(page), "To")).toHaveText(embedded);
  await confirmInWallet(page);

  await expect(page.getByRole("alert")).toContainText("Your wallet has sent 0.123456789012345678 BNB");
  await expect(page.getByRole("list", { name: "Balances on BNB Chain" })).toContainText("0.123456 BNB");
  await expect(walletDialog(page)).toHaveCount(0);
  expect((await bnb.holdings(embedded)).native).toBe(parseEther("0.123456789012345678"));
  expect((await bnb.holdings(owner)).sent).toBe(before.sent + 1);
  expect((await robinhood.holdings(embedded)).native).toBe(0n);
  await expectPresentable(page, "add-funds-sent");

  await button(page, "Add more").click();
  await expect(field(page, "Amount of BNB")).toHaveValue("");
});

test("a bad amount or a cancelled prompt sends nothing, and a lost answer is not taken for either", async ({
  page,
  customer,
  manifest,
  robinhood,
}) => {
  const embedded = await openForm(page, manifest, customer);
  const amount = field(page, "Amount of ETH");
  async function submit(typed) {
    await amount.fill(typed);
    await expect(page.getByText(/^Your wallet has .* ETH there/)).toBeVisible();
    await amount.press("Enter");
  }
  await submit("1,000");
  await expect(page.getByRole("alert")).toContainText("Write a number above zero");
  await submit("999999999");
  await expect(page.getByRole("alert")).toContainText("Send less");
  await submit("0.5 eth");
  await answerWallet(page, "Send this transaction?", "Cancel");
  await expect(page.getByRole("alert")).toContainText("Nothing was sent");
  expect((await robinhood.holdings(embedded)).native).toBe(0n);

  await page.route("**/sandbox/send", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await button(page, "Send 0.5 ETH").click();
  await confirmInWallet(page);
  await expect(page.getByRole("alert")).toContainText("did not say whether it sent 0.5 ETH");
  await expect(amount).toHaveCount(0);
  await expect.poll(async () => (await robinhood.holdings(embedded)).native).toBe(parseEther("0.5"));
});
