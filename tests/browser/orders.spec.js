import { clickTwice } from "./support/account.js";
import { Agent } from "./support/agent.js";
import { expectPresentable, PHONE, photographOnRequest } from "./support/appearance.js";
import { changeRow } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  fact,
  field,
  heading,
  openAccount,
  openSection,
  signButton,
  signIn,
  signMessage,
  toggle,
  walletDialog,
} from "./support/pages.js";

test.use({ customerKind: "unattended", viewport: PHONE });

/** Over the limit of $250 for one action, even at its stop. */
const LARGE_STOP = { kind: "stop_loss", token: "ETH", amount: "$350", stop_price_usd: "2500" };
const SMALL_LIMIT = { kind: "limit", side: "buy", token: "MEME", amount: "$10", limit_price_usd: "0.001" };

const status = (scope) => scope.getByRole("status");
const link = (scope, name) => scope.getByRole("link", { name, exact: true });

async function place(agent, terms, tool = "order_manage") {
  return (await agent.run(tool, { operation: "create", ...terms })).result;
}

async function openOrder(page, { countersign_url }, customer) {
  await page.goto(countersign_url);
  await signIn(page, customer);
}

const idOf = ({ countersign_url }) => countersign_url.split("/").at(-1);

async function told(agent, order) {
  const { orders } = (await agent.call("order_status")).result;
  return orders.find(({ order_id }) => order_id === idOf(order));
}

async function countersignOrder(page) {
  await button(page, "Countersign").click();
  await signMessage(page);
  await expect(fact(page, "Countersigned")).toContainText("Yes");
}

