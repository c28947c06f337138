import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import { photographOnRequest } from "./support/appearance.js";
import { command } from "./support/console.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, card, heading, signIn } from "./support/pages.js";
import { newAddress, Trail } from "./support/trail.js";
import { ViewHost } from "./support/view-host.js";

const MARKUP = "</script><b>Drainer</b>";
// Five hops, a split, a merge, a cycle, a skipped column, a return, and two transfers between one pair.
const THEFT =
  "zero>victim:1000 victim>thief:1000 thief>a:500 thief>a:100 thief>b:400 a>c:600 b>c:300 c>a:100 a>d:100 c>d:750 d>e:825 e>exchange:800 e>exchange:25 b>victim:40 b>mule:10";

const test = base.extend({
  host: async ({ page, agent }, use) => {
    const host = new ViewHost(page, agent);
    await use(host);
    await host.bridge?.close();
  },
  theft: async ({ manifest }, use) => {
    const trail = new Trail(manifest.chains.robinhood);
    const admin = (...args) => command({ folder: tmpdir() }, manifest, ["admin", ...args]);
    await trail.play(THEFT);
    await admin("label", trail.at.exchange, "Sandbox Exchange");
    await admin("block", trail.at.thief, "--reason", MARKUP);
    await use(trail);
  },
});

const stops = (scope) => scope.getByRole("group", { name: "Addresses" }).getByRole("button");
const stop = (scope, address) =>
  stops(scope).filter({ hasText: `${address.slice(0, 6)}…${address.slice(-4)}` });
const entries = (scope, name) => card(scope, name).getByRole("listitem");
const leftOf = async (locator) => (await locator.boundingBox()).x;

test("the view follows a trace to its end, fetches every page, and draws the theft", async ({
  host,
  theft,
}) => {
  const { view } = host;
  const { at, firstBlock } = theft;
  await host.open("aml_trace_victim_funds");
  await host.show("aml_trace_victim_funds", {
    address: at.victim,
    from_block: firstBlock,
    max_hops: 6,
  });

  await button(view, "Show all 14").click();
  await expect(entries(view, "All transfers")).toHaveCount(14);
  await expect(stops(view)).toHaveCount(9);
  await expect(view.locator(".arrow")).toHaveCount(12);
  await expect(view.locator(".arrow.back")).toHaveCount(2);
  await expect(view.locator(".carried").filter({ hasText: /825.*transfers/ })).toHaveText(
    "825USDG2 transfers",
  );
  await expect(entries(view, "Where the funds end").first()).toContainText(/Sandbox Exchange.*825 USDG/);
  const lefts = await Promise.all(
    ["victim", "thief", "a", "c", "d", "e"].map((name) => leftOf(stop(view, at[name]))),
  );
  expect(lefts).toEqual([...new Set(lefts)].sort((one, other) => one - other));

  await stop(view, at.victim).press("ArrowRight");
  await expect(stop(view, at.thief)).toBeFocused();
  await stop(view, at.thief).press("Enter");
  await expect(stop(view, at.thief)).toContainText("Blocked");
  await expect(card(view, "Selected address")).toContainText(at.thief);
  await expect(card(view, "Selected address")).toContainText(MARKUP);
  await expect(entries(view, "Selected address")).toHaveCount(4);
  await expect(view.locator("b")).toHaveCount(0);
  await host.expectPresentable("view-trace");
});

test("a host that calls no tools shows a cut trace's first page, and a failure is told", async ({ host }) => {
  const { view } = host;
  const result = fanOut(50);
  await host.open("aml_trace_suspect_funds", { openLinks: {} });
  await host.showContent({ run_id: result.run_id, terminal: true, summary: result.summary, result });

  await expect(view).toContainText("This trace was cut short.");
  await expect(view).toContainText("This shows only 50 of 600 transfers");
  await expect(stops(view).filter({ hasText: "Cut here" })).toHaveCount(1);
  await expect(entries(view, "All transfers").filter({ hasText: "Unverified" })).toHaveCount(1);
  await expect(view).toContainText("$1,003,000.00 has not moved on from 49 addresses.");
  await button(view, "Open the full report").click();
  await expect.poll(() => host.links).toEqual([result.report_url]);
  if (process.env.SCREENSHOTS) await host.expectPresentable("view-trace-wide-fan");

  await host.showContent({
    run_id: result.run_id,
    status: "failed",
    terminal: true,
    message: "No time is left.",
  });
  await expect(view).toHaveText("That did not workNo time is left.");
  expect(host.calls).toEqual([]);
});

