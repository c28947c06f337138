import { randomUUID } from "node:crypto";
import { changeRow } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, card, fact, heading, openLink, sign } from "./support/pages.js";
import { ViewHost } from "./support/view-host.js";

const CATS = { collection_slug: "sandbox-cats" };
const DROP = { collection_slug: "sandbox-drop" };
const HOUR = 3_600_000;
const HOSTILE = `<img src=x onerror="alert(1)"></script><b>${"W".repeat(60)}`;

const test = base.extend({
  host: async ({ page, agent }, use) => {
    const host = new ViewHost(page, agent);
    await use(host);
    await host.bridge?.close();
  },
});

const once = (input) => ({ ...input, client_request_id: randomUUID() });
const madeHostile = (result, keys) =>
  JSON.parse(JSON.stringify(result), (key, value) => (keys.includes(key) ? HOSTILE : value));
const entries = (view, name) => card(view, name).getByRole("listitem");

/** The accessibility check is slow, so most states get it only when they are photographed. */
async function photograph(host, name) {
  if (process.env.SCREENSHOTS) await host.expectPresentable(name);
}

test("NFT tools name their view as every host expects, and no view may call one that moves money", async ({
  agent,
}) => {
  const tools = agent.tools.filter(({ name }) => name.startsWith("nft_"));
  const uris = new Set();

  expect(tools).toHaveLength(23);
  for (const { name, annotations, _meta } of tools) {
    const [view, visibility] = annotations.readOnlyHint ? ["nft-market"] : ["action-card", ["model"]];
    expect(_meta["ui/resourceUri"], name).toContain(`ui://countersign/${view}-`);
    expect(_meta.ui, name).toEqual({ resourceUri: _meta["ui/resourceUri"], visibility });
    uris.add(_meta.ui.resourceUri);
  }
  for (const uri of uris) {
    const [content] = (await agent.client.readResource({ uri })).contents;
    expect(content.mimeType).toBe("text/html;profile=mcp-app");
    expect(content._meta.ui.csp).toEqual({ connectDomains: [], resourceDomains: [] });
    expect(Buffer.byteLength(content.text)).toBeLessThan(40_000);
  }
});

test("the market preview keeps outside text as text, and warns of what is unverified or old", async ({
  page,
  host,
  agent,
}) => {
  const { view } = host;
  const read = async (tool) => (await agent.call(tool, CATS)).result;
  const real = { ...(await read("nft_traits")), ...(await read("nft_collection_detail")) };
  const result = madeHostile(real, ["name", "slug", "trait_type", "value"]);
  const { collection, listings } = result;
  collection.verified = false;
  result.items = listings.map((item) => ({ ...item, collection, quantity: "1", value_eth: null }));
  result.orders = [{ ...listings[0], collection }];
  result.collections = [{ ...collection, ...result.stats }];
  Object.assign(result.freshness, { lagBlocks: 4_000, indexedAt: real.freshness.servedAt });
  await host.open("nft_traits");
  await host.showContent({ result });

  await expect(view.getByRole("heading", { level: 1 })).toHaveText(`${HOSTILE}Unverified`);
  await expect(entries(view, "Traits").first()).toContainText(HOSTILE);
  await expect(view.locator("img, b, script")).toHaveCount(0);
  await expect(view).toContainText(real.collection.contract_address);
  await expect(view).toContainText("The index was 4,000 blocks behind");
  await host.expectPresentable("view-hostile");

  await page.clock.setFixedTime(Date.parse(real.freshness.servedAt) + 2 * HOUR);
  await expect(view).toContainText("This is 2 h old");
});

test("the market preview shows each price in its currency, and the stablecoin's worth in ETH", async ({
  host,
  agent,
}) => {
  const { result } = await agent.call("nft_collection_detail", CATS);
  const [price, price_eth] = [{ amount: "24", currency: "USDG" }, "0.008"];
  Object.assign(result.listings[0], { price, price_eth });
  Object.assign(result.stats, { floor: price, floor_eth: price_eth });
  await host.open("nft_collection_detail");
  await host.showContent({ result });

  await expect(fact(host.view, "Floor")).toHaveText(/^24\sUSDG≈\s0\.008\sETH$/);
  await expect(fact(host.view, "Best offer")).toHaveText(/^[\d.]+\sWETH$/);
  await expect(entries(host.view, "Listings")).toContainText([/24\sUSDG≈\s0\.008\sETH$/, /\d\sETH$/]);
  await photograph(host, "view-currencies");
});

