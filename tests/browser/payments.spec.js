import { text } from "node:stream/consumers";
import { parseUnits } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { expectPresentable, photographOnRequest } from "./support/appearance.js";
import { expect, test } from "./support/fixtures.js";
import {
  answerWallet,
  button,
  card,
  fact,
  field,
  heading,
  openAccount,
  openLink,
  openSection,
  sign,
  signButton,
} from "./support/pages.js";
import { ViewHost } from "./support/view-host.js";

const newAddress = () => privateKeyToAddress(generatePrivateKey());
const parts = (page) => page.getByRole("list", { name: "Parts" }).getByRole("listitem");

async function choose(page, lines) {
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Choose a CSV file").click();
  const buffer = Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le");
  await (await choosing).setFiles({ name: "march.csv", mimeType: "text/csv", buffer });
}

test.describe("from a wallet that takes batches", () => {
  test.use({ customerKind: "permitted" });

  test("a file of payments is read whole, and paid with one signature", async ({
    page,
    manifest,
    customer,
    robinhood,
  }) => {
    const payees = Array.from({ length: 8 }, newAddress);
    const lines = [
      "March payroll",
      "Recipient\tAmount\tNote",
      ...payees.map((payee, at) => `${payee}\t${at + 1}.5\t<b>Invoice ${at}`),
    ];
    await openAccount(page, manifest, customer, "Payments");
    await field(page, "Token").fill("usdg");
    await choose(page, [...lines, "savings\tplenty\t"]);
    await expect(page.getByRole("alert")).toContainText("Row 11");
    await choose(page, lines);
    await expect(card(page, "8 payments")).toContainText(`1.5 USDG to ${payees[0]}<b>Invoice 0`);
    await expectPresentable(page, "payments-read");

    await button(page, "Review payments").click();
    await expect(signButton(page)).toHaveText("Sign steps 1 to 8 together");
    await expectPresentable(page, "payments-review");
    await expect(fact(page, "In all")).toContainText("40 USDG");
    await signButton(page).click();
    await answerWallet(page, "Send these calls?", "Confirm");
    await expect(heading(page, "Completed")).toBeVisible();
    await expect(parts(page).filter({ hasText: "Done" })).toHaveCount(8);
    await photographOnRequest(page, "payments-done");
    const paid = await Promise.all(payees.map((payee) => robinhood.balance(payee, "USDG")));
    expect(paid).toEqual(payees.map((_, at) => parseUnits(`${at + 1}.5`, 6)));
  });
});

test("a batch that is rejected halfway says which payments went through", async ({
  page,
  agent,
  customer,
  robinhood,
}) => {
  const payees = [newAddress(), newAddress()];
  await openLink(
    page,
    await agent.ask("batch_transfer", `send 3 USDG to ${payees[0]} and 4 USDG to ${payees[1]}`),
    customer,
  );
  await sign(page);
  await expect(signButton(page)).toHaveText("Sign step 2 of 2");
  await page.reload();
  await expect(signButton(page)).toBeEnabled();
  await photographOnRequest(page, "payments-halfway");
  await button(page, "Reject").click();

  await expect(page.getByText("Of its 2 parts, 1 went through.")).toBeVisible();
  await expect(parts(page)).toHaveText([/Done$/, /Not sent$/]);
  await photographOnRequest(page, "payments-rejected");
  expect(await Promise.all(payees.map((payee) => robinhood.balance(payee, "USDG")))).toEqual([
    3_000_000n,
    0n,
  ]);
});

test.describe("after a purchase and a sale", () => {
  test.use({ customerKind: "unattended" });

  test("the chart has the swaps, and the tax report has the lot", async ({
    page,
    context,
    agent,
    manifest,
    customer,
  }) => {
    await agent.act("token_buy", "buy AAPL with 40 USDG");
    await agent.act("token_sell", "sell half of my AAPL for USDG");
    const swaps = async () => (await agent.call("token_trades", { token: "AAPL" })).result.trades;
    await expect
      .poll(async () => (await swaps()).filter(({ trader }) => trader === customer.wallet).length)
      .toBe(2);

    await openAccount(page, manifest, customer, "Overview");
    await page.getByLabel("Price of").selectOption({ label: "AAPL on Robinhood Chain (test)" });
    await expect(
      card(page, "Prices").getByRole("img", { name: /^Last \$\d+\.\d+ .* swaps in / }),
    ).toBeVisible();
    await photographOnRequest(page, "prices");

    await openSection(page, "Tax");
    await expect(fact(card(page, "Tax report"), "Cost")).toHaveText("$20.00");
    await expectPresentable(page, "tax");
    const downloading = page.waitForEvent("download");
    await page.getByRole("link", { name: "Export CSV" }).click();
    expect(await text(await (await downloading).createReadStream())).toMatch(
      /\nsale,robinhood,AAPL,.*,20\.00,/,
    );

    const host = new ViewHost(await context.newPage(), agent);
    await host.open("token_price_history");
    await host.show("token_price_history", { token: "AAPL", window: "1h" });
    await expect(host.view.getByRole("img", { name: /swaps in / })).toBeVisible();
    if (process.env.SCREENSHOTS) await host.expectPresentable("price-chart");
    await host.bridge.close();
  });
});
