import { parseEther } from "viem";
import { photographOnRequest } from "./support/appearance.js";
import { changeRow } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, fact, openLink, signButton } from "./support/pages.js";

const test = base.extend({
  /** Takes the page's own requotes away, and makes one when the test says so. */
  requote: async ({ page, manifest }, use) => {
    await page.route("**/quote", (route) => route.abort());
    await use(async ({ signing_url }) => {
      const { origin, pathname } = new URL(signing_url);
      const statement =
        "update runs set driven_at = now() - interval '1 minute' where id = (select run_id from actions where locator = $1)";
      await changeRow(manifest, statement, pathname.split("/").at(-1));
      const request = { data: {}, headers: { origin }, failOnStatusCode: true };
      return (await page.request.post(`${origin}/api${pathname}/quote`, request)).json();
    });
  },
});

test("the price warning outlasts a tick and a change of browser, and keeps the first quote's figure", async ({
  page,
  agent,
  customer,
  stranger,
  robinhood,
  requote,
}) => {
  const warning = page.getByRole("alert").filter({ hasText: "The price moved against you" });
  const action = await agent.ask("token_buy", `buy $10 of ${robinhood.tokens.TWIN_A}`);
  await openLink(page, action, customer);
  await expect(signButton(page)).toBeEnabled();
  const [first] = /[\d,.]+/.exec(await page.getByText("Minimum received").innerText());
  await page.getByText("Exact figures").click();
  const least = fact(page, "At least");

  for (const wei of [parseEther("0.05"), parseEther("0.0000001")]) {
    const before = await least.innerText();
    await robinhood.buyFromPool(stranger, "TWIN_A", wei);
    await expect(async () => {
      await requote(action);
      await expect(least).not.toHaveText(before, { timeout: 1_000 });
    }).toPass();
    await expect(button(page, "Reject")).toBeEnabled();
    await expect(warning).toContainText(`(was ${first})`);
  }
  await page.context().clearCookies();
  await page.evaluate(() => localStorage.clear());
  await openLink(page, action, customer);

  await expect(warning).toContainText(`(was ${first})`);
  await expect(signButton(page)).toBeEnabled();
  await photographOnRequest(page, "price-moved-lasting");
});

test("a quote just after a move of the price is valued at the new price", async ({
  agent,
  stranger,
  robinhood,
}) => {
  const worthOfTenDollars = async () => {
    const { effects } = await agent.ask("token_buy", `buy $10 of ${robinhood.tokens.TWIN_A}`);
    return Number(effects.find(({ direction }) => direction === "in").usd_value);
  };
  const before = await worthOfTenDollars();

  await robinhood.buyFromPool(stranger, "TWIN_A", parseEther("0.1"));

  expect(await worthOfTenDollars()).toBeCloseTo(before, 1);
});

test("the advice to add funds goes once they are added", async ({
  page,
  agent,
  customer,
  stranger,
  robinhood,
  requote,
}) => {
  const { native } = await robinhood.holdings(customer.wallet);
  const action = await agent.ask("token_transfer", { token: "ETH", amount: "75%", recipient: "savings" });
  await openLink(page, action, customer);
  await expect(signButton(page)).toBeEnabled();
  await robinhood.pay(customer, stranger.wallet, native / 2n);
  await signButton(page).click();
  await expect(page.getByText("Add funds").first()).toBeVisible();

  await robinhood.pay(stranger, customer.wallet, native / 2n);
  await requote(action);

  await expect(page.getByText("Add funds")).toHaveCount(0);
  await expect(signButton(page)).toBeEnabled();
});
