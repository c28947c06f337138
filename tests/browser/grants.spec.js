import { createWalletClient, http, parseUnits } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { expectPresentable, PHONE, photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  grantPermission,
  grantRow,
  grantsCard,
  makeFirstGrant,
  readSpender,
  recordPrompts,
  reviewGrant,
  upgradeWallet,
  usePlainWallet,
} from "./support/grants.js";
import {
  answerWallet,
  button,
  card,
  confirmInWallet,
  connectWallet,
  fact,
  field,
  heading,
  openAccount,
  signMessage,
  walletDialog,
} from "./support/pages.js";

const TRANSACTION = "Send this transaction?";
/** Over the limit of $250 for one action, even at its stop. */
const LARGE_STOP = {
  operation: "create",
  kind: "stop_loss",
  token: "ETH",
  amount: "0.12",
  stop_price_usd: "2500",
};

const usdg = (amount) => parseUnits(amount, 6);
const stateOf = (page, token) => grantRow(page, token).getByRole("status");
const tradingState = (page) => card(page, "Unattended trading").getByRole("status");
const alert = (page, words) => page.getByRole("alert").filter({ hasText: words });

async function unattended(agent, tool, command) {
  const action = await agent.act(tool, command);
  expect(action, action.message).toMatchObject({ status: "completed", signing_url: null });
  return action;
}

async function expectFloatReturned(robinhood, spender, float) {
  await expect.poll(async () => (await robinhood.holdings(spender)).native).toBeLessThan(float / 20n);
}

test("a new customer goes from sign-in to an unattended trade in four wallet prompts", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  const prompts = await recordPrompts(page);
  await openAccount(page, manifest, customer, "Limits");
  await expect(page.getByRole("heading", { level: 2 }).first()).toHaveText("Grants from your own wallet");
  await expect(tradingState(page)).toHaveText("Off");
  await photographOnRequest(page, "grants-none");

  await button(page, "Make a grant").click();
  await expect(field(page, "Token")).toHaveValue("ETH");
  await expectPresentable(page, "grants-form");
  await button(page, "Review the grant").click();
  await expect(grantsCard(page)).toContainText("could take about 0.0333333 ETH at once");
  await expect(grantsCard(page)).toContainText("This also turns unattended trading on");
  await expectPresentable(page, "grants-review");
  await button(page, "Grant it").dblclick();
  await grantPermission(page);
  await upgradeWallet(page);
  await confirmInWallet(page);
  await expect(stateOf(page, "ETH every day")).toHaveText("Live");
  await expect(tradingState(page)).toHaveText("On");

  const before = await robinhood.holdings(customer.wallet, "MEME");
  const bought = await unattended(agent, "token_buy", "buy $25 of MEME");

  const [paid, received] = bought.effects.map(({ raw_amount }) => BigInt(raw_amount));
  expect(received).toBeGreaterThan(0n);
  expect(await robinhood.holdings(customer.wallet, "MEME")).toEqual({
    sent: before.sent,
    native: before.native - paid,
    MEME: before.MEME + received,
  });
  // Choosing an account connects the wallet, and comes before the sign-in.
  expect(prompts).toEqual([
    "Choose an account",
    "Sign this message?",
    "Grant this permission?",
    "Switch to a smart account",
    TRANSACTION,
  ]);
  await page.reload();
  await expect(fact(page, "Left this period")).toHaveText(/^0\.02(5|49)\d* ETH$/);
  await expect(grantsCard(page)).toContainText(
    /a thief could take here is \$[\d.]+ at once, and \$[\d,.]+ before/,
  );
  await expectPresentable(page, "grants-live");
});

test("a wallet with no ERC-7715 grants an allowance in three prompts, and revokes it in one more", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  await usePlainWallet(page);
  const prompts = await recordPrompts(page);
  await openAccount(page, manifest, customer, "Limits");
  await button(page, "Make a grant").click();
  await expect(field(page, "Token")).toHaveValue("USDG");
  await expect(page.getByRole("combobox", { name: "Period" })).toHaveCount(0);
  await field(page, "Token").fill("ETH");
  await button(page, "Review the grant").click();
  await expect(field(page, "Token")).toHaveAccessibleDescription(/not ETH itself/);
  await expectPresentable(page, "grants-allowance-form");
  await field(page, "Token").fill("USDG");
  await field(page, "Amount").fill("100");
  await button(page, "Review the grant").click();
  await expect(grantsCard(page)).toContainText("could take 100 USDG, at any time until you revoke it");
  await button(page, "Grant it").click();
  await confirmInWallet(page);
  await expect(alert(page, "payment to the gas float")).toBeVisible();
  await confirmInWallet(page);
  await expect(stateOf(page, "Allowance of USDG")).toHaveText("Live");
  await expect(tradingState(page)).toHaveText("On");

  const before = await robinhood.holdings(customer.wallet, "USDG", "MEME");
  const bought = await unattended(agent, "token_buy", "buy MEME with 30 USDG");

  expect(await robinhood.holdings(customer.wallet, "USDG", "MEME")).toEqual({
    ...before,
    USDG: before.USDG - usdg("30"),
    MEME: before.MEME + BigInt(bought.effects[1].raw_amount),
  });
  expect(prompts.slice(1)).toEqual(["Sign this message?", TRANSACTION, TRANSACTION]);
  await page.reload();
  await expect(fact(page, "Left")).toHaveText("70 USDG");
  await expect(fact(page, "Expires")).toHaveText("Never");
  await photographOnRequest(page, "grants-allowance");

  const { spender } = await readSpender(page);
  await button(page, "Revoke").click();
  await confirmInWallet(page);
  await expect(stateOf(page, "Allowance of USDG")).toHaveText("Ended");
  expect(await robinhood.allowance(customer.wallet, "USDG", spender)).toBe(0n);
  expect(prompts).toHaveLength(5);
});

