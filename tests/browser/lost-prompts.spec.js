import { parseEther, parseUnits } from "viem";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { ROUTER } from "./support/chain.js";
import { expireClaim } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  confirmInWallet,
  heading,
  openLink,
  sign,
  signButton,
  walletDialog,
} from "./support/pages.js";

const usdg = (amount) => parseUnits(amount, 6);
const askAgain = (page) => button(page, "Ask my wallet again");

async function openPrompt(page) {
  await signButton(page).click();
  await expect(walletDialog(page)).toBeVisible();
}

/** The Sandbox Wallet's prompt is a part of the page, so this loses it. */
async function reloadAtPrompt(page) {
  await openPrompt(page);
  page.once("dialog", (leaving) => leaving.accept());
  await page.reload();
}

async function stopWaiting(page) {
  await button(page, "My wallet has nothing").click();
  await button(page, "Stop waiting").click();
  await expect(heading(page, "You stopped waiting")).toBeVisible();
}

function failNextSending(page, code) {
  return page.evaluate((code) => {
    const patch = ({ detail: { provider } }) => {
      const { request } = provider;
      provider.request = (call) => {
        if (call.method !== "eth_sendTransaction") return request(call);
        provider.request = request;
        return Promise.reject({ code });
      };
    };
    addEventListener("eip6963:announceProvider", patch, { once: true });
    dispatchEvent(new Event("eip6963:requestProvider"));
  }, code);
}

test("after a reload at a transfer's prompt, the link that it blocks leads to it, and both have a way on", async ({
  page,
  context,
  agent,
  customer,
  robinhood,
}) => {
  const lost = await agent.ask("token_transfer", "send 3 USDG to savings");
  await openLink(page, lost, customer);
  await reloadAtPrompt(page);
  await expect(heading(page, "Already with your wallet")).toBeVisible();
  await expect(askAgain(page)).toHaveCount(0);
  await photographOnRequest(page, "lost-transfer");

  const next = await context.newPage();
  await next.goto((await agent.ask("token_transfer", "send 4 USDG to savings")).signing_url);
  const blocker = next.getByRole("alert").filter({ hasText: "Another request" });
  await expect(blocker.getByRole("link", { name: /^Send 3 USDG/ })).toHaveAttribute(
    "href",
    new URL(lost.signing_url).pathname,
  );
  await expect(blocker).toContainText(/in [45]:\d\d at the latest/);
  await expect(signButton(next)).toBeDisabled();
  await photographOnRequest(next, "blocked-link");

  await button(page, "My wallet has nothing").dblclick();
  await expect(button(page, "Stop waiting")).toHaveCount(0);
  await button(page, "My wallet has nothing").click();
  await expectPresentable(page, "lost-transfer-stopping");
  await button(page, "Stop waiting").click();
  await expect(heading(page, "You stopped waiting")).toBeVisible();
  await photographOnRequest(page, "lost-transfer-stopped");

  await sign(next);
  await expect(heading(next, "Completed")).toBeVisible();
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(usdg("4"));
});

test("a prompt that is confirmed after its owner stopped waiting pays once, and the link says so", async ({
  page,
  context,
  manifest,
  agent,
  customer,
  robinhood,
}) => {
  const before = await robinhood.holdings(customer.wallet);
  const action = await agent.ask("token_transfer", "send 3 USDG to savings");
  await openLink(page, action, customer);
  await openPrompt(page);
  await expireClaim(manifest, action);
  const other = await context.newPage();
  await other.goto(action.signing_url);
  await expect(heading(other, "Outcome unknown")).toBeVisible();
  await photographOnRequest(other, "lost-transfer-unresolved");
  await stopWaiting(other);
  await expect(other.getByRole("button")).toHaveCount(0);

  await confirmInWallet(page);

  await expect(heading(other, "Completed")).toBeVisible();
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(usdg("3"));
  expect((await robinhood.holdings(customer.wallet)).sent).toBe(before.sent + 1);
});

test("a transaction that the wallet sent by a private way is named, and nobody is invited to pay again", async ({
  page,
  manifest,
  agent,
  customer,
}) => {
  const hash = `0x${"ab".repeat(32)}`;
  const action = await agent.ask("token_transfer", "send 3 USDG to savings");
  await openLink(page, action, customer);
  await page.route("**/sandbox/send", (route) => route.fulfill({ json: hash }));
  const reported = page.waitForResponse("**/report");
  await sign(page);
  await reported;
  await page.reload();

  await expect(heading(page, "Submitted")).toBeVisible();
  await expect(page.getByText("Your wallet sent it as")).toBeVisible();
  await expect(button(page, /My wallet has/)).toHaveCount(0);

  await expireClaim(manifest, action);
  await expect(heading(page, "Sent, but in no block")).toBeVisible();
  await expectPresentable(page, "sent-in-no-block");
  await button(page, "My wallet has dropped it").click();
  await button(page, "Stop waiting").click();
  await expect(page.getByText("Cancel it there before you ask")).toBeVisible();
});

