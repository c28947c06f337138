import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { privateKeyToAccount } from "viem/accounts";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { ageSignIn, expireConsentRequest } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, fact, field, heading, permission, signIn, signMessage } from "./support/pages.js";
import { BINARY } from "./support/sandbox.js";

const test = base.extend({
  /** A new client, whose consent page is open with the customer signed in. */
  app: async ({ page, newApp, customer }, use) => use(await openConsent(page, newApp(), customer)),
});

async function openConsent(page, app, customer) {
  await page.goto(await app.beginConnecting());
  if (customer) await signIn(page, customer);
  return app;
}

/** Gives the client, connected. */
async function allow(page, app) {
  await button(page, "Allow").click();
  return app.finishConnecting(page);
}

async function signInAgain(page) {
  await button(page, "Sandbox Wallet").click();
  await signMessage(page);
}

test("a second connection asks again, with money permissions unticked", async ({ page, app, customer }) => {
  await permission(page, "Ask to trade").check();
  await expectPresentable(page, "consent");
  await allow(page, app);
  const { client_id } = app.clientInformation();

  await page.goto(await app.beginConnecting());

  expect(app.clientInformation().client_id).toBe(client_id);
  await expect(page.getByText(customer.wallet)).toBeVisible();
  await expect(button(page, "Allow")).toBeEnabled();
  await expect(permission(page, "Ask to trade")).not.toBeChecked();
});

test("the page's content policy lets a callback send the browser on", async ({ page, newApp, customer }) => {
  const [app, elsewhere] = [newApp(), newApp()];
  await elsewhere.beginConnecting();
  app.onwardUrl = elsewhere.redirectUrl;
  await openConsent(page, app, customer);

  await button(page, "Allow").click();

  await expect(page).toHaveURL(elsewhere.redirectUrl);
});

test("Deny needs no sign-in, and gives the client access_denied", async ({ page, newApp }) => {
  const app = await openConsent(page, newApp());
  await expect(button(page, "Sandbox Wallet")).toBeVisible();
  await expect(fact(page, "Client’s website")).toHaveText("assistant.exampleSelf-declared, not checked");
  await expectPresentable(page, "consent-signed-out");

  await button(page, "Deny").click();

  await expect(app.finishConnecting(page)).rejects.toMatchObject({ code: "access_denied" });
  expect(app.tokens()).toBeUndefined();
});

