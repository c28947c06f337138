import { parseEther } from "viem";
import { photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  button,
  card,
  countersign,
  effect,
  fact,
  heading,
  openLink,
  sign,
  signButton,
  steps,
} from "./support/pages.js";
import { ViewHost } from "./support/view-host.js";

const FROM_BNB = { collection_slug: "sandbox-cats", source_chain: "bnb" };

async function askForCat({ agent, manifest }, payment_token) {
  const { listings } = (await agent.call("nft_orderbook", { collection_slug: "sandbox-cats" })).result;
  const { token_id, price_eth } = listings.at(-1);
  const contract_address = manifest.chains.robinhood.collections["sandbox-cats"];
  const input = { ...FROM_BNB, contract_address, token_id, payment_token, max_price_eth: price_eth };
  return { action: await agent.ask("nft_buy", input), item: [contract_address, token_id] };
}

test("a bridge names both chains, is followed to its delivery, and stays in the history", async ({
  page,
  agent,
  customer,
  bnb,
}) => {
  const before = await bnb.balance(customer.wallet, "ETH");
  const action = await agent.ask("token_bridge", "bridge 0.05 ETH from robinhood to bnb");
  await openLink(page, action, customer);
  await expect(effect(page, "You pay on Robinhood")).toContainText("0.05 ETH");
  await expect(effect(page, "You receive on BNB Chain")).toContainText("Minimum received");
  await expect(fact(page, "Network")).toHaveText(/^Robinhood.* to BNB Chain/);
  await expect(fact(page, "Bridge fee (included)")).toHaveText(/^0\.0\d+ ETH[\d.]+%$/);
  await photographOnRequest(page, "bridge-ready");

  await sign(page);

  await expect(heading(page, "Completed")).toBeVisible();
  const { bridge, effects } = await agent.status(action);
  await expect(steps(page).last()).toContainText(new RegExp(`Arrived on BNB Chain.*${bridge.hash}`));
  expect(await bnb.balance(customer.wallet, "ETH")).toBe(before + BigInt(effects.at(-1).raw_amount));
  await photographOnRequest(page, "bridge-completed");

  await page.goto(new URL("/account/history", action.signing_url).href);
  await page.getByText(/^Bridge 0\.05 ETH/).click();
  await expect(fact(page, "Received")).toContainText("ETH on BNB Chain");
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText(
    /Deposited with the bridge.*Arrived on the other network/,
  );
  await photographOnRequest(page, "bridge-history");
});

test("an item that is paid for from another chain is signed for on each, at one link", async ({
  page,
  agent,
  manifest,
  customer,
  robinhood,
  bnb,
}) => {
  await bnb.mint(bnb.tokens.ETH, customer, parseEther("1"));
  const { action, item } = await askForCat({ agent, manifest }, "ETH");
  await openLink(page, action, customer);
  await expect(page.getByRole("status")).toContainText("again here for the purchase");
  await photographOnRequest(page, "cross-chain-ready");
  await sign(page);
  await expect(heading(page, "Ready for the next step")).toBeVisible();
  await sign(page);

  await expect(heading(page, "Ready for the purchase")).toBeVisible();
  await expect(effect(page, "You receive")).toContainText("Sandbox Cats");
  await expect(page.getByText("The price moved against you")).toHaveCount(0);
  await photographOnRequest(page, "cross-chain-purchase");
  await sign(page);

  await expect(heading(page, "Completed")).toBeVisible();
  await expect(steps(page)).toHaveText([/Confirmed/, /Confirmed/, /Arrived on Robinhood/, /Confirmed/]);
  expect(await robinhood.ownerOf(...item)).toBe(customer.wallet);
  await photographOnRequest(page, "cross-chain-completed");
});

test("a purchase that needs a bridge and a swap shows the item and every step from the start", async ({
  page,
  agent,
  manifest,
  customer,
  robinhood,
}) => {
  const { action, item } = await askForCat({ agent, manifest }, "USDT");
  await openLink(page, action, customer);
  await expect(effect(page, "You receive").last()).toContainText(`Sandbox Cats #${item[1]}`);
  await expect(fact(page, "Listed at")).toHaveText(/^0\.\d+ ETH$/);
  await expect(steps(page)).toHaveText([/Approve/, /Bridge/, /Approve/, /Swap/, /Buy/]);
  await photographOnRequest(page, "cross-chain-whole-job");

  for (const step of [1, 2, 3, 4, 5]) {
    await expect(signButton(page)).toHaveText(`Sign step ${step} of 5`);
    await sign(page);
  }

  await expect(heading(page, "Completed")).toBeVisible();
  expect(await robinhood.ownerOf(...item)).toBe(customer.wallet);
});

test("a purchase that is rejected after its bridge names the network where the funds stay", async ({
  page,
  agent,
  manifest,
  customer,
}) => {
  await openLink(page, (await askForCat({ agent, manifest }, "USDT")).action, customer);
  await sign(page);
  await expect(signButton(page)).toHaveText(/^Sign step 2/);
  await sign(page);
  await expect(heading(page, "Ready for the purchase")).toBeVisible();

  await button(page, "Reject").click();

  await expect(page.getByText("The funds have crossed")).toContainText("on Robinhood Chain");
  await photographOnRequest(page, "cross-chain-rejected");
});

test.describe("with an embedded wallet", () => {
  test.use({ customerKind: "unattended" });

  test("the purchase after a bridge is countersigned apart, and the action card tells of both", async ({
    page,
    agent,
    manifest,
    customer,
    robinhood,
  }) => {
    await agent.run("profile_manage", { confirm_every_action: true });
    const { action, item } = await askForCat({ agent, manifest }, "USDT");
    await openLink(page, action, customer);
    await countersign(page);

    await expect(heading(page, "Ready for the purchase")).toBeVisible();
    await expect(page.getByRole("alert")).toHaveCount(0);
    await photographOnRequest(page, "cross-chain-embedded");
    await countersign(page);

    await expect(heading(page, "Completed")).toBeVisible();
    expect(await robinhood.ownerOf(...item)).toBe(customer.wallet);

    const host = new ViewHost(page, agent);
    await host.open("nft_buy");
    await host.showContent(await agent.status(action));
    await expect(card(host.view, "What happened")).toContainText("Out of your wallet on BNB Chain");
    await expect(card(host.view, "Steps")).toContainText("Arrived on Robinhood");
    if (process.env.SCREENSHOTS) await host.expectPresentable("view-cross-chain");
    await host.bridge.close();
  });
});
