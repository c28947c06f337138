import { photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import { effect, fact, heading, openLink, sign } from "./support/pages.js";

test("a launch promises no minimum for its first buy, and gives the token's address when it is done", async ({
  page,
  agent,
  customer,
}) => {
  const action = await agent.ask("token_launch", { name: "<img src=x>", symbol: "OWL", initial_buy: "0.01" });
  await openLink(page, action, customer);
  await expect(effect(page, "You pay")).toContainText("0.01 ETH");
  await expect(effect(page, "You receive")).toContainText("OWL");
  await expect(effect(page, "You receive")).not.toContainText(/Minimum|estimated/);
  await expect(page.getByText("nobody can ever withdraw")).toBeVisible();
  await expect(heading(page, "Your new token")).toHaveCount(0);
  await expect(page.locator("main img")).toHaveCount(0);
  await photographOnRequest(page, "launch-ready");

  await sign(page);

  await expect(heading(page, "Completed")).toBeVisible();
  await expect(effect(page, "Your new token")).toContainText((await agent.status(action)).launched_token);
});

test("a launch with no first buy groups its figures, and says that its maker gets no tokens", async ({
  page,
  agent,
  customer,
}) => {
  const input = { name: "Lark", symbol: "LARK", supply: "21000000", starting_market_cap_usd: "125000.5" };

  await openLink(page, await agent.ask("token_launch", input), customer);

  await expect(heading(page, "a supply of 21,000,000 at a market cap of $125,000.5")).toBeVisible();
  await expect(fact(page, "Supply")).toHaveText("21,000,000");
  await expect(fact(page, "Starting market cap")).toHaveText("$125,000.50");
  await expect(fact(page, "You pay")).toHaveText("Only the network fee");
  await expect(fact(page, "You receive")).toContainText("None of the new token");
  await photographOnRequest(page, "launch-no-first-buy");
});
