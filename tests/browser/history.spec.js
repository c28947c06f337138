import { text } from "node:stream/consumers";
import { formatUnits, parseUnits } from "viem";
import { Agent } from "./support/agent.js";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { changeRow, execute } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  button,
  card,
  fact,
  field,
  openAccount,
  openSection,
  permission,
  signInWallet,
  signMessage,
} from "./support/pages.js";

const rows = (page) => page.getByRole("list", { name: "Actions" }).locator("> li");
const choose = (page, name, option) => page.getByRole("combobox", { name }).selectOption(option);

/** Each row by the headings. No cell here has a line break. */
async function exported(page) {
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("countersign-history.csv");
  const lines = (await text(await download.createReadStream())).trim().split("\n");
  const [headings, ...records] = lines.map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/));
  return records.map((cells) => Object.fromEntries(headings.map((name, at) => [name, cells[at]])));
}

test.use({ customerKind: "unattended", timezoneId: "Pacific/Auckland" });

test("history tells each action's story, and its filters also govern the export", async ({
  page,
  agent,
  customer,
  manifest,
  robinhood,
}) => {
  const markup = "<img src=x><h1>";
  await openAccount(page, manifest, customer, "AI clients");
  await page.getByText("Make an API key").click();
  await field(page, "Name of the key").fill(markup);
  await permission(page, "Ask to trade").check();
  await button(page, "Make the key").click();
  await signMessage(page);
  const trader = await new Agent().connectWithKey(
    manifest.mcp_url,
    await page.getByText(/^cs_key_/).textContent(),
  );
  const bought = await trader.act("token_buy", "buy $25 of MEME");
  await trader.client.close();
  await button(card(page, markup), "Revoke").click();
  await button(page, "Yes, revoke").click();
  await expect(card(page, markup)).toHaveCount(0);
  const sent = await agent.act("token_transfer", "send 7 USDT to savings on bnb");
  const failed = await agent.act("token_transfer", "send 5000 USDG to savings");
  await agent.ask("token_transfer", "send 300 USDG to savings");
  // Half past midnight on 11 March in Auckland.
  await changeRow(
    manifest,
    "update actions set created_at = $2 where id = $1",
    sent.action_id.replace(/^\w+_/, ""),
    "2026-03-10T11:30Z",
  );

  await openSection(page, "History");

  await expect(rows(page)).toHaveText([
    /Send 300 USDG.*Waiting for you/,
    /Send 5,?000 USDG.*(Failed|Refused)/,
    /Send 7 USDT.*Mar 11.*12:30 AM.*−7 USDT.*Completed/,
    new RegExp(`Buy MEME.*${markup}.*−[\\d.]+ ETH\\+[\\d,.]+ MEME.*Completed`),
  ]);
  await expect(page.locator("main img")).toHaveCount(0);
  const purchase = rows(page).last();
  for (const row of [rows(page).nth(0), rows(page).nth(1), purchase]) await row.locator("summary").click();
  await expect(rows(page).nth(0).getByRole("link", { name: "Review" })).toBeVisible();
  await expect(rows(page).nth(1)).toContainText(failed.message);
  await expect(purchase.getByRole("list", { name: "Timeline" })).toContainText(
    /^The client asked for it.*Sent to the network.*Confirmed in a block/,
  );
  await expect(purchase).toContainText(bought.transactions[0].hash);
  await expect(fact(purchase, "Signed")).toHaveText("Unattended");
  const received = formatUnits(await robinhood.balance(customer.wallet, "MEME"), 18);
  expect((await fact(purchase, "Received").innerText()).replaceAll(",", "")).toContain(received);
  await page.getByText("Filters", { exact: true }).click();
  await expectPresentable(page, "history-full");

  await choose(page, "Status", "Completed");
  await expect(rows(page)).toHaveCount(2);
  const file = await exported(page);
  expect(file).toMatchObject([
    { action_id: sent.action_id, direction: "out", amount: "7", recipient: customer.address_book.savings },
    { action_id: bought.action_id, direction: "out", symbol: "ETH", asked_by: markup },
    { action_id: bought.action_id, direction: "in", amount: received, network_fee: "" },
  ]);
  expect(parseUnits(file[1].network_fee, 18)).toBe(await robinhood.feesPaid(bought.transactions));

  const day = (label, value) => page.getByLabel(label).fill(value);
  for (const [filter, expected] of [
    [() => choose(page, "Network", "BNB Chain (test)"), [/7 USDT/]],
    [() => choose(page, "Client", `${markup} (revoked)`), [/Buy MEME/]],
    [() => field(page, "Search").fill(customer.address_book.savings), [/300 USDG/, /7 USDT/]],
    [() => field(page, "Search").fill(bought.transactions[0].hash), [/Buy MEME/]],
    [() => field(page, "Search").fill(" usdg "), [/300 USDG/, /000 USDG/]],
    [() => day("First day", "2026-03-11").then(() => day("Last day", "2026-03-11")), [/7 USDT/]],
    [() => day("Last day", "2026-03-10"), []],
    [() => choose(page, "Wallet", signInWallet(customer)), []],
  ]) {
    await button(page, "Clear filters").click();
    await expect(rows(page)).toHaveCount(4);
    await filter();
    if (expected.length === 0) await expect(page.getByText("No action matches these filters")).toBeVisible();
    await expect(rows(page)).toHaveText(expected);
  }
});