test("revoking takes one click and one transaction, and brings the gas float back", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  await makeFirstGrant(page, "USDG", "50");
  await unattended(agent, "token_transfer", "send 5 USDG to savings");
  const over = await agent.ask("token_transfer", "send 46 USDG to savings");
  await page.goto(over.signing_url);
  await expect(page.getByText("the grant has 45 USDG left")).toBeVisible();
  await page.getByRole("link", { name: /grants? under Limits/ }).click();
  const { spender } = await readSpender(page);
  const [before, float] = [
    await robinhood.holdings(customer.wallet),
    (await robinhood.holdings(spender)).native,
  ];

  await button(page, "Revoke").dblclick();
  await confirmInWallet(page);

  await expect(stateOf(page, "USDG")).toHaveText("Revoked");
  await expect(walletDialog(page)).toHaveCount(0);
  await expectFloatReturned(robinhood, spender, float);
  const after = await robinhood.holdings(customer.wallet);
  expect(after.sent).toBe(before.sent + 1);
  expect(after.native).toBeGreaterThan(before.native + float / 2n);
  await agent.ask("token_transfer", "send 6 USDG to savings");
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(usdg("5"));
  await expectPresentable(page, "grants-revoked");
});

test("the gas float is returned and topped up, and a revocation made elsewhere is noticed", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  await makeFirstGrant(page, "USDG", "50");
  const { spender, grants } = await readSpender(page);
  const float = (await robinhood.holdings(spender)).native;

  await button(page, "Return the gas float").click();
  await expect(stateOf(page, "USDG")).toHaveText("Needs gas");
  await expectFloatReturned(robinhood, spender, float);

  // With the wallet disconnected, the page first asks for it.
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await button(page, "Top up the gas float").click();
  await photographOnRequest(page, "grants-connecting");
  await connectWallet(page, customer);
  await button(page, "Continue in your wallet").click();
  await confirmInWallet(page);
  await expect(stateOf(page, "USDG")).toHaveText("Live");
  await expect(button(page, "Return the gas float")).toBeEnabled();
  await unattended(agent, "token_transfer", "send 5 USDG to savings");

  const { to, data } = grants[0].revocation;
  const account = privateKeyToAccount(customer.sign_in_key);
  const elsewhere = createWalletClient({ account, transport: http(manifest.chains.robinhood.rpc_url) });
  await elsewhere.sendTransaction({ chain: null, to, data });

  await expect(stateOf(page, "USDG")).toHaveText("Revoked");
  await expect(button(page, "Revoke")).toHaveCount(0);
  await agent.ask("token_transfer", "send 6 USDG to savings");
});

test("a grant that is interrupted at each of its steps is finished, and made only once", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  await reviewGrant(page, "USDG", "50");
  await button(page, "Grant it").click();
  await answerWallet(page, "Grant this permission?", "Cancel");
  await expect(alert(page, "You cancelled the request in your wallet.")).toBeVisible();

  const isDelivery = (request) => request.method() === "POST";
  await page.route("**/api/account/grants", (route) =>
    isDelivery(route.request()) ? route.abort() : route.continue(),
  );
  await button(page, "Grant it").click();
  await grantPermission(page);
  await upgradeWallet(page);
  await expect(alert(page, "could not be reached")).toBeVisible();
  await page.unrouteAll();
  await page.reload();
  await expect(grantsCard(page)).toContainText("is half made");
  await expectPresentable(page, "grants-half-made");
  await button(page, "Finish it").click();
  await expect(stateOf(page, "USDG")).toHaveText("Needs gas");
  await expectPresentable(page, "grants-needs-gas");

  await button(page, "Top up the gas float").click();
  await answerWallet(page, TRANSACTION, "Cancel");
  await expect(alert(page, "You cancelled the request in your wallet.")).toBeVisible();
  await button(page, "Top up the gas float").click();
  await expect(walletDialog(page)).toBeVisible();
  await page.reload();
  await button(page, "Top up the gas float").click();
  await confirmInWallet(page);

  await expect(stateOf(page, "USDG")).toHaveText("Live");
  await expect(tradingState(page)).toHaveText("On");
  expect((await readSpender(page)).grants).toHaveLength(1);
  await unattended(agent, "token_transfer", "send 5 USDG to savings");
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(usdg("5"));
});

