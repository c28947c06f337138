import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import { button, card, field, openAccount, signMessage } from "./support/pages.js";

const names = (page) => card(page, "Address book").getByRole("heading", { level: 3 });
const addressOf = (number) => `0x${String(number).padStart(40, "1")}`;

async function importFile(page, buffer) {
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Choose a CSV file").click();
  await (await choosing).setFiles({ name: "names.csv", mimeType: "text/csv", buffer });
}

test.beforeEach(({ page, manifest, customer }) => openAccount(page, manifest, customer, "Address book"));

test("a name is added unconfirmed, confirmed with a signature, and removed", async ({ page, stranger }) => {
  const book = card(page, "Address book");
  await field(page, "Name").fill("<img src=x>");
  await field(page, "Address").fill(` ${stranger.wallet.toLowerCase()} `);
  await button(page, "Add this name").click();
  await expect(page.getByRole("alert")).toContainText('"<img src=x>" cannot be an alias');
  await expect(page.locator("main img")).toHaveCount(0);

  await field(page, "Name").fill("Cold Wallet");
  await page.keyboard.press("Enter");
  await expect(book).toContainText(`cold-walletNot confirmed${stranger.wallet}`);
  await button(page, "Confirm cold-wallet").click();
  await signMessage(page);
  await expect(book).toContainText("cold-walletConfirmed");

  await button(page, "Remove cold-wallet").click();
  await expect(page.getByRole("alert")).toContainText("another signature and 24 hours");
  await button(page, "Remove anyway").click();
  await expect(names(page)).toHaveText(["savings"]);
});

test("a file is imported whole or not at all, in whatever encoding it was saved", async ({
  page,
  customer,
}) => {
  const rows = Array.from({ length: 10 }, (_, number) => `Payee ${number}\t${addressOf(number)}`);
  const lines = ["Name\tAddress", `savings\t${customer.address_book.savings}`, ...rows];
  const asExcelSaves = (table) => Buffer.from(`\ufeff${table.join("\r\n")}`, "utf16le");

  await importFile(page, asExcelSaves([...lines, "rent\t1.11111E+39"]));
  await expect(page.getByRole("alert")).toHaveText(/^Row 13: .*Nothing was imported\.$/);
  await importFile(page, Buffer.alloc(300_000, "a"));
  await expect(page.getByRole("alert")).toHaveText("The file is over 256 KiB.");
  await expect(names(page)).toHaveText(["savings"]);

  await importFile(page, asExcelSaves(lines));

  await expect(page.getByRole("alert")).toHaveText(
    "Added 10 names, not yet confirmed. The book had 1 name already.",
  );
  await expect(page.getByText("Not confirmed", { exact: true })).toHaveCount(10);
  await expectPresentable(page, "address-book-full");
  await field(page, "Find a name").fill("Payee 7");
  await expect(names(page)).toHaveText(["payee-7"]);
  await button(page, "Remove payee-7").click();
  await button(page, "Remove anyway").click();
  await expect(page.getByText("Showing 0 of 10.")).toBeVisible();
});

test("a name keeps its chain, on the page and in the export", async ({ page }) => {
  const book = card(page, "Address book");
  const rows = [
    `${addressOf(2)},Payroll,31337`,
    `${addressOf(3)},Payroll,1`,
    `${addressOf(4)},Ana’s Ledger,`,
  ];
  await importFile(page, Buffer.from(["address,name,chainId", ...rows].join("\n")));
  await field(page, "Name").fill("Payroll");
  await field(page, "Address").fill(addressOf(5));
  await page.getByLabel("Chain", { exact: true }).selectOption("31338");
  await button(page, "Add this name").click();

  await expect(names(page)).toHaveText(["ana's-ledger", "payroll", "payroll", "payroll", "savings"]);
  await expect(book).toContainText("Only on chain 1. This server does not have that chain.");
  await expectPresentable(page, "address-book-chains");
  await button(page, "Remove payroll on chain 1").click();
  await button(page, "Remove anyway").click();
  await expect(names(page)).toHaveCount(4);

  const href = await book.getByRole("link", { name: "Export CSV" }).getAttribute("href");
  const file = await page.evaluate(async (url) => (await fetch(url)).text(), href);
  expect(file).toContain(`${addressOf(2)},payroll,31337\n${addressOf(5)},payroll,31338\n`);
});

test("a name that a client gave another address says so, and by whom", async ({ page, agent, customer }) => {
  await agent.run("address_book_manage", { operation: "remove", alias: "savings" });
  await agent.addAlias("savings", addressOf(6));
  await page.reload();

  const book = card(page, "Address book");
  await expect(book).toContainText(/Added by .*A client changed this name’s address/);
  await expect(book).toContainText(`It stood for:${customer.address_book.savings}`);
  await expect(card(page, "Changes by your clients").getByRole("listitem")).toHaveText([
    /added savings/,
    /removed savings/,
  ]);
  await expectPresentable(page, "address-book-changed");
});
