import { readAccount } from "./support/account.js";
import { Agent } from "./support/agent.js";
import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  countersign,
  effect,
  fact,
  field,
  heading,
  openAccount,
  openLink,
  openSection,
  sign,
  signButton,
  signInWallet,
  signMessage,
  steps,
} from "./support/pages.js";

const HOSTILE = "<img src=x onerror=alert(1)>";

const orders = (scope) => scope.getByRole("list", { name: "Orders" }).getByRole("listitem");

/** Gives the collection, once the index has seen that the customer holds its items. */
async function newCollection({ robinhood, agent, customer }, name, count) {
  const address = await robinhood.newCollection(name, customer, count);
  // Until its name has been read, it has a slug that will not last.
  const held = async () =>
    (await agent.call("nft_portfolio")).result.items.filter(({ collection }) => collection.name === name);
  await expect.poll(held, { intervals: [100] }).toHaveLength(count);
  return { address, slug: (await held())[0].collection.slug };
}

async function signOrder(page, answer = "Confirm") {
  await signButton(page).click();
  await answerWallet(page, "Sign this data?", answer);
}

test("an item with a hostile name is listed by link, after one refusal, and another customer buys it", async ({
  page,
  context,
  manifest,
  agent,
  customer,
  stranger,
  robinhood,
}) => {
  const { address: contract_address } = await newCollection({ robinhood, agent, customer }, HOSTILE, 1);
  const listing = await agent.ask("nft_list", { contract_address, token_ids: ["1"], price_eth: "0.02" });
  await openLink(page, listing, customer);

  await expect(page.getByText("Signing this order moves nothing now")).toBeVisible();
  await expect(effect(page, "You sell")).toContainText(`${HOSTILE} #1`);
  await expect(effect(page, "You sell")).toContainText(contract_address);
  await expect(effect(page, "You receive")).toContainText("0.02 ETH");
  await expect(effect(page, "You approve")).toContainText(`${HOSTILE} #1`);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  await expectPresentable(page, "nft-listing");
  await sign(page);
  await expect(button(page, "Sign step 2 of 2")).toBeEnabled();
  await expect(fact(page, "Network fee")).toContainText("None");
  const before = await robinhood.holdings(customer.wallet);

  await signOrder(page, "Cancel");
  await expect(page.getByRole("alert")).toContainText("You declined in your wallet");
  await signOrder(page);
  await expect(heading(page, "Order signed")).toBeVisible();
  await expect(orders(page)).toHaveText([/Listing of #1 at 0\.02 ETH.*Open/]);
  await expect(steps(page).last()).toContainText("Signed, with no transaction");
  expect(await robinhood.holdings(customer.wallet)).toEqual(before);

  const buyer = await new Agent().connectWithKey(manifest.mcp_url, stranger.api_key);
  const purchase = await buyer.ask("nft_buy", { contract_address, token_id: "1", max_price_eth: "0.02" });
  await context.clearCookies();
  await page.evaluate(() => localStorage.clear());
  await openLink(page, purchase, stranger);
  await expect(effect(page, "You receive")).toContainText(`${HOSTILE} #1`);
  await sign(page);
  await expect(effect(page, "You received")).toContainText(`${HOSTILE} #1`);
  expect(await robinhood.ownerOf(contract_address, 1)).toBe(stranger.wallet);

  const { transactions } = await buyer.status(purchase);
  await buyer.client.close();
  await context.clearCookies();
  await page.evaluate(() => localStorage.clear());
  await openAccount(page, manifest, customer);
  const fills = async () => (await readAccount(page, "/history")).entries[0].fills;
  await expect.poll(fills, { intervals: [200] }).toHaveLength(1);
  await openSection(page, "History");
  const row = page.getByRole("list", { name: "Actions" }).locator("> li");
  await expect(row).toContainText(`−${HOSTILE} #1 (unverified)+0.02 ETH`);
  await row.locator("summary").click();
  await expect(row).toContainText(transactions[0].hash);
  await expectPresentable(page, "history-filled");
});

test("a bulk listing's signature is cut off and arrives after a reload, and the dashboard cancels one order", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const { address: contract_address } = await newCollection({ robinhood, agent, customer }, "Bulk Birds", 3);
  const input = { contract_address, token_ids: ["1", "2", "3"], price_eth: "0.01" };
  const action = await agent.ask("nft_list", input);
  await openLink(page, action, customer);
  await expect(effect(page, "You sell")).toContainText(/3 items of Bulk Birds.*#1, #2, #3/);
  await expect(effect(page, "You approve")).toContainText("Every item of Bulk Birds");
  await sign(page);
  await expect(button(page, "Sign step 2 of 2")).toBeEnabled();

  await page.route("**/signature", (route) => route.abort());
  await signOrder(page);
  await expect(heading(page, "Delivering your signature")).toBeVisible();
  expect((await agent.status(action)).status).toBe("signing");
  // Away from the page first, so that only a fresh load can deliver it.
  await page.goto("about:blank");
  await page.unroute("**/signature");
  await page.goto(action.signing_url);
  await expect(heading(page, "Orders signed")).toBeVisible();
  await expect(orders(page)).toHaveText([/Open/, /Open/, /Open/]);
  await expectPresentable(page, "nft-orders-signed");

  await page.goto(new URL("/account/nfts", action.signing_url).href);
  const open = card(page, "Open orders");
  await expect(open.getByRole("heading", { level: 3 })).toHaveCount(3);
  await expect(card(page, "Items").getByRole("listitem")).toHaveCount(3);
  await expect(button(page, "Withdraw")).toHaveCount(0);
  await button(open.locator("section", { hasText: "Bulk Birds #2" }), "Cancel order").dblclick();
  await sign(page);
  await expect(orders(page)).toHaveText([/#2.*Cancelled/]);

  await page.getByRole("link", { name: "Back to your account" }).click();
  await openSection(page, "History");
  await page.getByText("Orders: ").click();
  await expect(orders(page).filter({ hasText: "Open" })).toHaveCount(2);
  await expect(page.getByRole("list", { name: "Timeline" }).getByRole("listitem").last()).toContainText(
    "The order was signed",
  );
});

test.describe("with an embedded wallet", () => {
  test.use({ customerKind: "unattended" });

  test("a listing is approved, a snipe is countersigned and cancelled, and an item is withdrawn", async ({
    page,
    manifest,
    agent,
    customer,
    robinhood,
  }) => {
    const { address, slug } = await newCollection({ robinhood, agent, customer }, HOSTILE, 2);
    const listing = await agent.ask("nft_list", {
      contract_address: address,
      token_ids: ["1"],
      price_eth: "0.5",
    });
    await agent.run("nft_snipe_manage", {
      operation: "create",
      collection_slug: slug,
      trigger: "on_listing",
      max_rank: 10,
      trait_criteria: { Fur: ["Gold", "White"] },
      max_price_per_item_eth: "0.02",
      budget_eth: "0.05",
      max_items: 3,
    });
    await openLink(page, listing, customer);
    await countersign(page);
    await expect(heading(page, "Order signed")).toBeVisible();

    await page.goto(new URL("/account/nfts", manifest.web_url).href);
    const snipe = card(page, "Snipes").getByRole("region", { name: HOSTILE });
    await expect(snipe.getByRole("status")).toHaveText("Armed");
    await expect(fact(snipe, "Trait")).toHaveText(/^Fur: Gold or White$/i);
    await expect(fact(snipe, "Bought")).toHaveText("0 of 3");
    await expect(fact(snipe, "Budget used")).toHaveText("0 of 0.05 ETH");
    await expect(card(page, "Open orders")).toContainText(`Listing of ${HOSTILE} #1`);
    await expect(page.locator("main img")).toHaveCount(0);
    await expectPresentable(page, "account-nfts");

    await snipe.getByRole("link", { name: "Details" }).click();
    await page.getByText("Let it run past your limits").click();
    await expectPresentable(page, "order-snipe");
    await button(page, "Countersign").click();
    await signMessage(page);
    await expect(fact(page, "Countersigned")).toContainText("Yes");
    await page.getByRole("link", { name: "All your snipes" }).click();
    await openSection(page, "Overview");
    await page.getByRole("switch").click();
    await expect(page.getByRole("switch")).toBeChecked();
    await openSection(page, "NFTs");
    await expect(snipe.getByRole("status")).toHaveText("On hold");
    await expect(snipe).toContainText("Your AI clients are paused, and their orders with them.");
    await button(snipe, "Cancel").click();
    await button(snipe, "Yes, cancel it").click();
    await expect(snipe.getByRole("status")).toHaveText("Cancelled");

    await button(card(page, "Items").getByRole("listitem").filter({ hasText: "#2" }), "Withdraw").click();
    await expect(effect(page, "You send")).toContainText(signInWallet(customer));
    await countersign(page);
    await expect(heading(page, "Completed")).toBeVisible();
    expect(await robinhood.ownerOf(address, 2)).toBe(signInWallet(customer));
  });

  test("an edition on BNB Chain is listed, and withdrawn in part and then by its contract", async ({
    page,
    manifest,
    customer,
    robinhood,
    bnb,
  }) => {
    const address = await bnb.newEdition(robinhood, customer, 7, 2500);
    const [items, owner] = [card(page, "Items"), signInWallet(customer)];
    await openAccount(page, manifest, customer);
    const held = async () => (await readAccount(page, "/nfts")).flatMap((place) => place.items);
    await expect.poll(held, { intervals: [500] }).toHaveLength(1);
    await openSection(page, "NFTs");
    await expect(items).toContainText(/BNB Chain.*#7 2,500 held/);

    await button(items, "Withdraw").click();
    await field(items.getByRole("listitem"), "How many").fill("3000");
    await page.keyboard.press("Enter");
    await expect(items.getByRole("alert")).toContainText("Give a whole number up to that");
    await expectPresentable(page, "nft-withdraw-edition");
    await field(items.getByRole("listitem"), "How many").fill("1,000");
    await page.keyboard.press("Enter");
    await expect(effect(page, "You send")).toContainText("1,000");
    await countersign(page);
    await expect(heading(page, "Completed")).toBeVisible();
    expect(await bnb.unitsOf(address, owner, 7)).toBe(1000n);

    await page.goto(new URL("/account/nfts", manifest.web_url).href);
    await page.getByText("Withdraw an item that is not listed").click();
    await field(page, "Contract address").fill(address);
    await field(page, "Token id").fill("#7");
    await field(page, "How many").fill("all");
    await button(page, "Review withdrawal").click();
    await expect(field(page, "Contract address")).toHaveAccessibleDescription(
      /no NFT collection at this address/,
    );
    await expectPresentable(page, "nft-withdraw-unlisted");
    await page.getByRole("combobox", { name: "Network" }).selectOption("bnb");
    await button(page, "Review withdrawal").click();
    await countersign(page);
    await expect(heading(page, "Completed")).toBeVisible();
    expect(await bnb.unitsOf(address, owner, 7)).toBe(2500n);
  });
});