test("a view follows its host's theme and protocol, and hears nobody else", async ({ page, host }) => {
  const { view } = host;
  const body = page.frameLocator("iframe").first().locator("body");
  await host.open("nft_search");

  await host.bridge.sendToolCancelled({});
  await expect(heading(view, "The request was cancelled")).toBeVisible();
  await host.show("nft_collection_detail", CATS);
  await expect(fact(view, "Floor")).toContainText("ETH");
  await host.fitted();

  await host.bridge.sendHostContextChange({ theme: "dark" });
  await expect(body).toHaveCSS("background-color", "rgb(21, 27, 24)");
  await host.bridge.sendHostContextChange({ styles: { variables: { "--color-text-primary": "#fafafa" } } });
  await expect(body).toHaveCSS("color", "rgb(250, 250, 250)");

  await host.frame.evaluate(async () => {
    const heard = new Promise((resolve) => addEventListener("message", resolve, { once: true }));
    postMessage({ jsonrpc: "2.0", method: "ui/notifications/tool-cancelled" }, "*");
    await heard;
  });
  expect(await host.bridge.request({ method: "ping" })).toEqual({});
  await expect(fact(view, "Floor")).toBeVisible();
  expect(await host.bridge.teardownResource({})).toEqual({});
});

test("the action card has the host open the signing link, and follows the action to its end", async ({
  context,
  host,
  customer,
}) => {
  const { view } = host;
  await host.open("nft_mint");
  const { _meta } = await host.show("nft_mint", once({ ...DROP, quantity: 1 }));

  expect(_meta["ui/resourceUri"]).toContain("action-card");
  await expect(heading(view, "Needs your signature")).toBeVisible();
  await expect(entries(view, "What to expect")).toContainText(["0.001 ETH", /Any .* of Sandbox Drop/]);
  await expect(view.getByRole("timer")).toHaveText(/expires in \d+:\d\d/);
  await host.expectPresentable("view-awaiting");

  await button(view, "Review and sign").click();
  await expect.poll(() => host.links).toEqual([expect.stringContaining("/sign/")]);
  const tab = await context.newPage();
  await openLink(tab, { signing_url: host.links[0] }, customer);
  await sign(tab);

  await expect(heading(view, "Completed")).toBeVisible();
  await expect(entries(view, "What happened")).toContainText(["0.001 ETH", /Sandbox Drop #\d+/]);
  await expect(view.getByRole("button")).toHaveCount(0);
  expect(new Set(host.calls.map(({ name }) => name))).toEqual(new Set(["get_action_status"]));
  await photograph(host, "view-completed");
});

test("the action card stays useful when its host refuses", async ({ host, agent }) => {
  const { view } = host;
  const offer = await agent.outcome(await agent.call("nft_offer", once({ ...CATS, price_eth: "0.002" })));
  host.refuses = true;
  await host.open("nft_offer");
  await host.showContent({ ...offer, tool: "renamed" });

  await expect(view).toContainText("This card has stopped updating");
  await expect(card(view, "Only if somebody takes the order")).toContainText("Any 1 of Sandbox Cats");
  await expect(view.getByText("stays in your wallet as WETH")).toBeVisible();
  await button(view, "Review and sign").click();
  await expect(view.getByRole("alert")).toContainText(offer.signing_url);
  expect(host.calls).toHaveLength(1);
  await photograph(host, "view-refusing-host");

  host.refuses = false;
  await agent.call("action_cancel", once({ action_id: offer.action_id }));
  await button(view, "Check again").click();
  await expect(heading(view, "Cancelled")).toBeVisible();
});

test("the action card keeps outside text as text, and asks nothing of a host without tools", async ({
  host,
  agent,
}) => {
  const mint = await agent.outcome(await agent.call("nft_mint", once({ ...DROP, quantity: 1 })));
  await host.open("nft_mint", { openLinks: {} });
  await host.showContent(madeHostile(mint, ["symbol", "summary", "message"]));
  await expect(host.view).toContainText("This card does not update here");
  await expect(entries(host.view, "What to expect").first()).toContainText(HOSTILE);
  await expect(host.view.locator("img, b, script")).toHaveCount(0);

  await host.bridge.sendToolResult({ isError: true, content: [{ type: "text", text: "Timed out" }] });
  await expect(host.view).toContainText("It may still go ahead");

  await host.show("nft_snipe_manage", once({ operation: "create" }));
  await expect(host.view).toContainText("A snipe needs a wallet with a grant");
  expect(host.calls).toEqual([]);
});

test.describe("with an embedded wallet", () => {
  test.use({ customerKind: "unattended" });

  test("the market preview draws every read, with its age", async ({ host, agent }) => {
    const { view } = host;
    const reads = [
      ["nft_collection_detail", CATS, "Listings", /ETH/],
      ["nft_search", { query: "sandbox" }, "Collections", /Sandbox Cats/],
      ["nft_market_snapshot", DROP, "Mint", /0\.001\sETH each/],
      ["nft_orderbook", CATS, "Offers", /ETH/],
      ["nft_traits", CATS, "Rarest", /Rank 1/],
      ["nft_holders", CATS, "Holders", /0x\w{40}/],
      ["nft_price_history", CATS, "Sale prices", /sales? in 1h candles/],
      ["nft_drops", {}, "Collections", /Minting/],
      ["nft_activity", CATS, "Activity", /#\d+/],
      ["nft_trending", { window: "24h" }, "Collections", /Sandbox Cats/],
      ["nft_portfolio", {}, "Items", /Sandbox Drop/],
      ["nft_discovery", { mode: "new" }, "Collections", /Sandbox Drop/],
      ["nft_snipe_status", {}, "Snipes", /No snipes/],
      ["nft_trover", {}, "House token", /MEME/],
    ];
    await agent.outcome(await agent.call("nft_mint", once({ ...DROP, quantity: 2 })));
    await host.open("nft_search");

    for (const [tool, input, section, text] of reads) {
      await test.step(tool, async () => {
        const { _meta, structuredContent } = await host.show(tool, input);
        expect(_meta["ui/resourceUri"]).toContain("nft-market");
        await expect(card(view, section)).toContainText(text);
        const shown = await view.textContent();
        expect(shown).toMatch(/(Indexed|Checked) \d+\s\w+ ago/);
        expect(shown).toContain(structuredContent.result.book?.note ?? "");
        expect(shown).not.toMatch(/undefined|null|NaN|\[object/);
        await photograph(host, `view-${tool}`);
      });
    }

    await host.show("nft_orderbook", { collection_slug: "no-such-collection" });
    await expect(heading(view, "Not found")).toBeVisible();
    await photograph(host, "view-refusal");
  });

  test("the action card follows a snipe's run, and offers its page", async ({ host, agent, manifest }) => {
    const { view } = host;
    // Too low for any listing, so it takes nothing that another test needs.
    const terms = { ...CATS, trigger: "on_listing", max_rank: 3, budget_eth: "0.0001" };
    await host.open("nft_snipe_manage");
    await host.show("nft_snipe_manage", once({ operation: "create", ...terms }));

    await expect(heading(view, "Snipe armed")).toBeVisible();
    await expect(fact(view, "Budget")).toHaveText("0.0001 ETH");
    await button(view, "Manage this snipe").click();
    const { snipe_id } = (await agent.call("nft_snipe_status")).result.snipes[0];
    await expect
      .poll(() => host.links)
      .toEqual([new URL(`/account/orders/${snipe_id}`, manifest.web_url).href]);
    await photograph(host, "view-snipe");
    await agent.call("nft_snipe_manage", once({ operation: "cancel", ...CATS }));
  });

  test("a paused snipe says so", async ({ host, agent, manifest }) => {
    const terms = { ...CATS, trigger: "on_listing", max_rank: 3, budget_eth: "0.0001" };
    const { snipe_id } = (await agent.run("nft_snipe_manage", { operation: "create", ...terms })).result;
    const statement = "update mandates set paused_by = 'owner' where id = $1";
    await changeRow(manifest, statement, snipe_id.split("_").at(-1));
    await host.open("nft_snipe_status");
    await host.show("nft_snipe_status", {});

    await expect(host.view.getByText("Paused", { exact: true })).toBeVisible();
    await expect(host.view.getByText("The owner has paused it.", { exact: true })).toBeVisible();
    await photograph(host, "view-snipe-paused");
  });
});
