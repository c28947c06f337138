import { parseUnits } from "viem";
import { expectPresentable, PHONE } from "./support/appearance.js";
import { changeRow } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  button,
  card,
  countersign,
  fact,
  heading,
  installNewWallet,
  openAccount,
  openLink,
  openSection,
  toggle,
} from "./support/pages.js";

const micros = (dollars) => parseUnits(dollars.replace(/[$,]/g, ""), 6);
const total = (page) => card(page, "Portfolio").getByRole("paragraph").first();

/** What the server says left the wallet, with the fee. */
function spentBy({ effects, network_fee }) {
  return (
    micros(effects.find(({ direction }) => direction === "out").usd_value) + micros(network_fee.usd_value)
  );
}

test("a newcomer is told what to do next, and every section says that it is empty", async ({
  page,
  manifest,
}) => {
  await installNewWallet(page);
  await page.goto(new URL("/account", manifest.web_url).href);
  await button(page, "New Wallet").click();

  await expect(card(page, "Get started").getByRole("code")).toHaveText(manifest.mcp_url);
  await expect(page.getByRole("link", { name: "Console" })).toHaveCount(0);
  for (const [section, ...words] of [
    ["Overview", "Your wallets hold nothing yet", "Your clients have spent nothing"],
    ["Notices", "No notices yet.", "Set a webhook"],
    ["History", "Nothing yet."],
    ["Wallets", "None found."],
    ["Orders", "No standing orders yet."],
    ["NFTs", "None found.", "No open orders.", "No snipes yet."],
    ["AI clients", "Nothing is connected"],
    ["Limits", "To trade unattended, make a grant above"],
    ["Address book", "No names yet."],
  ]) {
    await openSection(page, section);
    for (const said of words) await expect(page.getByText(said)).toBeVisible();
    await expectPresentable(page, `empty-${section.toLowerCase().replace(" ", "-")}`);
  }

  await expect(page).toHaveURL(/\/account\/address-book$/);
  await page.goBack();
  await expect(page.getByRole("link", { name: "Limits" })).toHaveAttribute("aria-current", "page");
  await page.goto(new URL("/account/nowhere", manifest.web_url).href);
  await expect(heading(page, "Page not found")).toBeVisible();
});

test("a suspension is said, and an operator is offered the console", async ({ page, manifest, customer }) => {
  const ofCustomer = "from wallets where lower(address) = lower($1)";
  const suspend = `update customers set suspended_because = 'test' where id = (select customer_id ${ofCustomer})`;
  await changeRow(manifest, suspend, customer.wallet);
  await changeRow(
    manifest,
    `insert into operators select address, customer_id, 'viewer' ${ofCustomer} on conflict (wallet) do update set role = operators.role`,
    customer.wallet,
  );

  await openAccount(page, manifest, customer);

  await expect(page.getByRole("alert")).toContainText("The operator has suspended this account");
  await expect(page.getByRole("link", { name: "Console" })).toHaveAttribute("href", "/operator");
  await expectPresentable(page, "overview-suspended");
});

test("the total leaves out an unverified token, and says when it leaves out a network", async ({
  page,
  manifest,
  customer,
  robinhood,
}) => {
  const markup = "<img src=x><h1>";
  const token = await robinhood.lookalike(markup, customer);
  await robinhood.mint(robinhood.tokens.TWIN_A, customer, parseUnits("5000", 18));
  const portfolio = card(page, "Portfolio");
  await openAccount(page, manifest, customer);

  // Unverified tokens are found by the index, a block or so later.
  await expect(async () => {
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect(portfolio.getByText("Unverified token")).toHaveCount(2, { timeout: 500 });
  }).toPass();

  await expect(portfolio).toContainText(`100 ${markup}No priceUnverified token, left out of totals${token}`);
  await expect(page.locator("main img")).toHaveCount(0);
  const { native } = await robinhood.holdings(customer.wallet);
  // ETH is $3,000. The rest is 10 BNB at $600, and 1,000 of each chain's stablecoin.
  const expected = (native * 3_000n) / 10n ** 12n + micros("8000");
  expect(Math.abs(Number(micros(await total(page).innerText()) - expected))).toBeLessThan(10_000);
  const shares = portfolio.getByRole("list", { name: "Allocation" }).getByRole("listitem");
  await expect(shares).toHaveText([
    /^ETH.*78\.9\d%/,
    /^BNB\$6,000\.00/,
    /^USD.\$1,000\.00/,
    /^USD.\$1,000\.00/,
  ]);

  await page.route("**/portfolio", async (route) => {
    const json = await (await route.fetch()).json();
    json.holdings.find(({ chain }) => chain === "bnb").balances = null;
    await route.fulfill({ json });
  });
  await page.reload();
  await expect(portfolio).toContainText("The total leaves out a network that could not be read");
  await expect(portfolio).toContainText("BNB Chain (test)This network could not be read");
  await expectPresentable(page, "overview-unread");
});

test.describe("a customer who trades unattended", () => {
  test.use({ customerKind: "unattended" });

  test("sees what waits and how to stop it at once, and what was spent in each way", async ({
    page,
    agent,
    customer,
  }) => {
    const unattended = await agent.act("token_transfer", "send 120 USDG to savings");
    const link = await agent.ask("token_transfer", "send 300 USDG to savings");
    await openLink(page, link, customer);
    await countersign(page);
    await expect(heading(page, "Completed")).toBeVisible();
    const signed = await agent.status(link);
    await agent.ask("token_buy", "buy $400 of MEME");
    await page.setViewportSize(PHONE);

    await page.getByRole("link", { name: "Your account" }).click();

    await expect(toggle(page, "Pause all AI clients")).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole("link", { name: "Review" })).toBeInViewport({ ratio: 1 });
    const spending = card(page, "Spending");
    await expect(spending.getByRole("row")).toHaveCount(31);
    for (const [way, action] of Object.entries({ Unattended: unattended, "Signed by you": signed })) {
      const shown = await fact(spending, `${way}, in all`).innerText();
      expect(Math.abs(Number(micros(shown) - spentBy(action)))).toBeLessThan(10_000);
      await expect(spending.getByRole("cell", { name: shown })).toHaveCount(1);
    }
    await expect(heading(page, "Embedded wallet")).toBeVisible();
    await expectPresentable(page, "overview-full");
  });
});