test.describe("a long history", () => {
  test.use({ customerKind: "confirming" });

  test("comes in pages, and is exported whole", async ({ page, agent, customer, manifest }) => {
    const tooMuch = (amount) => agent.act("token_transfer", `send ${amount} ETH to savings`);
    await tooMuch(100);
    await Promise.all(Array.from({ length: 25 }, (_, count) => tooMuch(200 + count)));
    await openAccount(page, manifest, customer, "History");
    await expect(rows(page)).toHaveCount(25);

    await button(page, "Older").click();

    await expect(rows(page)).toHaveText([/Send 100 ETH/]);
    await expect(button(page, "Older")).toBeDisabled();
    await expectPresentable(page, "history-last-page");
    expect(await exported(page)).toHaveLength(26);
    await page.reload();
    await expect(rows(page)).toHaveText([/Send 100 ETH/]);
    await page.goBack();
    await expect(rows(page)).toHaveCount(25);
    await page.goForward();
    await field(page, "Search").fill("207 ETH");
    await expect(rows(page)).toHaveText([/Send 207 ETH/]);
  });
});

test.describe("with many actions waiting", () => {
  test.use({ customerKind: "confirming" });

  test("the badge counts them all, and History has those that do not fit", async ({
    page,
    agent,
    customer,
    manifest,
  }) => {
    const first = await agent.ask("token_transfer", "send 1 USDG to savings");
    await execute(
      manifest,
      `with made as (
         insert into runs (id, request_id, customer_id, connection_id, tool, fingerprint, input, status)
         select gen_random_uuid(), r.request_id, r.customer_id, connection_id, tool, '', input, status
         from runs r join actions a on a.run_id = r.id, generate_series(1, 51) where a.id = $1 returning id
       ) insert into actions (id, run_id, customer_id, chain, wallet, sender, custody, origin, asked_in_dry_run, state, title,
           intent, quote_id, locator, link_expires_at)
       select made.id, made.id, customer_id, chain, wallet, sender, custody, origin, false, state, title, intent, quote_id,
           made.id::text, link_expires_at
       from made, actions a where a.id = $1`,
      first.action_id.replace(/^\w+_/, ""),
    );
    await openAccount(page, manifest, customer, "Overview 52 to sign");
    await expect(card(page, "Waiting for your signature")).toContainText("These are the newest 50 of 52.");
    await photographOnRequest(page, "waiting-many");

    await page.getByRole("link", { name: "See all of them in History" }).click();

    await expect(page.getByText("Filters (1)")).toBeVisible();
    await expect(rows(page)).toHaveCount(25);
  });
});