test("the owner opens a trace, and keeps it as files that need no server", async ({
  page,
  agent,
  customer,
  theft,
}, testInfo) => {
  const { at, firstBlock } = theft;
  const { result } = await agent.completion(
    await agent.call("aml_address_risk", { address: at.c, from_block: firstBlock }),
  );
  await page.goto(result.report_url);
  await signIn(page, customer);

  await expect(entries(page, "Indirect exposure")).toContainText([at.thief]);
  expect(await leftOf(stop(page, at.thief))).toBeLessThan(await leftOf(stop(page, at.c)));
  expect(await leftOf(stop(page, at.d))).toBeGreaterThan(await leftOf(stop(page, at.c)));
  await photographOnRequest(page, "trace-address-risk");
  await expect(entries(page, "All transfers").first()).toContainText(/\d{4}.* \d\d:\d\d:\d\d UTC · block/);

  const save = async (name) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name }).click(),
    ]);
    const path = testInfo.outputPath(download.suggestedFilename());
    await download.saveAs(path);
    return path;
  };
  expect(JSON.parse(await readFile(await save("Download as JSON"))).edges).toHaveLength(result.total_edges);
  const saved = await save("Download as a page");

  await page.getByRole("link", { name: "Your history" }).click();
  await expect(card(page, "Recent traces").getByRole("link")).toHaveAttribute(
    "href",
    `/traces/${result.run_id}`,
  );
  await photographOnRequest(page, "history-traces");

  await page.context().setOffline(true);
  await page.goto(pathToFileURL(saved).href);
  await expect(heading(page, "Address risk")).toBeVisible();
  await stop(page, at.thief).click();
  await expect(card(page, "Selected address")).toContainText(MARKUP);
  await photographOnRequest(page, "trace-saved");

  expect(result.total_edges).toBeGreaterThan(6);
  await expect(entries(page, "All transfers")).toHaveCount(6);
  await page.emulateMedia({ media: "print" });
  await expect(entries(page, "All transfers")).toHaveCount(result.total_edges);
  await expect(page.getByRole("button", { name: "Show all" })).toHaveCount(0);
});

test("an NFT is named by its collection, and the graph's boxes grow with the text", async ({
  page,
  agent,
  customer,
  robinhood,
  manifest,
}) => {
  const from_block = await new Trail(manifest.chains.robinhood).head();
  const collection = await robinhood.newCollection("Owls", customer, 1);
  const asked = await agent.call("aml_trace_deposit_sources", { address: customer.wallet, from_block });
  await page.goto((await agent.completion(asked)).result.report_url);
  await signIn(page, customer);
  const owl = entries(page, "All transfers").filter({ hasText: collection });
  await expect(owl).toContainText("Owls #1Unverified");

  const boxes = page.locator(".stop, .carried");
  const usualWidth = await stops(page)
    .first()
    .evaluate((box) => box.offsetWidth);
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  await expect
    .poll(() =>
      stops(page)
        .first()
        .evaluate((box) => box.offsetWidth),
    )
    .toBe(2 * usualWidth);
  expect(await boxes.evaluateAll(clipped)).toEqual([]);
  await photographOnRequest(page, "trace-large-text");
});

test("a trace that the first release saved is drawn, though it has no times", async ({ host }) => {
  const result = JSON.parse(
    await readFile(new URL("../fixtures/18ab343/home/report.graph.json", import.meta.url)),
  );
  await host.open("aml_trace_deposit_sources", {});
  await host.showContent({ run_id: result.run_id, terminal: true, summary: result.summary, result });
  await expect(entries(host.view, "All transfers").first()).toContainText(
    "1 USDG$1.00The whole transfer · hop 1 backblock 617",
  );
});

/** Runs in the page, and gives the texts that do not fit their box. */
function clipped(boxes) {
  const overflows = (one) => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1;
  return boxes.filter((box) => [box, ...box.children].some(overflows)).map((box) => box.textContent);
}

/** The first page of a trace in which one address paid many. */
function fanOut(count) {
  const [address, ...others] = Array.from({ length: count + 1 }, newAddress);
  const funds = (position) => ({
    way: "forward",
    symbol: position === 3 ? MARKUP : "USDG",
    token: position === 3 ? others[0] : address,
    verified: position !== 3,
    amount: `${(count - position) ** 4}.25`,
    usd_value: position === 3 ? null : `${(count - position) ** 4}.25`,
  });
  return {
    kind: "suspect_funds",
    run_id: "run_1",
    summary:
      "Followed 600 transfers. $1003000.00 has not moved on from 49 addresses. The trace was cut short; see not_covered.",
    chain_name: "Robinhood Chain",
    address,
    cut: true,
    not_covered: [{ code: "too_many_transfers", message: "It was cut at 1 address." }],
    nodes: [],
    edges: others.map((to, position) => ({
      ...funds(position),
      from: address,
      to,
      hop: 1,
      transferred: "7000000",
      block: 100 + position,
      transaction: `0x${"ab".repeat(32)}`,
    })),
    facts: others.map((at, position) => ({
      ...funds(position),
      kind: position === 25 ? "cut" : "held",
      address: at,
      hops: 1,
    })),
    total_edges: 600,
    total_facts: count,
    next_cursor: String(count),
    latest_block: 200,
    as_of: new Date().toISOString(),
    report_url: "https://countersign.test/traces/run_1",
  };
}
