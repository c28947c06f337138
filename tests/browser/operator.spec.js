import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { ROUTER } from "./support/chain.js";
import {
  command,
  entry,
  openConsole,
  openSection,
  recordActions,
  recordEvents,
  recordReports,
} from "./support/console.js";
import { ageSignIn, expireClaim } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import {
  button,
  card,
  fact,
  field,
  heading,
  openLink,
  signButton,
  signIn,
  signMessage,
  walletDialog,
} from "./support/pages.js";
import { Sandbox } from "./support/sandbox.js";
import { newAddress } from "./support/trail.js";

const MARKUP = "<img src=x onerror=alert(1)><b>Bold</b>";
const BUY = ["token_buy", "buy $25 of MEME"];
const PINNED = "MCP_DELEGATED_TRADING_ENABLED";

// Flags and totals belong to the whole server, so these tests have their own, and each builds on the last.
base.describe.configure({ mode: "serial" });
let sandbox;
let manifest;
let admin;
let trader;
let newcomer;

// biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
const test = base.extend({ manifest: ({}, use) => use(manifest), customer: ({}, use) => use(trader) });

test.beforeAll(async () => {
  sandbox = new Sandbox(["dev", "--port", "0", "--customers", "3"], { dotenv: `${PINNED}=false` });
  manifest = await sandbox.ready();
  [admin, trader, newcomer] = manifest.customers.confirming;
});
test.afterAll(() => sandbox.stop());

const attention = (page) => card(page, "Needs attention");
const safeMode = (page) => page.getByRole("status").filter({ hasText: "Safe mode is" });
const option = (scope, name) => scope.getByRole("radio", { name, exact: true });

async function giveReason(scope, reason) {
  await field(scope, "Reason").fill(reason);
  await field(scope, "Reason").press("Enter");
}

async function find(page, text) {
  await page.getByRole("search").getByRole("textbox").fill(text);
  await button(page, "Find").click();
}

async function setFlag(page, name, rollout, wallets, reason) {
  const flag = card(page, name);
  await button(flag, "Change").click();
  await option(flag, rollout).check();
  await field(flag, "Customers who").fill(wallets);
  await giveReason(flag, reason);
  await expect(fact(flag, "Reason")).toHaveText(reason);
}

/** "served", or the code of the refusal. */
async function answerTo(credential) {
  const response = await fetch(manifest.mcp_url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${credential}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "get_connected_account" },
    }),
  });
  const text = await response.text();
  return text.includes("canonical_wallet") ? "served" : (/mcp_disabled|suspended/.exec(text)?.[0] ?? text);
}

/** Does what coming back to the tab does, which is to refresh at once. */
async function returnToTab(page) {
  for (const state of ["hidden", "visible"]) {
    await page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, state);
  }
}

test("a new server's console has nothing to report, in any section", async ({ page }) => {
  await page.goto(manifest.web_url);
  await page.getByRole("link", { name: "operator console" }).click();
  await expect(heading(page, "Sign in to the console")).toBeVisible();
  await expectPresentable(page, "operator-sign-in");
  await signIn(page);

  await expect(attention(page)).toHaveText("Nothing needs your attention");
  await expect(fact(card(page, "Queue"), "Runs waiting")).toHaveText("0");
  await expect(fact(card(page, "Robinhood"), "RPC")).toContainText("Answered in");
  await expectPresentable(page, "operator-overview-empty");

  for (const [section, text] of [
    ["Outcomes", "No live actions in the last day."],
    ["Actions", "Nobody has asked for one yet."],
    ["League", "No agent is public yet."],
    ["Customers", "Nobody is suspended."],
    ["Clients", "No AI client has registered yet."],
  ]) {
    await openSection(page, section);
    await expect(page.getByText(text)).toBeVisible();
    await expectPresentable(page, `operator-${section.toLowerCase()}-empty`);
  }
  await page.goBack();
  await page.reload();
  await expect(heading(page, "Suspended customers")).toBeVisible();
});

