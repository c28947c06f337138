import { randomUUID } from "node:crypto";
import { parseEther, parseUnits } from "viem";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { expireClaim } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  connectWallet,
  countersign,
  effect,
  field,
  heading,
  openAccount,
  openLink,
  openSection,
  sign,
  signButton,
  signInWallet,
  signMessage,
  toggle,
  walletDialog,
} from "./support/pages.js";
import { scan } from "./support/qr.js";

const DAY_MS = 24 * 60 * 60 * 1_000;

const tradingState = (page) => card(page, "Unattended trading").getByRole("status");
const reasonCodes = ({ reasons }) => reasons.map(({ code }) => code);

test("a new customer sets up an embedded wallet, and a buy then completes in one call", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  const wallet = card(page, "Embedded wallet");
  await openAccount(page, manifest, customer, "Limits");
  await expect(tradingState(page)).toHaveText("Off");
  await page.getByRole("link", { name: "Create the embedded wallet" }).click();
  await expect(wallet).toContainText("The operator’s server holds its key");

  await button(page, "Create embedded wallet").click();
  const embedded = await wallet.getByRole("code").innerText();
  await page.getByText("Show its QR code").click();
  expect(await scan(wallet.getByRole("img", { name: "QR code" }))).toBe(embedded);
  await expectPresentable(page, "account-empty-wallet");
  await robinhood.pay(customer, embedded, parseEther("0.5"));
  await expect(wallet.getByRole("listitem")).toHaveText(["0.5 ETH$1,500.00"]);

  await expect(wallet).toContainText("Your clients use your own wallet");
  await page.getByRole("link", { name: "turn on unattended trading" }).click();
  await expect(page.getByRole("checkbox", { name: "Make the embedded wallet the default" })).toBeChecked();
  await photographOnRequest(page, "account-turning-on");
  await button(page, "Turn on unattended trading").click();
  await expect(walletDialog(page)).toContainText(`by default: ${embedded}`);
  await expectPresentable(page, "account-signing");
  await signMessage(page);
  await expect(tradingState(page)).toHaveText("On");

  const own = await robinhood.holdings(customer.wallet, "MEME");
  const done = await agent.call("token_buy", { command: "buy $25 of MEME", client_request_id: randomUUID() });

  expect(done).toMatchObject({ status: "completed", wallet: embedded, signing_url: null });
  const [paid, received] = done.effects.map(({ raw_amount }) => BigInt(raw_amount));
  expect(await robinhood.holdings(embedded, "MEME")).toEqual({
    sent: 1,
    native: parseEther("0.5") - paid - (await robinhood.feesPaid(done.transactions)),
    MEME: received,
  });
  expect(await robinhood.holdings(customer.wallet, "MEME")).toEqual(own);
  await page.reload();
  // Until the block is final, the fee counts at its cap.
  const used = await page.getByText("of $1,000.00").locator("strong").innerText();
  expect(parseUnits(used.replace("$", ""), 2)).toBeGreaterThan(parseUnits("25", 2));
  await expectPresentable(page, "account-trading");
});

test("abandoning an unresolved action lets an identical one be signed", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  const command = "send 5 USDG to savings";
  const silent = await agent.ask("token_transfer", command);
  await openLink(page, silent, customer);
  await signButton(page).click();
  await expect(walletDialog(page)).toBeVisible();
  await expireClaim(manifest, silent);
  await expect.poll(async () => (await agent.status(silent)).status).toBe("unresolved");
  await page.goto(new URL("/account", manifest.web_url).href);

  await button(page, "Abandon").click();
  await expect(page.getByRole("alert")).toContainText("Your wallet may still send this one");
  await expectPresentable(page, "account-unresolved");
  await button(page, "Abandon anyway").dblclick();

  await expect(card(page, "Unresolved actions")).toHaveCount(0);
  await page.goto((await agent.ask("token_transfer", command)).signing_url);
  await sign(page);
  await expect(heading(page, "Completed")).toBeVisible();
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(parseUnits("5", 6));
});

