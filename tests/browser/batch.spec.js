import { parseUnits } from "viem";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { ROUTER } from "./support/chain.js";
import { changeRow, expireClaim } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  heading,
  makeWalletPlain,
  openLink,
  sign,
  signButton,
  steps,
  walletDialog,
} from "./support/pages.js";

/** More than a permitted customer's grant and limits allow, so it goes to a link. */
const SALE = "sell 150 USDG for ETH";
const SOLD = parseUnits("150", 6);
const BATCH_PROMPT = "Send these calls?";

// Their wallets are smart accounts already.
test.use({ customerKind: "permitted" });

/** Asks for the sale and opens its link. `expectSold` then checks that it happened once, in so many transactions. */
async function openSale({ page, agent, customer, robinhood }) {
  const before = await robinhood.holdings(customer.wallet, "USDG");
  const action = await agent.ask("token_sell", SALE);
  await openLink(page, action, customer);

  async function expectUntouched() {
    expect(await robinhood.holdings(customer.wallet, "USDG")).toEqual(before);
    expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(0n);
  }
  async function expectSold(count, shownOn = page) {
    await expect(heading(shownOn, "Completed")).toBeVisible();
    const { transactions } = await agent.status(action);
    const promised = BigInt(action.effects.find(({ direction }) => direction === "in").raw_amount);
    expect(transactions).toHaveLength(count);
    expect(await robinhood.holdings(customer.wallet, "USDG")).toEqual({
      sent: before.sent + count,
      native: before.native + promised - (await robinhood.feesPaid(transactions)),
      USDG: before.USDG - SOLD,
    });
    expect(await robinhood.allowance(customer.wallet, "USDG", ROUTER)).toBe(0n);
    return transactions;
  }
  return { action, expectUntouched, expectSold };
}

async function openPrompt(page) {
  await signButton(page).click();
  await expect(walletDialog(page)).toContainText(BATCH_PROMPT);
}

async function signOneByOne(page) {
  await expect(signButton(page)).toHaveText("Sign step 1 of 2");
  await expect(page.getByText("Your wallet asks you twice, once for each step.")).toBeVisible();
  await photographOnRequest(page, "batch-one-by-one");
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await sign(page);
}

/** Asks the Sandbox Wallet as a page would. With `failure`, it instead makes the wallet answer that method so. */
function withWallet(page, call, failure) {
  return page.evaluate(
    ([call, failure]) => {
      let provider;
      addEventListener("eip6963:announceProvider", ({ detail }) => ({ provider } = detail), { once: true });
      dispatchEvent(new Event("eip6963:requestProvider"));
      const { request } = provider;
      if (!failure) return request(call).catch(({ code }) => ({ code }));
      provider.request = (asked) => (asked.method === call.method ? Promise.reject(failure) : request(asked));
    },
    [call, failure],
  );
}

test("an approval and its swap are one prompt and one transaction", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const { expectSold } = await openSale({ page, agent, customer, robinhood });

  await expect(signButton(page)).toHaveText("Sign steps 1 and 2 together");
  await expect(steps(page)).toHaveText([/Approve.*Ready to sign/, /Swap.*Ready to sign/]);
  await expect(page.getByText("Your wallet asks you once.")).toBeVisible();
  await expect(page.getByRole("link", { name: "See your grants under Limits" })).toHaveAttribute(
    "href",
    "/account/limits",
  );
  await expectPresentable(page, "batch-ready");
  await openPrompt(page);
  await photographOnRequest(page, "batch-prompt");
  await answerWallet(page, BATCH_PROMPT, "Confirm");

  await expectSold(1);
  await expect(steps(page)).toHaveText([/Approve.*Swap.*Confirmed/]);
  await expect(walletDialog(page)).toHaveCount(0);
  await expectPresentable(page, "batch-completed");
});

test("a batch that is rejected leaves no approval, and the next try is one prompt again", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const { expectUntouched, expectSold } = await openSale({ page, agent, customer, robinhood });
  await openPrompt(page);
  await answerWallet(page, BATCH_PROMPT, "Cancel");

  await expect(page.getByText("You declined in your wallet. Nothing was sent.")).toBeVisible();
  await expect(signButton(page)).toBeEnabled();
  await expectUntouched();
  await photographOnRequest(page, "batch-declined");

  await openPrompt(page);
  await answerWallet(page, BATCH_PROMPT, "Confirm");
  await expectSold(1);
});

