import { Agent } from "./support/agent.js";
import { PHONE, photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  effect,
  fact,
  heading,
  openLink,
  sign,
  signButton,
  steps,
} from "./support/pages.js";

const CATS = { collection_slug: "sandbox-cats" };

test("an item's price is set against a measure with its own name, which is not the floor", async ({
  page,
  agent,
  customer,
}) => {
  await openLink(
    page,
    await agent.ask("nft_sweep", { ...CATS, max_items: 3, max_price_per_item_eth: "0.02" }),
    customer,
  );

  await expect(effect(page, "You receive")).toContainText("at the floor");
  await expect(fact(page, "Highest price")).toHaveText(
    /% of the going price.*recent sales, whichever is lower/,
  );
  await photographOnRequest(page, "nft-sweep");
});

test("the button for a lone order says Sign once", async ({ page, agent, customer }) => {
  const offer = (price_eth) => agent.ask("nft_offer", { ...CATS, price_eth });
  await openLink(page, await offer("0.002"), customer);
  // Its wrap and its approval then serve a smaller offer.
  for (const step of [1, 2]) {
    await expect(signButton(page)).toHaveText(`Sign step ${step} of 3`);
    await sign(page);
  }
  await expect(signButton(page)).toHaveText("Sign step 3 of 3");
  await button(page, "Reject").click();
  await expect(signButton(page)).toHaveCount(0);

  await page.goto((await offer("0.001")).signing_url);

  await expect(signButton(page)).toHaveText(/^Sign the offer of 0\.001 WETH/);
});

test("an approval has the same digits in its step and on the card", async ({ page, agent, customer }) => {
  await openLink(page, await agent.ask("token_sell", "sell 12.345678 USDG for ETH"), customer);

  await expect(steps(page).first()).toContainText("12.3456 USDG");
  await expect(effect(page, "You approve")).toContainText("12.3456… USDG");
  await photographOnRequest(page, "approval-elided");
});

test("a link works with a sentence's punctuation after it, and its account controls fit a thumb", async ({
  page,
  agent,
  customer,
}) => {
  const { signing_url } = await agent.ask("token_transfer", "send 5 USDG to savings");
  await page.setViewportSize(PHONE);
  const height = async (control) => (await control.boundingBox()).height;

  await openLink(page, { signing_url: `${signing_url}).` }, customer);

  await expect(signButton(page)).toBeEnabled();
  expect(await height(page.getByRole("link", { name: "Your account" }))).toBeGreaterThanOrEqual(44);
  await page.goto(signing_url.slice(0, -1));
  expect(await height(button(page, "Switch account"))).toBeGreaterThanOrEqual(44);
});

test("a repeated request is explained without the id that its client is given", async ({
  page,
  agent,
  customer,
}) => {
  const first = await agent.ask("token_transfer", "send 5 USDG to savings");
  const second = await agent.ask("token_transfer", "send 5 USDG to savings");

  await openLink(page, second, customer);

  expect(JSON.stringify(second.warnings)).toContain(first.action_id);
  await expect(page.getByText("asked for before").getByRole("link")).toHaveAttribute(
    "href",
    "/account/history",
  );
  await photographOnRequest(page, "repeated-request");
});

test("a second listing and a withdrawn one are explained without tools, and nothing is promised of waiting", async ({
  page,
  browser,
  manifest,
  agent,
  customer,
  stranger,
  robinhood,
}) => {
  const contract_address = await robinhood.newCollection("Brief Bats", customer, 1);
  const list = (price_eth) => agent.ask("nft_list", { contract_address, token_ids: ["1"], price_eth });
  async function signOrder() {
    await signButton(page).click();
    await answerWallet(page, "Sign this data?", "Confirm");
    await expect(heading(page, "Order signed")).toBeVisible();
  }
  const first = await list("0.02");
  await openLink(page, first, customer);
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await signOrder();
  const buyer = await new Agent().connectWithKey(manifest.mcp_url, stranger.api_key);
  const purchase = await buyer.ask("nft_buy", { contract_address, token_id: "1", max_price_eth: "0.03" });
  await buyer.client.close();

  const second = await list("0.021");
  await page.goto(second.signing_url);
  expect(JSON.stringify(second.warnings)).toContain("nft_cancel_order");
  await expect(page.getByText("earlier listing").getByRole("link")).toHaveAttribute("href", "/account/nfts");
  await photographOnRequest(page, "second-listing");
  await signOrder();

  const [{ order_hash, protocol_address }] = (await agent.status(first)).orders;
  await page.goto((await agent.ask("nft_cancel_order", { order_hash, protocol_address })).signing_url);
  await sign(page);
  await expect(heading(page, "Completed")).toBeVisible();
  const theirs = await browser.newPage();
  // The click is what finds the listing gone.
  await theirs.route("**/quote", (route) => route.abort());
  await openLink(theirs, purchase, stranger);
  await signButton(theirs).click();

  await expect(theirs.getByRole("alert")).toHaveText(/can no longer be signed.*needs a new request/);
  await expect(theirs.getByRole("main")).not.toContainText(/keeps checking|Check them again/);
  await photographOnRequest(theirs, "listing-gone");
  await button(theirs, "Reject").click();
  await expect(heading(theirs, "Cancelled")).toBeVisible();
  await theirs.close();
});
