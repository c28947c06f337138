import { Agent } from "./support/agent.js";
import { expectPresentable } from "./support/appearance.js";
import { Chain } from "./support/chain.js";
import { command, entry, openConsole } from "./support/console.js";
import { ageAction } from "./support/database.js";
import { expect, test } from "./support/fixtures.js";
import { card, fact } from "./support/pages.js";

test("a halted chain is not blamed on fees, and a bridge to it is not called unmined", async ({
  page,
  newSandbox,
}) => {
  // The worker then reaches the cap on its offers in seconds, and not in two minutes.
  const sandbox = newSandbox(["dev", "--port", "0", "--customers", "1"], {
    env: { FEE_BUMP_AFTER_SECONDS: "0" },
  });
  const manifest = await sandbox.ready();
  const { confirming, unattended } = manifest.customers;
  const agent = await new Agent().connectWithKey(manifest.mcp_url, unattended[0].api_key);
  const bnb = new Chain(manifest.chains.bnb);
  await bnb.stopMining();
  const [payment, crossing] = await Promise.all([
    agent.call("token_transfer", { command: "send 5 USDT to savings on bnb", client_request_id: "payment" }),
    agent.call("token_bridge", {
      command: "bridge 0.01 ETH from robinhood to bnb",
      client_request_id: "bridge",
    }),
  ]);
  await openConsole(page, manifest, confirming[0]);

  const parked = async () =>
    (await agent.status(payment)).warnings.find(({ code }) => code === "parked")?.message;
  await expect.poll(parked, { timeout: 30_000 }).toMatch(/^The chain has shown no new block/);
  await expect.poll(async () => (await agent.status(crossing)).bridge?.status).toBe("deposited");
  for (const action of [payment, crossing]) await ageAction(manifest, action);
  await page.reload();

  const attention = card(page, "Needs attention");
  await expect(attention).toContainText(
    /^1 stuck action.*1 slow bridge transfer.*BNB Chain.* shows no new blocks/,
  );
  await expect(card(page, "BNB Chain")).toContainText("No new blocks");
  await expect(card(page, "Robinhood")).toContainText("Healthy");
  await expect(fact(entry(page, "Send 5 USDT"), "Held up by")).toHaveText(
    /^BNB Chain.* has shown no new block/,
  );
  await expect(entry(page, "Bridge 0.01 ETH")).toContainText("Deposited, waiting for a relayer on BNB Chain");
  await expectPresentable(page, "operator-halted-chain");
  const { stdout } = await command(sandbox, manifest, ["admin", "status"]);
  expect(stdout).toMatch(/^stuck: 1\nunfunded: 0\nslow bridges: 1$/m);

  await attention.getByRole("link", { name: "1 slow bridge transfer" }).click();
  await expect(card(page, "Actions").getByRole("article")).toHaveText([/^Bridge 0\.01 ETH/]);
  await bnb.mine();
  expect((await agent.outcome(payment)).status).toBe("completed");
  await agent.client.close();
});
