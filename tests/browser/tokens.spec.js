import { maxUint256, parseEther } from "viem";
import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  button,
  card,
  effect,
  fact,
  field,
  heading,
  openAccount,
  openLink,
  sign,
  signMessage,
  toggle,
} from "./support/pages.js";

test("an unlimited approval is called that, beside the decoded call", async ({
  page,
  agent,
  customer,
  stranger,
  robinhood,
}) => {
  const { USDG } = robinhood.tokens;
  await openLink(
    page,
    await agent.ask("contract_action", `call approve on ${USDG} with ${stranger.wallet} and ${maxUint256}`),
    customer,
  );

  await expect(effect(page, "You approve")).toContainText(`unlimited USDGFor spending by ${stranger.wallet}`);
  await expect(fact(card(page, "Contract call"), "Function")).toContainText("approve(address,uint256)");
  await expect(fact(page, "Argument 1")).toContainText(stranger.wallet);
  await expect(page.getByText("This is an unlimited approval")).toBeVisible();
  await expect(page.getByText("Simulation cannot see")).toBeVisible();
  await expectPresentable(page, "unlimited-approval");
  await sign(page);

  await expect(heading(page, "Completed")).toBeVisible();
  expect(await robinhood.allowance(customer.wallet, "USDG", stranger.wallet)).toBe(maxUint256);
});

test("a stock is shown in shares, and a taxed transfer with what arrives", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  await robinhood.mint(robinhood.tokens.TAX, customer, parseEther("100"));
  await openLink(page, await agent.ask("token_buy", "buy 2 shares of AAPL"), customer);

  await expect(effect(page, "You receive")).toContainText("2 AAPL shares$400.00");
  await page.getByText("Exact figures").click();
  await expect(fact(page, "Shares in one token")).toContainText("4");
  await expectPresentable(page, "shares");

  await page.goto((await agent.ask("token_transfer", "send 100 TAX to savings")).signing_url);

  await expect(effect(page, "You send")).toContainText("the recipient gets 95 TAX");
  await expectPresentable(page, "taxed-transfer");
});

test("markup in a token's symbol or a call's argument stays text", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const markup = "<img src=x><h1>";
  const token = await robinhood.lookalike(markup, customer);
  await openLink(page, await agent.ask("token_transfer", `send 1 ${token} to savings`), customer);

  await expect(effect(page, "You send")).toContainText(`1 ${markup}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText([new RegExp(`^Send 1 "${markup}"`)]);
  await expect(page.locator("main img")).toHaveCount(0);
  await expectPresentable(page, "markup-symbol");

  await page.goto(
    (await agent.ask("contract_action", `call note(string) on ${await robinhood.sink()} with "${markup}"`))
      .signing_url,
  );

  await expect(fact(page, "Argument 1")).toContainText(markup);
  await expect(page.locator("main img")).toHaveCount(0);
});

test.describe("with an embedded wallet", () => {
  test.use({ customerKind: "unattended" });

  test("a function and burning run unattended only while the owner allows them", async ({
    page,
    agent,
    manifest,
    customer,
    robinhood,
  }) => {
    const deposit = `call deposit() on ${robinhood.tokens.WETH} with 0.01 ETH`;
    const again = ({ action_id }) => ({ command: deposit, repeat_of: action_id });
    const byLink = await agent.ask("contract_action", deposit);
    await openAccount(page, manifest, customer, "Limits");

    await page.getByText("Allow a function").click();
    await field(page, "Contract address").fill(` ${robinhood.tokens.WETH.toLowerCase()} `);
    await field(page, "Function").fill("deposit()");
    await button(page, "Allow this function").click();
    await signMessage(page);
    await expect(heading(page, "deposit()")).toBeVisible();
    await toggle(page, "Burn tokens unattended").click();
    await signMessage(page);
    await expect(toggle(page, "Burn tokens unattended")).toBeChecked();
    await toggle(page, "Launch tokens unattended").click();
    await signMessage(page);
    await expect(toggle(page, "Launch tokens unattended")).toBeChecked();
    await expectPresentable(page, "permissions");

    const unattended = await agent.act("contract_action", again(byLink));
    expect(unattended.status).toBe("completed");
    expect((await agent.act("token_burn", "burn half my WETH")).status).toBe("completed");
    expect(await robinhood.balance(customer.wallet, "WETH")).toBe(parseEther("0.005"));

    await button(card(page, "Burns, launches and contract calls"), "Remove").click();
    await button(page, "Yes, remove it").click();
    await expect(heading(page, "deposit()")).toHaveCount(0);
    const { reasons } = await agent.ask("contract_action", again(unattended));
    expect(reasons.map(({ code }) => code)).toEqual(["needs_permission"]);
  });
});