test("flags that are set in the page decide what an AI client is answered", async ({ page, agent }) => {
  await openConsole(page, manifest, admin, "/flags");
  const mcp = card(page, "ENABLE_CUSTOMER_MCP");
  await button(mcp, "Change").click();
  await option(mcp, "A percentage").check();
  await field(mcp, "Percentage").fill("0.5");
  await button(mcp, "Save").click();
  await expect(mcp.getByRole("alert")).toHaveText("Give a reason, for the audit trail.");
  await giveReason(mcp, MARKUP);
  await expect(mcp.getByRole("alert")).toContainText("a whole number from 0 to 100");
  await option(mcp, "Off").check();
  await field(mcp, "Customers who").fill(`0x${"12".repeat(20)}`);
  await button(mcp, "Save").click();
  await expect(mcp.getByRole("alert")).toContainText("No customer has signed in with 0x1212");
  await field(mcp, "Customers who").fill(
    ` ${admin.wallet},\n${newcomer.wallet.toLowerCase()} ${admin.wallet}`,
  );
  await button(mcp, "Save").click();

  await expect(button(mcp, "Change")).toBeFocused();
  await expect(mcp).toContainText("On for 2 listed customers only");
  await expect(fact(mcp, "Changed by")).toContainText(admin.wallet);
  await expect(fact(mcp, "Reason")).toHaveText(MARKUP);
  await expect.poll(() => answerTo(trader.api_key)).toBe("mcp_disabled");
  await expect.poll(() => answerTo(newcomer.api_key)).toBe("served");

  // What the audit trail shows of the list can be given back to the editor.
  await mcp.getByRole("link", { name: "Its changes" }).click();
  const listed = await fact(page.getByRole("article").first(), "Allow-list").textContent();
  await openSection(page, "Flags");
  await setFlag(page, "ENABLE_CUSTOMER_MCP", "Off", listed, "The same again");
  const [, second] = listed.split(", ");
  await expect(fact(mcp, "Always on for")).toContainText(
    `The customer ${second}, with this wallet:${newcomer.wallet}`,
  );

  const pinned = card(page, PINNED);
  await expect(pinned).toContainText(
    `The variable ${PINNED} is set to false, so what is stored here does not count`,
  );
  await button(pinned, "Change the stored value").click();
  await option(pinned, "A percentage").check();
  await field(pinned, "Percentage").fill("10%");
  await giveReason(pinned, "A first tenth");
  await expect(fact(pinned, "Stored, unused")).toHaveText("On for 10% of customers");
  await expect(pinned).toContainText("Off for everybody");

  const dryRun = card(page, "DRY_RUN");
  await button(dryRun, "Change").click();
  await field(dryRun, "Customers who are always restricted").fill(trader.wallet);
  await expect(dryRun).toContainText("it turns the restriction on for these customers");
  await expect(dryRun).toContainText("DRY_RUN will be on for 1 listed customer only.");
  await expectPresentable(page, "operator-flags");
  await giveReason(dryRun, "A rehearsal");
  await setFlag(page, "ENABLE_CUSTOMER_MCP", "On", "", "Open to all");
  await expect(fact(dryRun, "Always restricted")).toContainText(trader.wallet);
  await expect.poll(async () => (await agent.act(...BUY)).status).toBe("dry_run");
  await setFlag(page, "DRY_RUN", "Off", "", "Rehearsed");
});

