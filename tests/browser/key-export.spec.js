import { privateKeyToAddress } from "viem/accounts";
import { readAccount } from "./support/account.js";
import { expectPresentable } from "./support/appearance.js";
import { changeRow } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  heading,
  openAccount,
  signMessage,
  walletDialog,
} from "./support/pages.js";

const DAY_MS = 24 * 60 * 60 * 1_000;
const PRIVATE_KEY = /^0x[0-9a-f]{64}$/;

const embedded = (page) => card(page, "Embedded wallet");

test.use({ customerKind: "unattended", permissions: ["clipboard-read", "clipboard-write"] });

async function askForExport(page, summary = "Export its private key") {
  await page.getByText(summary).click();
  await button(page, "Sign and start the wait").click();
  await signMessage(page);
  await expect(heading(page, "The export is waiting")).toBeVisible();
}

function changeExport(manifest, { wallet }, assignments) {
  return changeRow(manifest, `update key_exports set ${assignments} where lower(wallet) = lower($1)`, wallet);
}

async function endWait(page, manifest, customer) {
  await changeExport(manifest, customer, "is_reminded = true, due_at = now()");
  await expect.poll(async () => (await readAccount(page)).key_export.sealed).not.toBeNull();
  await page.reload();
  await expect(heading(page, "The export is ready")).toBeVisible();
}

async function reveal(page) {
  await button(page, "Show the private key").click();
  return embedded(page).getByText(PRIVATE_KEY).textContent();
}

/** For each key pair that the browser keeps, whether a script could read its private half. */
function keptKeys(page) {
  return page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("countersign-key-export"));
    const pairs = await result(database.transaction("browser-keys").objectStore("browser-keys").getAll());
    database.close();
    return pairs.map(({ privateKey }) => ({ extractable: privateKey.extractable }));
  });
}

test("after the wait and a reload, the browser that asked shows the wallet's key, and only on a click", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  const sent = [];
  page.on("request", (request) => sent.push(`${request.url()} ${request.postData()}`));
  await openAccount(page, manifest, customer, "Wallets");
  await page.getByText("Export its private key").click();
  await expect(page.getByText("this wallet never trades unattended again")).toBeVisible();
  await expect(page.getByText("Only this browser can open the key")).toBeVisible();
  await expectPresentable(page, "export-ask");
  await button(page, "Sign and start the wait").dblclick();
  await expect(walletDialog(page)).toContainText(
    `Export the private key of my embedded wallet ${customer.wallet}`,
  );
  await signMessage(page);

  await expect(embedded(page)).toContainText("Come back in this browser");
  const due = Date.parse(await embedded(page).locator("time").getAttribute("datetime"));
  expect(Math.abs(due - Date.now() - DAY_MS)).toBeLessThan(60_000);
  expect(await keptKeys(page)).toEqual([{ extractable: false }]);
  await expectPresentable(page, "export-waiting");

  await endWait(page, manifest, customer);
  await expect(button(page, "Show the private key")).toBeVisible();
  await expect(page.getByText(PRIVATE_KEY)).toHaveCount(0);
  const key = await reveal(page);
  expect(privateKeyToAddress(key)).toBe(customer.wallet);
  await button(page, "Copy the private key").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(key);
  await expectPresentable(page, "export-revealed");
  await button(page, "Hide the private key").click();
  await expect(page.getByText(PRIVATE_KEY)).toHaveCount(0);
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect([stored, ...sent].filter((text) => text.includes(key.slice(2)))).toEqual([]);

  const { reasons } = await agent.ask("token_transfer", "send 1 USDG to savings");
  expect(reasons.map(({ code }) => code)).toContain("key_exported");

  await button(page, "Delete the encrypted copy").click();
  await button(page, "Yes, delete it").click();
  await expect(page.getByText("Export its private key")).toBeVisible();
  await expect.poll(() => keptKeys(page)).toEqual([]);
  expect((await readAccount(page)).key_export).toBeNull();
  for (const name of ["Embedded wallet", "Your wallets"])
    await expect(card(page, name)).toContainText("has been exported, so it no longer trades unattended");
});

test("an export that is declined in the wallet, or cancelled, leaves the wallet trading unattended", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  await openAccount(page, manifest, customer, "Wallets");
  await page.getByText("Export its private key").click();
  await button(page, "Sign and start the wait").click();
  await answerWallet(page, "Sign this message?", "Cancel");
  await expect(page.getByRole("alert")).toContainText("You cancelled the request");
  expect((await readAccount(page)).key_export).toBeNull();

  await button(page, "Sign and start the wait").click();
  await signMessage(page);
  await expect(heading(page, "The export is waiting")).toBeVisible();
  await page.reload();
  await expect(embedded(page)).toContainText("Come back in this browser");
  // The balances stand between the link and its target, and move that when they arrive.
  await expect(embedded(page)).toContainText(/1,000\sUSDG.*1,000\sUSDT/);
  await page.getByRole("link", { name: "See or cancel the export" }).click();
  await expect(button(page, "Cancel the export")).toBeInViewport();
  await button(page, "Cancel the export").click();

  await expect(page.getByText("Export its private key")).toBeVisible();
  expect((await readAccount(page)).key_export).toBeNull();
  expect((await agent.act("token_transfer", "send 1 USDG to savings")).status).toBe("completed");
});

test("another browser cannot open the key, says what to do, and can ask for an export of its own", async ({
  page,
  browser,
  customer,
  manifest,
}) => {
  const first = await browser.newPage();
  await openAccount(first, manifest, customer, "Wallets");
  await askForExport(first);
  await first.close();

  await openAccount(page, manifest, customer, "Wallets");
  await expect(embedded(page)).toContainText("This browser will not be able to open the key");
  await expectPresentable(page, "export-waiting-elsewhere");
  await endWait(page, manifest, customer);
  await expect(embedded(page)).toContainText("This browser cannot open the key");
  await expect(button(page, "Show the private key")).toHaveCount(0);
  await expectPresentable(page, "export-ready-elsewhere");

  await askForExport(page, "Export it again, to this browser");
  await endWait(page, manifest, customer);
  expect(privateKeyToAddress(await reveal(page))).toBe(customer.wallet);

  await changeExport(manifest, customer, "sealed = set_byte(sealed, 70, get_byte(sealed, 70) # 1)");
  await page.reload();
  await button(page, "Show the private key").click();
  await expect(page.getByRole("alert")).toContainText("is not this wallet’s key");
  await expect(page.getByText(PRIVATE_KEY)).toHaveCount(0);
});

test("a browser that cannot keep its key asks for nothing", async ({ page, customer, manifest }) => {
  await page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException("Storage is blocked.", "SecurityError");
    };
  });
  await openAccount(page, manifest, customer, "Wallets");
  await page.getByText("Export its private key").click();
  await button(page, "Sign and start the wait").click();

  await expect(page.getByRole("alert")).toContainText("This browser cannot keep the key");
  await expect(walletDialog(page)).toHaveCount(0);
});
