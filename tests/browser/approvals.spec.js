import { maxUint256 } from "viem";
import { expectPresentable } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import { button, card, countersign, heading, openLink, openSection, sign } from "./support/pages.js";

for (const [customerKind, approve] of Object.entries({ confirming: sign, unattended: countersign })) {
  test.describe(`a ${customerKind} customer`, () => {
    test.use({ customerKind });

    test("finds an open approval and revokes it", async ({ page, agent, customer, stranger, robinhood }) => {
      const allowance = () => robinhood.allowance(customer.wallet, "USDG", stranger.wallet);
      const approvals = card(page, "Open approvals");
      const command = `call approve on ${robinhood.tokens.USDG} with ${stranger.wallet} and ${maxUint256}`;
      await openLink(page, await agent.ask("contract_action", command), customer);
      await approve(page);
      await expect(heading(page, "Completed")).toBeVisible();
      expect(await allowance()).toBe(maxUint256);
      await page.getByRole("link", { name: "Your account" }).click();
      await openSection(page, "Wallets");

      // Approvals are found by the index, a block or so later.
      await expect(async () => {
        await page.evaluate(() => dispatchEvent(new Event("focus")));
        await expect(heading(approvals, "Unlimited USDG")).toBeVisible({ timeout: 500 });
      }).toPass();
      await expect(approvals).toContainText(`For spending by ${stranger.wallet}`);
      if (customerKind === "unattended") await expectPresentable(page, "wallets-full");
      await button(approvals, "Revoke").dblclick();
      await approve(page);

      await expect(heading(page, "Completed")).toBeVisible();
      expect(await allowance()).toBe(0n);
      await page.route("**/approvals", async (route) => {
        const [first, second] = await (await route.fetch()).json();
        await route.fulfill({
          json: [
            { ...first, partial: true },
            { ...second, approvals: null },
          ],
        });
      });
      await page.getByRole("link", { name: "Back to your account" }).click();
      await openSection(page, "Wallets");
      await expect(approvals).toContainText("There may be others on");
      await expect(approvals).toContainText("could not be read just now");
      await expect(approvals).not.toContainText(/None found|Revoke/);
    });
  });
}
