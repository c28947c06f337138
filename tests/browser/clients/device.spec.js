import { expectPresentable, photographOnRequest } from "../support/appearance.js";
import { changeRow } from "../support/database.js";
import { button, field, heading, permission, signIn } from "../support/pages.js";
import { expect, test } from "./support/fixtures.js";
import { countersign } from "./support/programs.js";

async function startLogin(desktop, manifest) {
  desktop.env.COUNTERSIGN_MCP_ENDPOINT = manifest.mcp_url;
  const ended = desktop.start(countersign("login", "--device"));
  return {
    ended,
    url: await desktop.printed(/http\S+\/device/),
    code: await desktop.printed(/\b[A-Z]{5}-[A-Z]{5}\b/),
  };
}

test("`countersign login --device` connects once its code is entered and allowed", async ({
  page,
  desktop,
  manifest,
  customer,
}) => {
  const { ended, url, code } = await startLogin(desktop, manifest);
  await page.goto(url);
  await expect(page.getByText("Never enter a code that somebody else sent you.")).toBeVisible();
  await field(page, "Code").fill(code.toLowerCase().replace("-", " "));
  await expectPresentable(page, "device-code");
  await button(page, "Continue").dblclick();
  await expect(heading(page, "Countersign CLI wants to use your account")).toBeVisible();

  await page.reload();
  await signIn(page, customer);
  await expect(page.getByText(code, { exact: true })).toBeVisible();
  await expect(page.getByText("If somebody sent you this code or this link, choose Deny.")).toBeVisible();
  await permission(page, "Ask to trade").check();
  await expectPresentable(page, "device-consent");
  await button(page, "Allow").dblclick();
  await expect(heading(page, "Access allowed")).toBeVisible();
  await photographOnRequest(page, "device-allowed");

  await page.reload();
  await expect(heading(page, "This request has expired")).toBeVisible();
  const { stdout } = await ended;
  expect(stdout).toContain(
    `trover:read trover:profile trover:trade. The account's default wallet is ${customer.wallet}.`,
  );
  expect(await desktop.run(countersign("tools"))).toContain("token_buy");
});

test("an expired code is refused on the page and ends the command", async ({ page, desktop, manifest }) => {
  const { ended, url, code } = await startLogin(desktop, manifest);
  const expire = "update device_requests set expires_at = now() where user_code_hash = sha256($1)";
  await changeRow(manifest, expire, Buffer.from(code.replace("-", "")));

  await page.goto(`${url}?user_code=${code}`);
  await expect(field(page, "Code")).toHaveValue(code);
  await button(page, "Continue").click();

  await expect(page.getByRole("alert")).toContainText("has expired");
  await photographOnRequest(page, "device-expired");
  expect((await ended).code).toBe(1);
  expect(desktop.log).toContain("the code has expired");
});