test("a locked wallet's refusal can be tried again, and an unclear error cannot", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  await openLink(page, await agent.ask("token_transfer", "send 3 USDG to savings"), customer);
  await expect(signButton(page)).toBeEnabled();
  await failNextSending(page, 4100);
  await signButton(page).click();
  await expect(page.getByRole("alert")).toContainText("Unlock it");
  await photographOnRequest(page, "wallet-locked");

  // This wallet fails, and sends the transaction all the same.
  let sending;
  await page.route("**/sandbox/send", async (route) => {
    sending = { data: route.request().postDataJSON(), headers: { origin: new URL(page.url()).origin } };
    await route.fulfill({ status: 500, body: "The node did not answer." });
  });
  await sign(page);
  await expect(heading(page, "Possibly sent")).toBeVisible();
  await expect(page.getByRole("button")).toHaveText(["My wallet has nothing"]);
  await photographOnRequest(page, "possibly-sent");
  await page.request.post(new URL("/sandbox/send", page.url()).href, sending);

  await expect(heading(page, "Completed")).toBeVisible();
  expect(await robinhood.balance(customer.address_book.savings, "USDG")).toBe(usdg("3"));
});

test("a wallet that refuses because the price moved at its prompt leads back to a new quote", async ({
  page,
  agent,
  customer,
  stranger,
  robinhood,
}) => {
  const before = await robinhood.holdings(customer.wallet, "TWIN_A");
  await openLink(page, await agent.ask("token_buy", `buy $10 of ${robinhood.tokens.TWIN_A}`), customer);
  await openPrompt(page);
  await robinhood.buyFromPool(stranger, "TWIN_A", parseEther("0.05"));

  await confirmInWallet(page);

  await expect(page.getByText("expects this to fail")).toBeVisible();
  await photographOnRequest(page, "wallet-expects-failure");
  // The server makes one quote in five seconds, and a click on the old one brings the new.
  const moved = page.getByText("The price moved against you");
  await expect(async () => {
    if (!(await moved.isVisible())) await signButton(page).click({ timeout: 1_000 });
    await expect(moved).toBeVisible({ timeout: 2_000 });
  }).toPass();
  await sign(page);
  await expect(heading(page, "Completed")).toBeVisible();
  const after = await robinhood.holdings(customer.wallet, "TWIN_A");
  expect([after.sent, after.TWIN_A > before.TWIN_A]).toEqual([before.sent + 1, true]);
});

test("an approval is asked for again, and confirming both prompts still sells once", async ({
  page,
  context,
  agent,
  customer,
  robinhood,
}) => {
  const before = await robinhood.holdings(customer.wallet, "USDG");
  const action = await agent.ask("token_sell", "sell 10 USDG for ETH");
  await openLink(page, action, customer);
  await openPrompt(page);
  const other = await context.newPage();
  await other.goto(action.signing_url);
  await askAgain(other).click();
  await answerWallet(other, "Send this transaction?", "Cancel");
  await expect(askAgain(other)).toBeEnabled();
  await expect(signButton(other)).toHaveCount(0);
  await photographOnRequest(other, "lost-approval");

  await askAgain(other).click();
  await confirmInWallet(other);
  await expect(signButton(other)).toHaveText("Sign step 2 of 2");
  await confirmInWallet(page);
  await expect.poll(async () => (await robinhood.holdings(customer.wallet)).sent).toBe(before.sent + 2);
  await sign(other);

  await expect(heading(other, "Completed")).toBeVisible();
  expect(await robinhood.balance(customer.wallet, "USDG")).toBe(before.USDG - usdg("10"));
  expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(0n);
});

test("a listing whose prompt was lost is signed at the second asking, as the same order", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const contract_address = await robinhood.newCollection("Lost Larks", customer, 1);
  const action = await agent.ask("nft_list", { contract_address, token_ids: ["1"], price_eth: "0.02" });
  await openLink(page, action, customer);
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await reloadAtPrompt(page);
  const [{ order_hash }] = (await agent.status(action)).orders;
  await expect(askAgain(page)).toBeEnabled();
  await photographOnRequest(page, "lost-listing");

  await askAgain(page).click();
  await answerWallet(page, "Sign this data?", "Confirm");

  await expect(heading(page, "Order signed")).toBeVisible();
  expect(order_hash).toMatch(/^0x/);
  expect((await agent.status(action)).orders).toMatchObject([{ order_hash, status: "open" }]);
});
