import { once } from "node:events";
import { createServer } from "node:net";
import { Agent } from "./support/agent.js";
import { expectPresentable } from "./support/appearance.js";
import { changeRow } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, card, field, heading, openAccount, signMessage, walletDialog } from "./support/pages.js";

const test = base.extend({
  /** The origin of a receiver that hangs up on every message. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  receiver: async ({}, use) => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    await use(`https://127.0.0.1:${server.address().port}`);
    server.close();
  },
});

test("a webhook is set with a signature, shows its messages' problems, and is removed", async ({
  page,
  newSandbox,
  receiver,
}) => {
  const dotenv = `FETCH_PRIVATE_ORIGINS=${receiver}`;
  const manifest = await newSandbox(["dev", "--port", "0"], { dotenv }).ready();
  const [customer] = manifest.customers.confirming;
  const webhook = card(page, "Webhook");
  await openAccount(page, manifest, customer, "Notices");
  await page.getByText("Set a webhook").click();
  await field(page, "Its URL").fill(receiver.replace("https", "http"));
  await button(page, "Save the webhook").click();
  await expect(page.getByRole("alert")).toContainText("Give a public https URL");

  await field(page, "Its URL").fill(`${receiver}/private-path`);
  await button(page, "Save the webhook").click();
  await expect(walletDialog(page)).toContainText(`${receiver}/private-path`);
  await signMessage(page);
  await expect(webhook.getByRole("code")).toHaveText(/^whsec_/);
  await expect(heading(page, receiver)).toBeVisible();

  await button(webhook, "Send a test").click();
  await expect(webhook.getByRole("listitem")).toHaveCount(1);
  const agent = await new Agent().connectWithKey(manifest.mcp_url, customer.api_key);
  await agent.ask("token_transfer", "send 5 USDG to savings");
  await agent.client.close();
  await expect(webhook.getByRole("listitem")).toHaveText([
    /^action\.awaiting_walletWill retry.*could not be reached.*Next try/,
    /^testNot delivered.*could not be reached.*Tried once\.$/,
  ]);
  await expectPresentable(page, "webhook");

  await changeRow(manifest, "update notices set problem = null where kind = 'test'");
  await page.reload();
  await expect(webhook.getByRole("listitem").last()).toContainText("testDelivered");
  await expect(webhook).not.toContainText(/whsec_|private-path/);
  await button(webhook, "Remove").dblclick();
  await expect(walletDialog(page)).toContainText("Stop telling my webhook");
  await signMessage(page);
  await expect(page.getByText("Set a webhook")).toBeVisible();
  await expect(heading(page, receiver)).toHaveCount(0);
});