test("a wallet that will not become a smart account is told so, and can grant an allowance instead", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  await reviewGrant(page, "USDG", "50");
  await button(page, "Grant it").click();
  await grantPermission(page);
  await answerWallet(page, "Switch to a smart account", "Cancel");
  await answerWallet(page, TRANSACTION, "Cancel");
  await expect(alert(page, "The grant was made, but the payment")).toBeVisible();
  await expect(stateOf(page, "USDG every day")).toHaveText("Needs a smart account");
  await photographOnRequest(page, "grants-not-upgraded");

  await button(page, "Make a grant").click();
  await page.getByRole("combobox", { name: "Kind of grant" }).selectOption("A plain allowance");
  await button(page, "Review the grant").click();
  await expect(grantsCard(page)).toContainText("on top of the wallet’s other grants");
  await button(page, "Grant it").click();
  await confirmInWallet(page);
  await expect(alert(page, "payment to the gas float")).toBeVisible();
  await confirmInWallet(page);

  await expect(stateOf(page, "Allowance of USDG")).toHaveText("Live");
  await expect(button(page, "Make a grant")).toBeEnabled();
  await unattended(agent, "token_transfer", "send 5 USDG to savings");
});

test("countersigning a stop-loss asks for the grant that its sale needs", async ({
  page,
  agent,
  customer,
  manifest,
}) => {
  await openAccount(page, manifest, customer, "Limits");
  await makeFirstGrant(page, "USDG", "50");
  const { result: order } = await agent.run("order_manage", LARGE_STOP);
  const told = async () => (await agent.call("order_status")).result.orders[0];
  await page.setViewportSize(PHONE);
  await page.goto(order.countersign_url);
  await expect(page.getByRole("status")).toHaveText("Needs you");
  await expect(page.getByText("The wallet has no grant for ETH")).toBeVisible();
  await expect(page.getByText("could take 0.12 ETH, at any time")).toBeVisible();
  await expectPresentable(page, "order-needs-grant");

  await button(page, "Countersign").click();
  await signMessage(page);
  await expect(walletDialog(page)).toContainText("up to 0.12 ETH");
  await answerWallet(page, "Grant this permission?", "Cancel");
  await expect(fact(page, "Countersigned")).toContainText("Yes");
  await expect(page.getByRole("status")).toHaveText("Needs you");
  expect(await told()).toMatchObject({ countersigned: true, fires_unattended: false });
  await photographOnRequest(page, "order-still-needs-grant");
  await button(page, "Grant it").click();
  await grantPermission(page);

  await expect(page.getByRole("status")).toHaveText("Open");
  await expect(heading(page, "The grant that it needs")).toHaveCount(0);
  expect(await told()).toMatchObject({ countersigned: true, fires_unattended: true });
  const { grants } = await readSpender(page);
  expect(grants.map(({ symbol, cap }) => [symbol, cap])).toEqual([
    ["USDG", "50"],
    ["ETH", "0.12"],
  ]);
});

test("an order raises a plain wallet's allowance to what it needs, and says that the coin cannot be granted", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  await usePlainWallet(page);
  await openAccount(page, manifest, customer, "Limits");
  await reviewGrant(page, "USDG", "10");
  await button(page, "Grant it").click();
  await confirmInWallet(page);
  await expect(alert(page, "payment to the gas float")).toBeVisible();
  await confirmInWallet(page);
  await expect(button(page, "Make a grant")).toBeEnabled();
  const terms = {
    kind: "limit",
    side: "buy",
    token: "MEME",
    against: "USDG",
    amount: "$40",
    limit_price_usd: "0.001",
  };
  const { result: order } = await agent.run("order_manage", { operation: "create", ...terms });

  await page.goto(order.countersign_url);
  await expect(page.getByText("takes the place of the wallet’s present allowance")).toBeVisible();
  await photographOnRequest(page, "order-needs-allowance");
  await button(page, "Grant it").click();
  await confirmInWallet(page);

  await expect(page.getByRole("status")).toHaveText("Open");
  const { spender } = await readSpender(page);
  // An order for dollars is given a margin of a quarter.
  expect(await robinhood.allowance(customer.wallet, "USDG", spender)).toBe(usdg("50"));

  await page.goto((await agent.run("order_manage", LARGE_STOP)).result.countersign_url);
  await expect(page.getByText("and not ETH itself")).toBeVisible();
  await expect(button(page, "Grant it")).toHaveCount(0);
  await expectPresentable(page, "order-coin-ungrantable");
});
