// What every view owes its reader: fresh figures, the same place after a reload or Back, and no other account's data.
import { expect, test } from "./support/fixtures.js";
import { button, field, heading, openAccount, openSection, signIn } from "./support/pages.js";

const rows = (page) => page.getByRole("list", { name: "Actions" }).locator("> li");
const status = (page) => page.getByRole("combobox", { name: "Status" });

test("a view refreshes itself and keeps its place", async ({ page, agent, customer, manifest }) => {
  await agent.ask("token_transfer", "send 1 USDG to savings");
  await agent.act("token_transfer", "send 900000 USDG to savings");
  await agent.ask("token_buy", "buy $5 of MEME");
  await page.clock.install();
  await openAccount(page, manifest, customer, "History");
  await page.getByText("Filters", { exact: true }).click();
  await status(page).selectOption("Waiting for you");
  await field(page, "Search").fill("usdg");

  // With no pause after the typing.
  await openSection(page, "Limits");
  await page.goBack();
  await expect(field(page, "Search")).toHaveValue("usdg");
  await expect(rows(page)).toHaveText([/Send 1 USDG/]);
  await page.reload();
  await expect(page.getByText("Filters (1)")).toBeVisible();
  await expect(rows(page)).toHaveText([/Send 1 USDG/]);

  await agent.ask("token_transfer", "send 2 USDG to savings");
  await page.clock.fastForward(10_000);
  await expect(rows(page)).toHaveText([/Send 2 USDG/, /Send 1 USDG/]);

  await field(page, "Search").fill("%41 & a+b");
  await expect(page.getByText("No action matches these filters")).toBeVisible();
  await page.reload();
  await expect(field(page, "Search")).toHaveValue("%41 & a+b");
  // Filters add no steps to Back.
  await page.goBack();
  await expect(page).toHaveURL(/\/account$/);
});

test("the next account to sign in sees nothing of the last one's", async ({
  page,
  agent,
  customer,
  stranger,
  manifest,
}) => {
  await agent.ask("token_transfer", "send 1 USDG to savings");
  await openAccount(page, manifest, customer, "History");
  await field(page, "Search").fill("usdg");
  await expect(page).toHaveURL(/words=usdg/);
  await expect(rows(page)).toHaveCount(1);
  // Never answered, so that any row on screen can only be one that was kept.
  await page.route("**/api/account/history?*", () => {});

  await button(page, "Sign out").click();
  await signIn(page, stranger);

  await expect(field(page, "Search")).toHaveValue("");
  await field(page, "Search").fill("usdg");
  await expect(page).toHaveURL(/words=usdg/);
  await expect(page.getByText("Loading…")).toBeVisible();
  await expect(rows(page)).toHaveCount(0);
});

test("a session that ends gives way to the sign-in, at the same place", async ({
  page,
  customer,
  manifest,
}) => {
  await page.clock.install();
  await openAccount(page, manifest, customer, "History");
  await expect(page.getByText("Nothing yet.")).toBeVisible();
  await page.context().clearCookies();
  await page.clock.fastForward(10_000);

  await expect(heading(page, "Sign in to your account")).toBeVisible();
  await expect(page).toHaveURL(/\/account\/history$/);
});

test("a page's address may end in a slash, and an unknown one is not found", async ({ page, manifest }) => {
  for (const [path, code, title] of [
    ["/account/", 200, "Sign in to your account"],
    ["/account/history/", 200, "Sign in to your account"],
    ["/operator/flags/", 200, "Sign in to the console"],
    ["/league/", 200, "Paper league"],
    ["/league?after=nonsense", 200, "The league has no such page"],
    ["/accounts", 404, "Page not found"],
  ]) {
    const response = await page.goto(new URL(path, manifest.web_url).href);
    expect(response.status(), path).toBe(code);
    await expect(heading(page, title)).toBeVisible();
  }
});