test("after a reload at the prompt nothing is asked again, and the batch is found without the page's help", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const { expectUntouched, expectSold } = await openSale({ page, agent, customer, robinhood });
  const claimed = page.waitForResponse("**/claim");
  await openPrompt(page);
  const { from, chain_id, calls } = await (await claimed).json();
  page.once("dialog", (leaving) => leaving.accept());
  await page.reload();

  await expect(heading(page, "Already with your wallet")).toBeVisible();
  await expect(page.getByRole("button")).toHaveText(["My wallet has nothing"]);
  await expectUntouched();
  await photographOnRequest(page, "batch-reloaded");

  // A real wallet's prompt outlives the page, and is confirmed with nobody listening.
  const { origin } = new URL(page.url());
  const data = { from, chain_id, calls };
  await expect(
    await page.request.post(`${origin}/sandbox/send-calls`, { data, headers: { origin } }),
  ).toBeOK();
  await expectSold(1);
});

test("a wallet that cannot batch is asked twice", async ({ page, agent, customer, robinhood }) => {
  await makeWalletPlain(page);
  const { expectSold } = await openSale({ page, agent, customer, robinhood });

  await signOneByOne(page);

  await expectSold(2);
  for (const method of ["wallet_getCapabilities", "wallet_getSupportedExecutionPermissions"]) {
    expect(await withWallet(page, { method, params: [customer.wallet] })).toEqual({ code: 4200 });
  }
});

test("a wallet that promises a batch and then refuses it is asked step by step", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const { expectUntouched, expectSold } = await openSale({ page, agent, customer, robinhood });
  await expect(signButton(page)).toHaveText("Sign steps 1 and 2 together");
  await withWallet(page, { method: "wallet_sendCalls" }, { code: 5760 });
  await signButton(page).click();

  await expect(page.getByText("would not take the steps together")).toBeVisible();
  await expectUntouched();
  await photographOnRequest(page, "batch-refused");
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await sign(page);
  await expectSold(2);
});

test.describe("from an account that is not a smart account", () => {
  test.use({ customerKind: "confirming" });

  test("no upgrade is asked for a sale, and once a grant has brought one, a sale is one prompt", async ({
    page,
    manifest,
    agent,
    customer,
    stranger,
    robinhood,
  }) => {
    const first = await openSale({ page, agent, customer, robinhood });
    await signOneByOne(page);
    await first.expectSold(2);

    const data = { tokenAddress: robinhood.tokens.USDG, periodAmount: "0x2625a0", periodDuration: 90_000 };
    const request = {
      chainId: `0x${manifest.chains.robinhood.chain_id.toString(16)}`,
      to: stranger.wallet,
      permission: { type: "erc20-token-periodic", isAdjustmentAllowed: false, data },
    };
    const granting = withWallet(page, { method: "wallet_requestExecutionPermissions", params: [request] });
    await expect(walletDialog(page)).toContainText("up to 2.5 USDG from your account each day");
    await photographOnRequest(page, "wallet-permission");
    await answerWallet(page, "Grant this permission?", "Confirm");
    await expect(walletDialog(page)).toContainText("Switch to a smart account");
    await photographOnRequest(page, "wallet-upgrade");
    await answerWallet(page, "Switch to a smart account", "Confirm");
    expect(await granting).toMatchObject([{ context: expect.stringMatching(/^0x/), dependencies: [] }]);

    await page.goto((await agent.ask("token_sell", "sell 10 USDG for ETH")).signing_url);
    await expect(signButton(page)).toHaveText("Sign steps 1 and 2 together");
  });

  test("a contract wallet's owners may take hours, and its own hash is not shown as a transaction's", async ({
    page,
    manifest,
    agent,
    customer,
  }) => {
    const ownHash = `0x${"ab".repeat(32)}`;
    const action = await agent.ask("token_transfer", "send 3 USDG to savings");
    const statement = "update actions set is_contract_wallet = true where id = $1";
    await changeRow(manifest, statement, action.action_id.replace("act_", ""));
    await openLink(page, action, customer);
    await expect(page.getByText("its owners may take hours to sign")).toBeVisible();
    await photographOnRequest(page, "contract-wallet-ready");
    await page.route("**/sandbox/send", (route) => route.fulfill({ json: ownHash }));
    const reported = page.waitForResponse("**/report");
    await sign(page);
    await reported;
    await expect(heading(page, "Waiting for your wallet’s owners")).toBeVisible();

    await expireClaim(manifest, action);
    await page.reload();

    await expect(steps(page)).toHaveText([/With your wallet’s owners/]);
    await expect(page.getByRole("status")).toContainText("You can close this page");
    await expect(page.getByRole("main")).not.toContainText("abab");
    await expect(signButton(page)).toHaveCount(0);
    await expectPresentable(page, "contract-wallet-waiting");
    await button(page, "My wallet has dropped it").click();
    await button(page, "Stop waiting").click();
    await expect(page.getByRole("status")).toContainText("owners can still sign this");
  });
});