test("a client allowed only to read sees no tool that changes anything", async ({ page, app, customer }) => {
  await permission(page, "Use your address book").uncheck();
  const agent = await allow(page, app);

  expect(app.tokens().scope).toBe("trover:read");
  expect(agent.tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
  expect(agent.tools.map(({ name }) => name)).not.toContain("token_buy");
  expect((await agent.call("get_connected_account")).result.canonical_wallet).toBe(customer.wallet);
});

test("the read-only resource offers only reading, and says nothing of signatures", async ({
  page,
  newApp,
  customer,
  manifest,
}) => {
  const app = await openConsent(page, newApp({ mcpUrl: `${manifest.mcp_url}/read-only` }), customer);

  await expect(heading(page, "Example Assistant wants to see your account")).toBeVisible();
  await expect(page.getByRole("checkbox")).toHaveCount(1);
  await expect(page.getByText("cannot move funds or change anything")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("signature");
  await expectPresentable(page, "consent-read-only");
  await allow(page, app);
  expect(app.tokens().scope).toBe("trover:read");
});

test("Allow grants nothing once another tab has switched accounts, and then names the new one", async ({
  page,
  context,
  manifest,
  app,
  customer,
  stranger,
}) => {
  const post = (path, data) =>
    context.request.post(new URL(path, page.url()).href, {
      data,
      headers: { origin: new URL(manifest.web_url).origin },
      failOnStatusCode: true,
    });
  const account = privateKeyToAccount(stranger.sign_in_key);
  const { message } = await (
    await post("/api/session/challenge", { address: account.address, chain_id: 1 })
  ).json();
  await post("/api/session", { message, signature: await account.signMessage({ message }) });
  await expect(page.getByText(customer.wallet)).toBeVisible();

  await button(page, "Allow").click();

  await expect(page.getByRole("alert")).toContainText("switched to another account");
  await expect(page.getByText(stranger.wallet)).toBeVisible();
  await photographOnRequest(page, "consent-switched");
  const agent = await allow(page, app);
  expect((await agent.call("get_connected_account")).result.canonical_wallet).toBe(stranger.wallet);
});

test("an old sign-in is renewed before Allow, and coming back to the tab keeps the way to do so", async ({
  page,
  manifest,
  app,
}) => {
  await ageSignIn(manifest, page, "16 minutes");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("sign in again");
  await expect(button(page, "Allow")).toBeDisabled();

  const rechecked = page.waitForResponse("**/api/session");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await rechecked;
  await signInAgain(page);

  await expect(button(page, "Allow")).toBeEnabled();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await allow(page, app);
  expect(app.tokens().scope).toContain("trover:read");
});

/** For each tool that a permission adds, the words of that permission which tell of it. */
const GRANTS = {
  "Use your address book": {
    get_address_book: "names for addresses",
    address_book_manage: "add and remove names",
    profile_manage: "Tighten your limits and settings",
    alert_manage: "price alerts",
    asset_report: "report scams",
  },
  "Ask to trade": {
    token_buy: "Buy, sell and swap tokens",
    token_sell: "sell and swap tokens",
    token_swap: "swap tokens",
    portfolio_rebalance: "sell and swap tokens",
    nft_buy: "Buy, mint, list and sell NFTs",
    nft_sweep: "Buy, mint, list and sell NFTs",
    nft_mint: "mint",
    nft_list: "list and sell NFTs",
    nft_accept_offer: "sell NFTs",
    nft_offer: "make offers",
    nft_cancel_order: "cancel orders",
    order_manage: "trade later",
    nft_snipe_manage: "NFT snipes",
    configure_paper_agent: "results there public",
    place_paper_stock_order: "paper league",
  },
  "Ask to send funds": {
    token_transfer: "Send tokens",
    batch_transfer: "Send tokens",
    nft_transfer: "NFTs",
    transfer_schedule_manage: "run later",
    token_burn: "Burn tokens",
    approval_revoke: "revoke approvals",
    fee_claim: "fees",
    contract_action: "Call any contract",
  },
};

test("a permission's words cover every tool that it adds", async ({ page, newApp, customer }) => {
  async function toolsWith(app, ...names) {
    await permission(page, "Use your address book").uncheck();
    for (const name of names) await permission(page, name).check();
    return (await allow(page, app)).tools.map(({ name }) => name);
  }
  const reader = await openConsent(page, newApp(), customer);
  // Every permission that changes something can call off its own work.
  const common = [...(await toolsWith(reader)), "action_cancel"];

  for (const [name, grants] of Object.entries(GRANTS)) {
    const app = await openConsent(page, newApp());
    const label = page.locator("label").filter({ has: permission(page, name) });
    for (const words of Object.values(grants)) await expect(label).toContainText(words);
    const added = (await toolsWith(app, name)).filter((tool) => !common.includes(tool));
    expect(added.sort()).toEqual(Object.keys(grants).sort());
  }
});

test("a client that is not registered gets a page that a phone can show", async ({ page, manifest }) => {
  const response = await page.goto(
    new URL("/oauth/authorize?client_id=client_unknown", manifest.mcp_url).href,
  );

  expect(response.status()).toBe(400);
  await expect(heading(page, "This app cannot be connected")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("It is not registered here");
  await expect(page.locator("meta[name=viewport]")).toHaveAttribute("content", /width=device-width/);
  await expectPresentable(page, "oauth-error");
});

test("markup in a client's name stays text", async ({ page, newApp }) => {
  const name = "<img src=x onerror=alert(1)><b>Bank</b>";

  await page.goto(await newApp({ name }).beginConnecting());

  const title = page.getByRole("heading", { level: 1 });
  await expect(title).toHaveText(`${name} wants to use your account`);
  await expect(title.locator("img, b")).toHaveCount(0);
  await expectPresentable(page, "consent-long-name");
});

test("a request that was answered cannot be opened again", async ({ page, newApp, customer }) => {
  const app = newApp();
  await page.goto(await app.beginConnecting());
  const consentUrl = page.url();
  await signIn(page, customer);
  await allow(page, app);

  await page.goto(consentUrl);

  await expect(page.getByRole("alert")).toContainText("already answered");
  await expect(button(page, "Allow")).toHaveCount(0);
});

test("a request that expires on screen says so and grants nothing", async ({ page, app, manifest }) => {
  await expireConsentRequest(manifest, app);

  await button(page, "Allow").click();

  await expect(heading(page, "This request has expired")).toBeVisible();
  await expect(page).toHaveURL(/\/consent\//);
  await expectPresentable(page, "consent-expired");
});

test.describe("for a client with a metadata document", () => {
  const CHECKED = "assistant.exampleChecked: it vouches for this client";
  const HOSTED_CALLBACK = "https://assistant.example/callback";
  const DOCUMENT = {
    client_id: "https://assistant.example/client.json",
    client_name: "Published Assistant",
    client_uri: "https://elsewhere.example",
    redirect_uris: [HOSTED_CALLBACK, "http://127.0.0.1/callback"],
    token_endpoint_auth_method: "none",
  };

  // A pinned document is never fetched.
  test.beforeEach(({ manifest }, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    writeFileSync(join(outputDir, "client.json"), JSON.stringify(DOCUMENT));
    const env = { DATABASE_URL: manifest.database_url };
    execFileSync(BINARY, ["admin", "pin-client", "client.json"], { cwd: outputDir, env, stdio: "pipe" });
  });

  const published = (app) => Object.assign(app, { clientMetadataUrl: DOCUMENT.client_id });

  test("the page names the host that vouches for it", async ({ page, newApp }) => {
    const url = new URL(await published(newApp()).beginConnecting());
    url.searchParams.set("redirect_uri", HOSTED_CALLBACK);

    await page.goto(url.href);

    await expect(heading(page, "Published Assistant wants to use your account")).toBeVisible();
    await expect(fact(page, "Client’s website")).toHaveText(CHECKED);
    await expect(page.getByText("assistant.example vouches for this name")).toBeVisible();
    await expect(page.getByRole("main")).not.toContainText(/Any program|chooses its own name/);
    await expectPresentable(page, "consent-checked");
  });

  test("a callback on the device keeps its caution, on the signing page too", async ({
    page,
    newApp,
    customer,
  }) => {
    const app = await openConsent(page, published(newApp()), customer);
    await expect(fact(page, "Client’s website")).toHaveText(CHECKED);
    await expect(page.getByText("Any program on this device can use this name")).toBeVisible();
    await expectPresentable(page, "consent-checked-local");
    await permission(page, "Ask to trade").check();
    const agent = await allow(page, app);

    await page.goto((await agent.ask("token_buy", "buy $25 of MEME")).signing_url);

    await expect(fact(page, "Client’s website")).toHaveText(CHECKED);
    await expect(page.getByText("Any program on your device could have connected")).toBeVisible();
    await expectPresentable(page, "sign-checked-local");
  });
});

test.describe("for a customer who trades unattended", () => {
  test.use({ customerKind: "unattended" });

  test("the page says what the client can spend, and its own daily limit holds", async ({
    page,
    manifest,
    app,
    customer,
    robinhood,
  }) => {
    await permission(page, "Ask to trade").check();
    await expect(page.getByRole("alert")).toContainText("up to $250.00 an action and $1,000.00 in 24 hours");
    await field(page, "Daily limit for this client").fill("plenty");
    await button(page, "Allow").click();
    await expect(page.getByRole("alert")).toHaveCount(2);

    await field(page, "Daily limit for this client").fill("40");
    await expectPresentable(page, "consent-unattended");
    await test.step("an old sign-in is not enough, and the choices outlast a new one", async () => {
      await ageSignIn(manifest, page, "16 minutes");
      await button(page, "Allow").click();
      await expect(page.getByRole("alert").filter({ hasText: "sign in again" })).toBeVisible();
      await expectPresentable(page, "consent-sign-in-again");
      await signInAgain(page);
      await expect(button(page, "Switch account")).toBeVisible();
      await expect(page.getByText("sign in again")).toHaveCount(0);
      await expect(field(page, "Daily limit for this client")).toHaveValue("40");
    });
    const agent = await allow(page, app);

    expect((await agent.act("token_buy", "buy $25 of MEME")).status).toBe("completed");
    const afterFirst = await robinhood.holdings(customer.wallet, "MEME");
    expect(afterFirst.MEME).toBeGreaterThan(0n);
    await agent.ask("token_buy", "buy $20 of MEME");
    expect(await robinhood.holdings(customer.wallet, "MEME")).toEqual(afterFirst);
  });
});