test.describe("a customer who trades unattended", () => {
  test.use({ customerKind: "unattended" });
  test.beforeEach(({ page, manifest, customer }) => openAccount(page, manifest, customer, "Limits"));

  test("lowers a limit without a signature, and raises it only with one", async ({
    page,
    agent,
    customer,
    robinhood,
  }) => {
    const saved = () => robinhood.balance(customer.address_book.savings, "USDG");
    await field(page, "Limit per action").fill("10");
    await button(page, "Save limits").click();
    await expect(page.getByText("Limits saved")).toBeVisible();
    await expect(walletDialog(page)).toHaveCount(0);
    await agent.ask("token_transfer", "send 20 USDG to savings");

    await field(page, "Limit per action").fill("500");
    await page.keyboard.press("Enter");
    await expect(walletDialog(page)).toContainText("$500");
    await answerWallet(page, "Sign this message?", "Cancel");
    await expect(page.getByRole("alert")).toHaveText("You cancelled the request in your wallet.");
    await agent.ask("token_transfer", "send 21 USDG to savings");
    expect(await saved()).toBe(0n);

    await button(page, "Save limits").click();
    await signMessage(page);
    await expect(page.getByText("Limits saved")).toBeVisible();
    expect((await agent.act("token_transfer", "send 300 USDG to savings")).status).toBe("completed");
    expect(await saved()).toBe(parseUnits("300", 6));
  });

  test("withdraws delegation, which sends the next action to a link", async ({
    page,
    agent,
    customer,
    robinhood,
  }) => {
    const before = await robinhood.holdings(customer.wallet, "MEME");

    await button(page, "Turn off unattended trading").click();

    await expect(tradingState(page)).toHaveText("Off");
    const action = await agent.ask("token_buy", "buy $25 of MEME");
    await page.goto(action.signing_url);
    await expect(page.getByText(action.reasons[0].message)).toBeVisible();
    await expect(button(page, "Sign to approve")).toBeEnabled();
    expect(await robinhood.holdings(customer.wallet, "MEME")).toEqual(before);
  });

  test("can still withdraw in safe mode, which refuses the client", async ({
    page,
    agent,
    customer,
    robinhood,
  }) => {
    const owner = signInWallet(customer);
    const before = await robinhood.balance(owner, "USDG");
    const held = await robinhood.balance(customer.wallet, "USDG");
    await toggle(page, "Safe mode").click();
    await expect(toggle(page, "Safe mode")).toBeChecked();
    await expect(tradingState(page)).toHaveText("Paused");
    expect(await agent.act("token_transfer", "send 5 USDG to savings")).toMatchObject({
      status: "rejected",
      error: "safe_mode",
    });

    await openSection(page, "Wallets");
    await page.getByText("Withdraw funds").click();
    await page.getByRole("combobox", { name: "Asset" }).selectOption("USDG on Robinhood Chain (test)");
    await field(page, "Amount").fill("5000");
    await button(page, "Review withdrawal").click();
    await expect(page.getByRole("alert")).toContainText("USDG");
    await expectPresentable(page, "account-withdraw");
    await field(page, "Amount").fill("all");
    await button(page, "Review withdrawal").click();
    await expect(effect(page, "You send")).toContainText(owner);
    await expectPresentable(page, "withdrawal-ready");
    await countersign(page);

    await expect(heading(page, "Completed")).toBeVisible();
    expect(await robinhood.balance(owner, "USDG")).toBe(before + held);
    expect(await robinhood.balance(customer.wallet, "USDG")).toBe(0n);
    await page.getByRole("link", { name: "Back to your account" }).click();
    await page.getByRole("link", { name: "Change safe mode" }).click();
    await expect(toggle(page, "Safe mode")).toBeChecked();
  });

  test("confirms an alias, which is trusted only a day later", async ({
    page,
    agent,
    stranger,
    robinhood,
  }) => {
    const book = card(page, "Address book");
    const before = await robinhood.balance(stranger.wallet, "USDG");
    await agent.addAlias("landlord", stranger.wallet);
    await openSection(page, "Address book");
    await page.reload();
    await expect(book).toContainText(`landlordNot confirmed${stranger.wallet}`);
    await expectPresentable(page, "account-alias");

    await button(page, "Confirm landlord").click();
    await expect(walletDialog(page)).toContainText(stranger.wallet);
    await signMessage(page);

    const trustedFrom = Date.parse(await book.locator("time").getAttribute("datetime"));
    expect(Math.abs(trustedFrom - Date.now() - DAY_MS)).toBeLessThan(60_000);
    await expectPresentable(page, "account-alias-confirmed");
    expect(reasonCodes(await agent.ask("token_transfer", "send 5 USDG to landlord"))).toEqual([
      "untrusted_recipient",
    ]);
    expect(await robinhood.balance(stranger.wallet, "USDG")).toBe(before);
  });

  test("is asked to connect the wallet when loosening needs it", async ({
    page,
    agent,
    customer,
    robinhood,
  }) => {
    await toggle(page, "Dry run").click();
    await expect(toggle(page, "Dry run")).toBeChecked();
    expect((await agent.act("token_transfer", "send 4 USDG to savings")).status).toBe("dry_run");
    await page.evaluate(() => localStorage.clear());
    await page.reload();

    await toggle(page, "Dry run").click();
    await expect(page.getByRole("alert")).toContainText("needs a signature");
    await expectPresentable(page, "account-connect");
    await connectWallet(page, customer);
    await button(page, "Sign the change").click();
    await signMessage(page);

    await expect(toggle(page, "Dry run")).not.toBeChecked();
    expect((await agent.act("token_transfer", "send 5 USDG to savings")).status).toBe("completed");
    expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(parseUnits("5", 6));
  });
});
