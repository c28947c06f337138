import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { button, card, heading, openAccount, signMessage, toggle } from "./support/pages.js";
import { expect, test } from "./support/with-services.js";

test.use({ customerKind: "unattended" });

test("X is linked after one refusal, its replies are shown, and unlinking ends its permission", async ({
  page,
  manifest,
  customer,
  x,
}) => {
  const account = card(page, "Account on X");
  const unattended = toggle(page, "Buy from X unattended");
  await openAccount(page, manifest, customer, "Wallets");
  await button(account, "Link your account on X").click();
  await page.getByRole("link", { name: "Cancel" }).click();
  await expect(account.getByRole("alert")).toContainText("nothing changed");
  await button(account, "Link your account on X").click();
  await page.getByRole("link", { name: "Authorize app" }).click();
  await expect(heading(account, "@grace")).toBeVisible();
  await expect(page).toHaveURL(/\/account\/wallets$/);

  x.reply("$MEME or $TAX?", "buy $20");
  x.reply("$MEME is up", "buy $20");
  await expect(async () => {
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect(account.getByRole("link", { name: "Review" })).toBeVisible({ timeout: 500 });
  }).toPass({ intervals: [100] });
  await expect(account.getByRole("listitem")).toHaveText([
    /Waiting for you.*Buy \$20 of MEME/,
    /Refused.*more than one token/,
  ]);
  await photographOnRequest(page, "account-x");
  await account.getByRole("link", { name: "Review" }).click();
  await expect(page.getByText("From your reply on X")).toBeVisible();

  await page.goBack();
  await unattended.click();
  await signMessage(page);
  await expect(unattended).toBeChecked();
  await button(account, "Unlink").dblclick();
  await expectPresentable(page, "x-unlinking");
  await button(account, "Yes, unlink it").dblclick();
  await expect(button(account, "Link your account on X")).toBeVisible();
  const { permissions, waiting } = await (await page.request.get(`${manifest.web_url}/api/account`)).json();
  expect({ permissions, waiting }).toEqual({ permissions: [], waiting: [] });
});