test("a stop-loss over the limits is countersigned, paused, resumed, edited and cancelled on a phone", async ({
  page,
  agent,
  customer,
}) => {
  const order = await place(agent, LARGE_STOP);
  await openOrder(page, order, customer);

  await expect(heading(page, "Stop-loss: sell ETH")).toBeVisible();
  await expect(status(page)).toHaveText("Needs you");
  await expect(page.getByText("The stop fires once the price has stayed")).toBeVisible();
  await expect(page.getByText("over the limit of $250")).toBeVisible();
  await expect(fact(page, "Sells")).toHaveText(/^0\.\d{6} ETH$/);
  await expectPresentable(page, "order-needs-you");

  await button(page, "Countersign").click();
  await answerWallet(page, "Sign this message?", "Cancel");
  await expect(page.getByRole("alert")).toHaveText("You cancelled the request in your wallet.");
  await countersignOrder(page);
  await page.reload();
  await expect(status(page)).toHaveText("Open");
  await expect(fact(page, "Belongs to")).toHaveText("You");

  await clickTwice(page, button(page, "Pause"), () => expect(status(page)).toHaveText("Paused"));
  await expect(page.getByText("You have paused it")).toBeVisible();
  await photographOnRequest(page, "order-paused");
  await button(page, "Resume").click();
  await signMessage(page);
  await expect(status(page)).toHaveText("Open");

  await button(page, "Edit").click();
  await field(page, "Amount").fill("lots");
  await field(page, "Stop price").fill("9000");
  await button(page, "Save changes").click();
  await expect(field(page, "Amount")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Amount").fill("0.1");
  await button(page, "Save changes").click();
  await expect(field(page, "Stop price")).toHaveAccessibleDescription(
    /would sell at once. Give a lower one.$/,
  );
  await expect(field(page, "Stop price")).toBeFocused();
  await expectPresentable(page, "order-edit");
  await field(page, "Stop price").fill("2000");
  await button(page, "Save changes").click();
  await signMessage(page);
  await expect(fact(page, "Stop price")).toHaveText("$2,000.00");
  expect(await told(agent, order)).toMatchObject({
    amount: "0.1",
    stop_price_usd: "2000",
    countersigned: true,
  });

  await clickTwice(page, button(page, "Cancel"), () => expect(button(page, "Go back")).toBeVisible());
  await photographOnRequest(page, "order-cancel");
  expect((await told(agent, order)).status).toBe("open");
  await button(page, "Yes, cancel it").click();
  await expect(status(page)).toHaveText("Cancelled");
  await photographOnRequest(page, "order-ended");
  await link(page, "All your orders").click();
  await expect(status(card(page, "Stop-loss: sell ETH"))).toHaveText("Cancelled");
});

test("a client's edit is shown against the present terms, and only what was shown is signed", async ({
  page,
  agent,
  customer,
}) => {
  const order = await place(agent, LARGE_STOP);
  const ask = (operation, terms) => agent.run("order_manage", { operation, order_id: idOf(order), ...terms });
  await openOrder(page, order, customer);
  await countersignOrder(page);

  await ask("edit", { stop_price_usd: "2000" });
  await expect(page.locator("mark")).toHaveText(["$2,500", "$2,000"]);
  await expectPresentable(page, "order-proposal");
  await button(page, "Keep the present terms").click();
  await expect(status(page)).toHaveText("Open");

  await ask("edit", { stop_price_usd: "2100" });
  await expect(page.locator("mark")).toHaveText(["$2,500", "$2,100"]);
  // The client swaps its edit between the owner's tap and the server's message.
  const swap = (route) => ask("edit", { stop_price_usd: "1" }).then(() => route.continue());
  await page.route("**/api/account/change", swap, { times: 1 });
  await button(page, "Sign the edit").click();
  await expect(page.getByRole("alert")).toContainText("It has just changed, so nothing was signed.");
  await expect(page.locator("mark")).toHaveText(["$2,500", "$1"]);
  await expect(walletDialog(page)).toHaveCount(0);
  await button(page, "Sign the edit").click();
  await signMessage(page);
  await expect(fact(page, "Stop price")).toHaveText("$1.00");

  await ask("pause");
  await expect(page.getByText("An AI client has paused it.")).toBeVisible();
  await button(page, "Edit").click();
  await ask("cancel");
  await expect(page.getByText("This order was cancelled.")).toBeVisible();
  await expect(page.getByRole("button")).toHaveCount(0);
});

test("a trade that waits at its link is released by countersigning, and its signing page follows it", async ({
  page,
  context,
  agent,
  customer,
}) => {
  const { result: order } = await agent.run("order_manage", {
    command: "buy $300 of MEME daily, up to $900",
  });
  await openOrder(page, order, customer);
  await expect(page.getByText("A trade is due now")).toBeVisible();
  await expect(fact(page, "Pays")).toContainText("$300.00 of ETH");
  await button(page, "Ask me each time").click();

  const signing = await context.newPage();
  await signing.goto(await link(page, "Review the trade").getAttribute("href"));
  await expect(signButton(signing).or(button(signing, "Sandbox Wallet"))).toBeVisible();
  await expect(signing.getByRole("timer")).toBeVisible();
  await photographOnRequest(page, "order-link-waits");
  await countersignOrder(page);

  await expect(heading(signing, /^Completed/)).toBeVisible();
  await expect(fact(page, "Trades made")).toHaveText("1 of 3");
  await expect(status(page)).toHaveText("Open");
  await photographOnRequest(page, "order-recurring");
});

test("every kind is listed, and a hold is said on the Overview and leads to its setting", async ({
  page,
  manifest,
  agent,
  customer,
  stranger,
}) => {
  const sale = { token: "ETH", amount: "0.01" };
  await place(agent, { ...sale, kind: "trailing_stop", trail_percent: "10" });
  await place(agent, { ...sale, kind: "bracket", stop_percent: "20", take_profit_percent: "20" });
  await place(agent, { token: "MEME", above_usd: "5" }, "alert_manage");
  const rent = { token: "USDG", amount: "$10", recipient: stranger.wallet, every: "month", times: 3 };
  await place(agent, rent, "transfer_schedule_manage");
  const [bracket, schedule] = [card(page, "Bracket: sell ETH"), card(page, "Recurring transfer: USDG")];

  await openAccount(page, manifest, customer);
  await expect(status(card(page, "Orders that need you"))).toHaveText(["Needs you"]);
  await expectPresentable(page, "overview-orders");
  await link(schedule, "Review").click();
  await expect(fact(page, "To")).toHaveText(stranger.wallet);
  await photographOnRequest(page, "order-schedule");
  await button(page, "Edit").click();
  await field(page, "Times in all").fill("2");
  await button(page, "Save changes").click();
  await expect(fact(page, "Transfers made")).toHaveText("0 of 2");
  await link(page, "All your orders").click();
  await expect(status(page)).toHaveText(["Needs you", "Open", "Open", "Open"]);
  await expect(card(page, "Price alert: MEME")).toContainText("Tell you if MEME rises to $5");
  await expectPresentable(page, "account-orders");

  await openSection(page, "Limits");
  await toggle(page, "Safe mode").click();
  await expect(toggle(page, "Safe mode")).toBeChecked();
  await openSection(page, "Orders");
  await expect(status(bracket)).toHaveText("On hold");
  await link(bracket, "Review").click();
  await photographOnRequest(page, "order-held");
  await link(page, "Change safe mode").click();
  await expect(toggle(page, "Safe mode")).toBeChecked();

  await openSection(page, "Orders");
  await clickTwice(page, button(bracket, "Cancel"), () => expect(button(page, "Go back")).toBeVisible());
  await clickTwice(page, button(bracket, "Yes, cancel it"), () =>
    expect(status(bracket)).toHaveText("Cancelled"),
  );
  await expect(status(page)).toHaveText(["On hold", "Open", "On hold", "Cancelled"]);
  await expect(button(page, "Go back")).toHaveCount(0);
});

test("an order that the wallet cannot pay says so, and leads to the wallet", async ({
  page,
  agent,
  customer,
}) => {
  const sale = { kind: "recurring", side: "sell", token: "MEME", amount: "100", every: "day", times: 3 };
  await openOrder(page, await place(agent, sale), customer);

  await expect(status(page)).toHaveText("On hold");
  await photographOnRequest(page, "order-unfunded");
  await link(page, "Add funds").click();
  await expect(page).toHaveURL(/\/account\/wallets$/);
});

test("History tells a countersigned order's trade from its client's own", async ({
  page,
  agent,
  customer,
}) => {
  const { result: order } = await agent.run("order_manage", {
    command: "buy $260 of MEME daily, up to $260",
  });
  await openOrder(page, order, customer);
  await countersignOrder(page);

  await expect(page.getByText("This order is complete.")).toBeVisible();
  await link(page, "history").click();
  await expect(page.getByTitle(`Your order (${(await told(agent, order)).made_by})`)).toBeVisible();
});

test("an order that is not the account's is no dead end", async ({ page, agent, stranger }) => {
  const order = await place(agent, SMALL_LIMIT);
  await openOrder(page, order, stranger);
  await expect(heading(page, "This account has no such order")).toBeVisible();
  await expect(button(page, "Switch account")).toBeVisible();
  await expectPresentable(page, "order-unknown");

  await page.goto(`${order.countersign_url}).`);
  await link(page, "All your orders").click();
  await expect(page.getByText("No standing orders yet.")).toBeVisible();
});

test.describe("with a second key", () => {
  const keyed = test.extend({
    /** Leaves the page on AI clients. */
    nightShift: async ({ page, manifest, customer }, use) => {
      await openAccount(page, manifest, customer, "AI clients");
      await page.getByText("Make an API key").click();
      await field(page, "Name of the key").fill("Night shift");
      await page.getByRole("checkbox", { name: "Ask to trade" }).check();
      await button(page, "Make the key").click();
      await signMessage(page);
      const secret = await page.getByText(/^cs_key_/).textContent();
      const agent = await new Agent().connectWithKey(manifest.mcp_url, secret);
      await use(agent);
      await agent.client.close();
    },
  });

  /** A countersigned stop-loss and a limit order. */
  async function placeBoth(page, agent) {
    const orders = [await place(agent, LARGE_STOP), await place(agent, SMALL_LIMIT)];
    await page.goto(orders[0].countersign_url);
    await countersignOrder(page);
    await page.goto(new URL("/account/clients", page.url()).href);
    return orders;
  }

  const statuses = (agent, orders) =>
    Promise.all(orders.map(async (order) => (await told(agent, order)).status));

  keyed(
    "revoking it keeps the orders that are ticked, and no other key is hit",
    async ({ page, agent, nightShift }) => {
      const orders = await placeBoth(page, nightShift);
      orders.push(
        await place(nightShift, {
          ...SMALL_LIMIT,
          side: "sell",
          token: "ETH",
          amount: "0.01",
          limit_price_usd: "9000",
        }),
      );
      orders.push(await place(agent, { ...SMALL_LIMIT, amount: "$11" }));
      const entry = card(page, "Night shift");
      const box = (name) => entry.getByRole("checkbox", { name });

      await clickTwice(page, button(entry, "Revoke"), () =>
        expect(entry.getByRole("checkbox")).toHaveCount(3),
      );
      await expect(box("Stop-loss")).toBeChecked();
      await box("Limit order: buy").check();
      await expect(entry).toContainText("2 will be kept, and 1 cancelled.");
      await expectPresentable(page, "revoke");
      await clickTwice(page, button(entry, "Yes, revoke"), () => expect(entry).toHaveCount(0));

      expect(await statuses(agent, orders)).toEqual(["open", "open", "cancelled", "open"]);
      expect(await told(agent, orders[1])).toMatchObject({ belongs_to_owner: true, countersigned: false });
    },
  );

  keyed("it is revoked though its orders cannot be loaded", async ({ page, agent, nightShift }) => {
    const orders = await placeBoth(page, nightShift);
    const entry = card(page, "Night shift");
    await page.route("**/api/account/orders", (route) => route.abort());

    await button(entry, "Revoke").click();
    await expect(entry).toContainText("Its orders could not be loaded.");
    await button(entry, "Yes, revoke").click();

    await expect(entry).toHaveCount(0);
    expect(await statuses(agent, orders)).toEqual(["open", "cancelled"]);
  });

  keyed(
    "an order whose key has expired is kept, and an edit cannot make it trade at once",
    async ({ page, manifest, agent, nightShift }) => {
      const order = await place(nightShift, SMALL_LIMIT);
      const { connection_id } = await told(agent, order);
      const statement = "update credentials set expires_at = now() where connection_id = $1";
      await changeRow(manifest, statement, connection_id.split("_").at(-1));

      await page.goto(order.countersign_url);
      await expect(page.getByText("the key or connection that made it has expired")).toBeVisible();
      await photographOnRequest(page, "order-key-expired");
      await button(page, "Keep it").click();
      await signMessage(page);
      await expect(status(page)).toHaveText("Open");
      await expect(fact(page, "Belongs to")).toHaveText("You");

      await button(page, "Edit").click();
      await field(page, "Highest price").fill("1");
      await button(page, "Save changes").click();
      await expect(field(page, "Highest price")).toHaveAccessibleDescription(/would trade at once\.$/);
    },
  );
});