test("safe mode takes a click, a reason and Enter", async ({ page, agent }) => {
  await openConsole(page, manifest, admin);
  await button(page, "Turn on safe mode").click();
  await expect(field(page, "Reason")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Turn on safe mode")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(field(page, "Reason")).toBeFocused();
  await page.keyboard.type("Odd prices");
  await expectPresentable(page, "operator-safe-mode");
  await page.keyboard.press("Enter");

  await expect(attention(page)).toContainText("Safe mode is on for everybody");
  await expect(safeMode(page)).toBeFocused();
  await expect.poll(async () => (await agent.act(...BUY)).error).toBe("safe_mode");
  await openSection(page, "Flags");
  await setFlag(page, "SAFE_MODE", "A percentage", "", "Most prices are right");
  await expect(safeMode(page)).toHaveText("Safe mode is on for 1% of customers");
  await expect(button(page, "Turn it on for everybody")).toBeVisible();
  await photographOnRequest(page, "operator-safe-mode-partial");
  await setFlag(page, "SAFE_MODE", "Off", "", "Prices are right again");
  await expect(safeMode(page)).toHaveCount(0);
  await expect(button(page, "Turn on safe mode")).toBeVisible();
  await expect.poll(async () => (await agent.act(...BUY)).status).toBe("awaiting_wallet");
  await openSection(page, "Audit trail");
  await expect(fact(entry(page, "SAFE_MODE set to on"), "Reason")).toHaveText("Odd prices");
  await expectPresentable(page, "operator-audit-settings");
});

test("a suspended customer or client is refused until reinstated", async ({ page, agent, newApp }) => {
  const unsigned = await agent.ask(...BUY);
  const app = newApp({ name: MARKUP });
  await page.goto(await app.beginConnecting());
  await signIn(page, admin);
  await button(page, "Allow").click();
  await app.redeem(page);

  await page.goto(new URL("/operator/customers", manifest.web_url).href);
  await find(page, "nobody");
  await expect(page.getByRole("alert")).toContainText("is neither a wallet nor a customer's id");
  await find(page, ` ${trader.wallet.toLowerCase()} `);
  await button(page, "Suspend").click();
  await expect(page.getByText("They can still sign in and withdraw.")).toBeVisible();
  await expectPresentable(page, "operator-customer");
  // A colleague is quicker, and the open form must not turn into its opposite.
  await command(sandbox, manifest, ["admin", "suspend", trader.wallet, "--reason", "A leaked key"]);
  await returnToTab(page);
  await expect(fact(page, "Suspended for")).toHaveText("A leaked key");
  await expect(button(page, "Suspend customer")).toBeVisible();
  await command(sandbox, manifest, ["admin", "reinstate", trader.wallet, "--reason", "Left to the console"]);
  await expect.poll(() => answerTo(trader.api_key)).toBe("served");
  await giveReason(page, MARKUP);
  await expect(fact(page, "Suspended for")).toHaveText(MARKUP);
  await expect.poll(() => answerTo(trader.api_key)).toBe("suspended");

  await openSection(page, "Clients");
  await find(page, "bold");
  const client = entry(page, MARKUP);
  await button(client, "Suspend").click();
  await giveReason(client, "It floods us");
  await expect(fact(client, "Suspended for")).toHaveText("It floods us");
  await expect.poll(() => answerTo(app.tokens().access_token)).toBe("suspended");
  await expectPresentable(page, "operator-clients");
  await button(client, "Reinstate").click();
  await giveReason(client, "It has been mended");
  await expect(client).toContainText("Active");
  await client.getByRole("link", { name: "Its actions" }).click();
  await expect(page.getByText("No action matches.")).toBeVisible();
  await expect.poll(() => answerTo(app.tokens().access_token)).toBe("served");

  await openSection(page, "Audit trail");
  await find(page, unsigned.action_id);
  await expect(entry(page, "Signing link issued")).toBeVisible();
  await expect(fact(entry(page, "Cancelled"), "Error")).toHaveText("credential_revoked");

  await openSection(page, "Customers");
  await button(card(page, "Suspended customers"), "Reinstate").click();
  await giveReason(page, "A false alarm");
  await expect(entry(page, /^cus/)).toContainText("Active");
  await expect.poll(() => answerTo(trader.api_key)).toBe("served");
  await page.getByRole("link", { name: "Their audit trail" }).click();
  await expect(fact(entry(page, "Customer suspended").first(), "Reason")).toHaveText(MARKUP);
  await expect(fact(entry(page, "Customer reinstated").first(), "By")).toContainText(admin.wallet);
});

test("outcomes keep dry runs apart, and the audit trail is paged", async ({ page }) => {
  const hours = Array.from({ length: 20 }, (_, hour) => hour + 2);
  const past = hours.flatMap((hour) => {
    const some = (count, action) =>
      Array.from({ length: count }, (_, n) => ({
        minutes: 60 * hour,
        ms: 200 + 20 * (hour % 7) + 90 * n,
        ...action,
      }));
    return [
      ...some(3 + (hour % 4), { state: "finalized" }),
      ...some(hour % 5 === 0 ? 1 : 0, { state: "failed", error: "price_moved" }),
      ...some(hour % 2, { state: "rejected", error: "policy_rejected", dry_run: true }),
    ];
  });
  await recordActions(manifest, [
    ...past,
    { state: "failed", error: "reverted", minutes: 3 * 24 * 60, ms: 300 },
  ]);
  await recordEvents(manifest, 50);

  await openConsole(page, manifest, admin, "/outcomes");
  const [live, dryRun] = [card(page, "Live"), card(page, "Dry run")];
  await expect(fact(live, "Completed")).toHaveText(/^90\d+%$/);
  await expect(fact(live, "Failed")).toHaveText(/^4\d%$/);
  await expect(fact(dryRun, "Rejected")).toHaveText(/^10\d+%$/);
  await expect(dryRun).toContainText("policy_rejected");
  await expect(live).toContainText("safe_modeThe operator or the customer has safe mode on.");
  await expect(live).not.toContainText("policy_rejected");
  await expect(live.getByRole("table", { name: "Time to a block" }).getByRole("row")).toHaveCount(1 + 24);
  await expect(live.getByRole("row", { name: /1\.3 s 2 s$/ })).not.toHaveCount(0);
  await expectPresentable(page, "operator-outcomes");

  await live.getByRole("link", { name: "Failed: 4" }).click();
  await expect(fact(page.getByRole("article"), "Why")).toHaveText(Array(4).fill(/price_moved$/));
  await page.goBack();
  await dryRun.getByRole("link", { name: "policy_rejected" }).click();
  await page.reload();
  await expect(page.getByRole("article")).toHaveCount(10);
  await page.goBack();
  await live.locator(".bar-chart").first().locator(".chart-bar").last().click();
  await live.getByRole("link", { name: /^Failed 0$/ }).click();
  await expect(page.getByText("No action matches.")).toBeVisible();
  await page.getByLabel("Outcome").selectOption("completed");
  await page.getByLabel("Asked for in").selectOption("day");
  for (let turns = 0; turns < 3; turns++) {
    await expect(page.getByRole("article")).toHaveCount(25);
    await button(page, "Next page").click();
  }
  await expect(page.getByRole("article")).toHaveCount(90 - 75);
  await openSection(page, "Outcomes");

  await option(page, "Last month").check();
  await expect(fact(live, "Failed")).toHaveText(/^5\d%$/);
  await option(page, "Last hour").check();
  await expect(fact(live, "Failed")).toHaveText("00%");
  await expect(fact(dryRun, "Would run")).toContainText("100%");
  await page.goBack();
  await page.reload();
  await expect(option(page, "Last month")).toBeChecked();
  await expect(fact(live, "Failed")).toHaveText(/^5\d%$/);

  await openSection(page, "Audit trail");
  await expect(page.getByRole("article")).toHaveCount(50);
  await expect(entry(page, "SAFE_MODE set to on")).toHaveCount(0);
  await button(page, "Show older").click();
  await expect(entry(page, "SAFE_MODE set to on")).toContainText("Odd prices");
  await expect(entry(page, "Tokens changed").filter({ hasText: "Batch" })).toHaveCount(50);

  // These push three events over the end of the first page.
  await recordEvents(manifest, 3);
  await expect(entry(page, "Tokens changed").filter({ hasText: "Batch" })).toHaveCount(53);
  await expect(entry(page, "SAFE_MODE set to on")).toHaveCount(1);
});

test("there is no all-clear while signing links are off", async ({ page, agent }) => {
  await openConsole(page, manifest, admin, "/flags");
  async function expectTold(rollout, wallets, words) {
    await openSection(page, "Flags");
    await setFlag(page, "ENABLE_SIGNING_HANDOFFS", rollout, wallets, `${rollout} ${wallets}`.trim());
    await openSection(page, "Overview");
    await expect(attention(page)).toHaveText(words);
  }

  await expectTold("Off", "", /^Signing links are off for everybody.*handoff_disabled/);
  await expect.poll(async () => (await agent.act(...BUY)).error).toBe("handoff_disabled");
  await photographOnRequest(page, "operator-links-off");
  await expectTold("Off", admin.wallet, /^Signing links are on for 1 listed customer onlyFor everybody else/);
  await expectTold("On", "", "Nothing needs your attention");
  await expect.poll(async () => (await agent.act(...BUY)).status).toBe("awaiting_wallet");
});

test("the overview notices trouble by itself, and leads to the action's trail", async ({
  page,
  agent,
  browser,
}) => {
  await openConsole(page, manifest, admin);
  await expect(attention(page)).toHaveText("Nothing needs your attention");

  const silent = await agent.ask(...BUY);
  const traderPage = await browser.newPage();
  await openLink(traderPage, silent, trader);
  await signButton(traderPage).click();
  await expect(walletDialog(traderPage)).toBeVisible();
  await expireClaim(manifest, silent);
  await traderPage.close();
  await recordActions(manifest, [{ state: "submitted", minutes: 9, ms: 400 }]);

  await expect(attention(page)).toContainText(/^1 stuck action.*1 unresolved action/);
  await attention(page).getByRole("link", { name: "1 stuck action" }).click();
  await expect(card(page, "Actions").getByRole("article")).toHaveText([/Sent, in no block/]);
  await page.goBack();

  // The sandbox's worker and chains cannot be stopped apart from its API.
  await page.route("**/api/operator/health", async (route) => {
    const json = await (await route.fetch()).json();
    json.backlog = { ...json.backlog, workers: 0, queued: 1_204, oldest_queued_seconds: 400 };
    json.chains[0].rpc = null;
    json.chains[1].index = { ...json.chains[1].index, lag_blocks: 3_000, lag_seconds: 900 };
    await route.fulfill({ json });
  });
  await returnToTab(page);
  await expect(attention(page)).toContainText(
    /^No worker is running.*does not answer.*The queue is slow.*is behind/,
  );
  await expect(fact(page, "Longest wait")).toHaveText("6 min");
  await expectPresentable(page, "operator-overview");
  await page.unrouteAll({ behavior: "wait" });
  await page.route("**/api/operator/health", (route) => route.abort());
  await returnToTab(page);
  await expect(page.getByText(/^Not updated since/)).toBeVisible();

  const unresolved = page.getByRole("article").filter({ hasText: "Unresolved" });
  await unresolved.getByRole("link", { name: "Its audit trail" }).click();
  await expect(page).toHaveURL(new RegExp(`/operator/audit\\?find=${silent.action_id}$`));
  await expect(page.getByRole("article").getByRole("heading")).toHaveText([
    "Unresolved",
    "Given to the wallet",
    "Signing link issued",
    "Queued",
  ]);
  await expectPresentable(page, "operator-audit-action");
});

test("a refused payment says why, and a label is taken back without the block", async ({ page, agent }) => {
  const thief = newAddress();
  await openConsole(page, manifest, admin, `/screening?find=${thief}`);
  await button(page, "Block").click();
  await giveReason(page, "A drainer");
  await expect(fact(page, "Verdict")).toHaveText("Blocked");
  await button(page, "Label as a service").click();
  await field(page, "Name").fill("Some Exchnage");
  await button(page, "Save label").dblclick();

  // Both forms are ready to send, and the second half of a double click finds the other one under the pointer.
  const [label, block] = ["Remove the label", "Lift the block"].map((name) =>
    page.getByRole("form", { name }),
  );
  await button(page, "Take the label back").click();
  await button(page, "Take the block back").click();
  for (const form of [label, block]) await field(form, "Reason").fill("A typo");
  await photographOnRequest(page, "operator-take-back");
  await button(label, "Remove the label").click();
  await expect(entry(page, "The operator")).toHaveCount(1);
  await button(block, "Lift the block").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  const refused = await agent.act("token_transfer", `send 7 USDG to ${thief}`);
  expect(refused.error).toBe("policy_rejected");
  await page.getByRole("link", { name: "Its audit trail" }).click();
  const titles = page.getByRole("article").getByRole("heading");
  await expect(titles).toHaveText(["Label taken back", "Asset labelled as a service", "Asset blocked"]);
  await expect(fact(entry(page, "Label taken back"), "Entry said")).toHaveText("Some Exchnage");
  await page.getByRole("link", { name: "The admin" }).first().click();
  await expect(entry(page, "SAFE_MODE set to on")).toBeVisible();
  await expect(entry(page, "Tokens changed")).toHaveCount(0);

  await openSection(page, "Outcomes");
  await card(page, "Live").getByRole("link", { name: "policy_rejected" }).click();
  const payment = entry(page, `Send 7 USDG to ${thief}`);
  await expect(fact(payment, "Why")).toContainText(refused.message);
  await expectPresentable(page, "operator-actions");
  const request = await fact(payment, "In the logs").textContent();
  await openSection(page, "Audit trail");
  await find(page, request);
  await expect(fact(entry(page, "Rejected"), "Request")).toHaveText(`Send 7 USDG to ${thief}token_transfer`);
  await expect(fact(entry(page, "Rejected"), "Why")).toHaveText(refused.message);
  await photographOnRequest(page, "operator-audit-refusal");
});

test("a league name leads to its owner, and is hidden from the public page", async ({ page, agent }) => {
  const SCAM = "Claim airdrop at drain.example";
  const published = async () =>
    (await (await fetch(new URL("/api/league", manifest.web_url))).json()).standings;
  await agent.call("configure_paper_agent", { name: SCAM, public: true, client_request_id: "a-scam" });
  expect(await published()).toHaveLength(1);
  await openConsole(page, manifest, admin, "/league");
  await find(page, "AIRDROP");
  await expect(fact(entry(page, SCAM), "Wallet")).toHaveText(trader.wallet);
  await button(page, "Hide").click();
  await expectPresentable(page, "operator-league");
  await giveReason(page, "A scam");
  await expect(fact(page, "Hidden for")).toHaveText("A scam");
  expect(await published()).toEqual([]);

  await fact(page, "Owner").getByRole("link").click();
  await page.getByRole("link", { name: "Their audit trail" }).click();
  await expect(fact(entry(page, "League name hidden"), "Name")).toHaveText(SCAM);
});

test("a report blocks a site only while it is accepted, and the operator can overrule a list", async ({
  page,
  agent,
}) => {
  const list = join(sandbox.folder, "scams.csv");
  await writeFile(list, "Asset,Reason\nlisted.example,A fake shop\n");
  await command(sandbox, manifest, ["admin", "lists", "import", "scams", list]);
  await agent.run("asset_report", { asset: "drainer.example", reason: MARKUP });
  await agent.run("asset_report", { asset: ROUTER, reason: "It took my tokens" });
  await recordReports(manifest, 24);
  await openConsole(page, manifest, admin);
  await expect(attention(page)).toContainText("26 scam reports to review");
  const tab = page.getByRole("navigation").getByRole("link", { name: "Screening" });
  await expect(tab).toContainText("26");
  await tab.click();
  const [reports, site] = [card(page, "Reports"), entry(page, "drainer.example")];

  await expect(reports).toContainText("26 pending");
  await expect(fact(entry(page, "scams"), "Entries")).toHaveText("1");
  await button(reports, "Next page").click();
  await entry(reports, "site-24.example").getByRole("link", { name: "What is known of it" }).click();
  await page.getByRole("link", { name: "Back to reports" }).click();
  await page.reload();
  await expect(reports).toContainText("Page 2");
  await button(entry(reports, "site-24.example"), "Reject").click();
  await giveReason(reports, "No evidence");
  await expect(reports).toContainText("25 pending");
  await expect(tab).toContainText("25");
  await button(reports, "Previous page").click();
  await expect(reports.getByRole("article").nth(1)).toContainText("Blocking it stops every customer");
  await expect(fact(site, "They say")).toHaveText(MARKUP);
  await expect(page.locator('main a:not([href^="/operator"])')).toHaveCount(0);

  await button(site, "Accept").click();
  await expect(site).toContainText("Shown to every customer");
  await photographOnRequest(page, "operator-reports");
  await giveReason(site, "It drains wallets");
  await expect(site).toHaveCount(0);
  await option(reports, "Accepted").check();
  await page.reload();
  await expect(site).toContainText("Blocked");
  await button(site, "Undo").click();
  await giveReason(site, "The wrong site");
  await expect(site).toHaveCount(0);
  await option(reports, "Pending").check();
  await expect(site).toContainText("Neither blocked nor allowed");

  await find(page, "shop.listed.example");
  await expect(fact(entry(page, "The list scams"), "Reason")).toHaveText("A fake shop");
  await button(page, "Allow").click();
  await giveReason(page, "It is ours");
  await expect(fact(page, "Verdict")).toHaveText("Allowed");
  await expectPresentable(page, "operator-lookup");
  await button(page, "Stop allowing it").click();
  await giveReason(page, "It is not");
  await expect(fact(page, "Verdict")).toHaveText("Blocked");

  await openSection(page, "Audit trail");
  await expect(fact(entry(page, "Report accepted"), "Reason")).toHaveText("It drains wallets");
  await find(page, await fact(entry(page, "Report accepted"), "Report").textContent());
  await expect(page.getByRole("article").getByRole("heading")).toHaveText([
    /undone/,
    "Report accepted",
    "Scam reported",
  ]);
});

test("a wallet needs a role and a recent sign-in, and a viewer is offered no change", async ({ page }) => {
  await openConsole(page, manifest, newcomer, "/flags");
  await expect(heading(page, "This wallet is not an operator’s")).toBeVisible();
  await expectPresentable(page, "operator-no-role");
  const grant = await page.getByText(/^countersign admin grant/).textContent();
  await command(sandbox, manifest, grant.split(" ").slice(1));
  await returnToTab(page);

  const buttons = page.getByRole("main").getByRole("button");
  await expect(fact(card(page, "SAFE_MODE"), "Reason")).toHaveText("Prices are right again");
  await expect(page.getByText("Viewer: read only")).toBeVisible();
  await expect(buttons).toHaveCount(0);
  await openSection(page, "Clients");
  await expect(entry(page, MARKUP)).toBeVisible();
  await expect(buttons).toHaveText(["Find"]);
  await openSection(page, "League");
  await expect(fact(page, "Hidden for")).toBeVisible();
  await expect(buttons).toHaveText(["Find"]);
  await openSection(page, "Screening");
  await expect(entry(page, "drainer.example")).toBeVisible();
  await expect(buttons).toHaveText(["Find"]);
  await entry(page, "drainer.example").getByRole("link", { name: "What is known of it" }).click();
  await expect(fact(page, "Verdict")).toBeVisible();
  await expect(buttons).toHaveText(["Find"]);
  await openSection(page, "Customers");
  await find(page, admin.wallet);
  await expect(fact(page, "Wallets")).toContainText(admin.wallet);
  await expect(buttons).toHaveText(["Find"]);
  await page.getByRole("link", { name: "Their audit trail" }).click();
  await expect(fact(entry(page, "Connection created").first(), "By")).toHaveText("The customer");
  await expectPresentable(page, "operator-audit-viewer");

  await ageSignIn(manifest, page, "12 hours 1 minute");
  await returnToTab(page);
  await expect(heading(page, "Sign in again")).toBeVisible();
  await expectPresentable(page, "operator-sign-in-again");
  await button(page, "Sandbox Wallet").click();
  await signMessage(page);
  await expect(heading(page, "Entries found")).toBeVisible();
});
