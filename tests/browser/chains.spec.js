import { Agent } from "./support/agent.js";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { Chain } from "./support/chain.js";
import { expect, test } from "./support/fixtures.js";
import { effect, fact, heading, openLink, sign } from "./support/pages.js";

test("on hosted nodes, an ENS name is paid on Ethereum and a swap is signed on Base", async ({
  page,
  newSandbox,
}) => {
  const sandbox = newSandbox(["dev", "--port", "0", "--chains", "bnb,base,ethereum", "--network", "rough"]);
  const manifest = await sandbox.ready();
  const [customer] = manifest.customers.confirming;
  const { savings } = manifest.customers.unattended[0].address_book;
  const agent = await new Agent().connectWithKey(manifest.mcp_url, customer.api_key);

  await openLink(
    page,
    await agent.ask("token_transfer", "send 0.01 ETH to savings.eth on Ethereum"),
    customer,
  );
  await expect(fact(page, "Network")).toHaveText(/^Ethereum/);
  await expect(page.getByRole("main")).toContainText(new RegExp(`savings\\.eth.*${savings}`));
  await expectPresentable(page, "ens-ready");
  await sign(page);
  await expect(heading(page, "Completed")).toBeVisible();
  expect((await new Chain(manifest.chains.ethereum).holdings(savings)).native).toBe(10n ** 16n);

  const swap = await agent.ask("token_swap", "swap 0.01 ETH for USDC on Base");
  await page.goto(swap.signing_url);
  await expect(effect(page, "You receive")).toContainText("USDC");
  await sign(page);
  await expect(heading(page, "Completed")).toBeVisible();
  await photographOnRequest(page, "base-completed");

  await page.goto(`${manifest.web_url}/account`);
  for (const name of ["Robinhood Chain", "BNB Chain", "Base", "Ethereum"])
    await expect(page.getByRole("main")).toContainText(`${name} (test)`);
  await photographOnRequest(page, "four-chains");
  await agent.client.close();
});
