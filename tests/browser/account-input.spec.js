// What the account page makes of slips: mistyped fields, double clicks and lost answers.
import { changeAccount, clickTwice, readAccount } from "./support/account.js";
import { expectPresentable, PHONE, photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import { button, card, fact, field, openAccount, openSection, signMessage } from "./support/pages.js";

const addressOf = (number) => `0x${String(number).padStart(40, "1")}`;

test.use({ customerKind: "unattended" });

/** Submits the field's form with that text in it. */
async function submit(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

async function expectFault(input, text, words) {
  await submit(input, text);
  await expect(input).toHaveAccessibleDescription(words);
  await expect(input).toHaveAttribute("aria-invalid", "true");
}

test("every form names bad input at its field, and reads an amount as it was meant", async ({
  page,
  manifest,
  customer,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  const limit = field(page, "Limit per 24 hours");
  for (const [text, words] of [
    ["", /Fill this in/],
    ["abc", /is not a number/],
    ["-5", /is negative/],
    ["12.345", /can be read in more than one way/],
  ])
    await expectFault(limit, text, words);
  await page.getByText("Allow a function").click();
  await field(page, "Function").fill("deposit(");
  await expectFault(field(page, "Contract address"), "0x12", /40 hexadecimal digits/);
  await expectPresentable(page, "limits-at-fault");
  await submit(field(page, "Contract address"), manifest.chains.robinhood.tokens.WETH);
  await expect(field(page, "Function")).toBeFocused();
  await expect(field(page, "Function")).toHaveAttribute("aria-invalid", "true");
  for (const [text, saved] of [
    ["$1,000", "1000.00"],
    [" 20 USD ", "20.00"],
    ["10,50", "10.50"],
  ]) {
    await submit(limit, text);
    await expect(page.getByText("Limits saved")).toBeVisible();
    expect((await readAccount(page)).preferences.daily_limit_usd).toBe(saved);
  }

  await openSection(page, "AI clients");
  const key = card(page, "Connections and API keys").getByRole("region").first();
  await key.getByText("Set its daily limit").click();
  await expectFault(field(key, "Unattended spending by it"), "lots", /is not a number/);
  await submit(field(key, "Unattended spending by it"), "1.250,5 $");
  await expect(fact(key, "Its own daily limit")).toHaveText("$1,250.50");
  await photographOnRequest(page, "key-limit");
  await button(key, "Remove its limit").click();
  await signMessage(page);
  await expect(fact(key, "Its own daily limit")).toHaveText("None");

  await openSection(page, "Address book");
  await field(page, "Name").fill("Savings");
  await expectFault(field(page, "Address"), "0x12", /40 hexadecimal digits/);
  await submit(field(page, "Address"), customer.address_book.savings);
  await expect(field(page, "Name")).toHaveAccessibleDescription(/already has "savings"/);

  await openSection(page, "Notices");
  await page.getByText("Set a webhook").click();
  await expectFault(field(page, "Its URL"), "hook", /public https URL/);

  await openSection(page, "Wallets");
  await page.getByText("Link another wallet").click();
  await expectFault(field(page, "Its address"), "0x12", /not a wallet’s address/);
  await page.getByText("Withdraw funds").click();
  await expectFault(field(page, "Amount"), "some", /is not a number/);
  await expectFault(field(page, "Amount"), "5000", /ETH/);
  await photographOnRequest(page, "withdraw-at-fault");
  await submit(field(page, "Amount"), "0,25 eth");
  await expect(page.getByRole("heading", { name: /^Withdraw 0\.25 ETH to 0x/ })).toBeVisible();
});

test("a double click destroys nothing unasked, and one entry once it is confirmed", async ({
  page,
  manifest,
  agent,
  customer,
}) => {
  await page.setViewportSize(PHONE);
  await openAccount(page, manifest, customer);
  const contract = manifest.chains.robinhood.tokens.WETH;
  for (const number of [1, 2, 3]) {
    for (const change of [
      { kind: "create_key", key: { name: `Key ${number}`, scopes: ["read"], days: 7 } },
      { kind: "add_alias", alias: `payee-${number}`, address: addressOf(number) },
      { kind: "allow_function", chain: "robinhood", contract, function: `call${number}()` },
    ])
      await changeAccount(page, customer, change);
    await agent.run("alert_manage", { operation: "create", token: "ETH", above_usd: `${number}0000` });
  }
  const count = async () => {
    const [account, orders] = [await readAccount(page), await readAccount(page, "/orders")];
    const live = orders.filter(({ status }) => status !== "cancelled");
    return [live, account.aliases, account.permissions, account.connections].flat().length;
  };
  await page.reload();

  for (const [section, ask, confirm] of [
    ["Orders", /^Cancel$/, "Yes, cancel it"],
    ["Address book", /^Remove payee/, "Remove anyway"],
    ["Limits", /^Remove$/, "Yes, remove it"],
    ["AI clients", /^Revoke$/, "Yes, revoke"],
  ]) {
    const before = await count();
    await openSection(page, section);
    const yes = button(page, confirm);
    // The first client made the alerts, which would go with it.
    const asking = page.getByRole("button", { name: ask }).nth(section === "AI clients" ? 1 : 0);
    await clickTwice(page, asking, () => expect(yes).toBeVisible());
    await photographOnRequest(page, `confirming-${section}`);
    expect(await count(), section).toBe(before);
    await clickTwice(page, yes, () => expect(yes).toHaveCount(0), 1);
    await openSection(page, "Overview");
    await expect(card(page, "Portfolio")).toBeVisible();
    expect(await count(), section).toBe(before - 1);
  }
});

test("a key whose secret was lost on its way is owned up to", async ({ page, manifest, customer }) => {
  await openAccount(page, manifest, customer, "AI clients");
  await page.route("**/api/account/confirm", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await page.getByText("Make an API key").click();
  await submit(field(page, "Name of the key"), "Night shift");
  await signMessage(page);

  await expect(page.getByRole("alert")).toContainText(/Night shift.* was made, but its secret never reached/);
  await expect(button(card(page, "Night shift"), "Revoke")).toBeVisible();
  await photographOnRequest(page, "key-lost");
});

test("an export after the session has ended asks for a sign-in, and saves no file", async ({
  page,
  manifest,
  customer,
}) => {
  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await openAccount(page, manifest, customer, "Address book");
  await page.route("**/aliases.csv", async (route) => {
    await page.context().clearCookies();
    await route.fulfill({ response: await page.request.get(route.request().url()) });
  });

  await page.getByRole("link", { name: "Export CSV" }).click();

  await expect(page.getByRole("heading", { name: "Sign in to your account" })).toBeVisible();
  expect(downloads).toEqual([]);
});
