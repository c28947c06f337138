import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expectPresentable } from "./support/appearance.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, card, fact, field, heading, signIn } from "./support/pages.js";

const test = base.extend({
  openApi: async ({ request, manifest }, use) =>
    use(await (await request.get(`${manifest.web_url}/v1/openapi.json`)).json()),
});
test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const routes = ({ paths }, method) => Object.entries(paths).filter(([, route]) => method in route);
const entry = (page, name) => page.locator(`details#${name}`);
const endpoints = (page) => page.getByText(/^POST \/v1\//);
const contentsLink = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true });

/** Runs in the page, and gives what each tool's entry shows, by the tool's name. */
function readTools(entries) {
  const read = (entry) => {
    const endpoint = entry.querySelector("summary .endpoint");
    const facts = [...entry.querySelectorAll(".traits dt")];
    return {
      group: entry.closest("[id^=group-]").id,
      endpoint: endpoint.checkVisibility({ visibilityProperty: true }) && endpoint.textContent,
      ...Object.fromEntries(facts.map((term) => [term.textContent, term.nextElementSibling.textContent])),
    };
  };
  return Object.fromEntries(entries.map((entry) => [entry.id, read(entry)]));
}

/** Copies a call of a tool's example, and pastes it into a shell. `edit` is what the reader changes in between. */
async function runExample(page, name, { api_key }, { label = `example of ${name}`, edit = String } = {}) {
  await contentsLink(page, name).click();
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await button(page, `Copy ${label}`).click();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(clipboard).toContain("/v1/tools/");
  const command = edit(await clipboard());
  const env = { PATH: process.env.PATH, COUNTERSIGN_API_KEY: api_key };
  return JSON.parse((await promisify(execFile)("sh", ["-c", command], { env })).stdout);
}

test("the home page leads to every tool and error of openapi.json, with no sign-in", async ({
  page,
  manifest,
  customer,
  openApi,
}) => {
  await page.goto(manifest.web_url);
  await page.getByRole("link", { name: "REST reference" }).click();

  await expect(endpoints(page)).toHaveCount(routes(openApi, "post").length);
  const described = routes(openApi, "post").map(([path, { post }]) => [
    post.operationId,
    {
      group: `group-${post.tags[0]}`,
      endpoint: `POST ${path}`,
      Scope: post["x-scope"],
      Mode: post["x-mode"],
    },
  ]);
  expect(await page.locator("details:has(.endpoint)").evaluateAll(readTools)).toMatchObject(
    Object.fromEntries(described),
  );
  await expect(page.locator("#group-nft").getByText(/^GET \/v1\//)).toHaveText(
    routes(openApi, "get").map(([path]) => `GET ${path}`),
  );
  await expect(entry(page, "nft_price_history")).toContainText("GET /v1/nft-market/price-history");
  const errors = openApi.components.schemas.Refusal["x-errors"];
  await expect(card(page, "Errors").locator("tbody tr")).toHaveText(
    errors.map(({ error, status, meaning }) => `${error}${status}${meaning.replaceAll("`", "")}`),
  );
  await expect(page.getByRole("link", { name: "openapi.json" })).toHaveAttribute("href", "/v1/openapi.json");
  await expectPresentable(page, "reference");

  await page.getByText("Make an API key on your account page").getByRole("link").click();
  await signIn(page, customer);
  await expect(page.getByText("Make an API key", { exact: true })).toBeVisible();
});

test("a deep link opens the tool, with its input and nested response", async ({ page, manifest }) => {
  await page.goto(`${manifest.web_url}/reference#token_buy`);

  const buy = entry(page, "token_buy");
  await expect(fact(buy, "Scope")).toBeInViewport();
  await expect(buy.getByText("Moves funds")).toBeVisible();
  await expect(buy.getByRole("row", { name: /^client_request_id/ })).toContainText("string required");
  await expect(buy.getByRole("row", { name: /^slippage_bps/ })).toContainText("0 to 10000");
  await buy.getByText("Fields of effects").click();
  await expect(buy.getByText("raw_amount", { exact: true })).toBeVisible();
  await expect(fact(entry(page, "token_sell"), "Scope")).toBeHidden();
  await field(page, "Filter tools").fill("token_buy");
  await expect(fact(buy, "Scope")).toBeInViewport();
  await expectPresentable(page, "reference-tool");

  await buy.getByRole("heading", { level: 3 }).click();
  await expect(fact(buy, "Scope")).toBeHidden();
  await contentsLink(page, "token_buy").click();
  await expect(fact(buy, "Scope")).toBeInViewport();
});

test("the filter narrows the tools, and gives way to a link to one that it hides", async ({
  page,
  manifest,
  openApi,
}) => {
  await page.goto(`${manifest.web_url}/reference`);
  const filter = field(page, "Filter tools");

  await filter.fill("TROVER:TRADE /action_cancel");
  await expect(endpoints(page)).toHaveText(["POST /v1/tools/action_cancel"]);
  await expect(page.getByRole("status")).toHaveText(`1 of ${routes(openApi, "post").length} tools`);
  await expect(heading(page, "Tokens")).toHaveCount(0);
  await expect(page).toHaveURL(/filter=/);
  await page.reload();
  await expect(endpoints(page)).toHaveText(["POST /v1/tools/action_cancel"]);
  await filter.fill("xylophone");
  await expect(page.getByText("No tool matches")).toBeVisible();
  await expect(endpoints(page)).toHaveCount(0);

  await page.evaluate(() => location.assign("#token_sell"));

  await expect(filter).toHaveValue("");
  await expect(fact(entry(page, "token_sell"), "Scope")).toBeInViewport();
});

test("copied examples run in a shell, and running one again repeats nothing", async ({
  page,
  manifest,
  customer,
  agent,
}) => {
  await page.goto(`${manifest.web_url}/reference`);

  const account = await runExample(page, "get_connected_account", customer);
  const buy = await runExample(page, "token_buy", customer);
  const again = await runExample(page, "token_buy", customer);
  const transfer = await runExample(page, "token_transfer", customer);

  expect(account).toMatchObject({
    data: { canonical_wallet: customer.wallet },
    meta: { tool: "get_connected_account" },
  });
  const action = await agent.outcome(buy.data);
  expect(action.status).toBe("awaiting_wallet");
  expect(Number(action.effects[0].usd_value)).toBeCloseTo(25, 1);
  expect(again.data).toMatchObject({ action_id: action.action_id, replayed: true });
  expect(transfer.data).toMatchObject({ tool: "token_transfer", replayed: false });
});

// tests/e2e/examples.rs runs all that openapi.json has.
test("the examples are those of openapi.json, and one takes its address from an earlier call", async ({
  page,
  manifest,
  customer,
  agent,
  openApi,
}) => {
  await page.goto(`${manifest.web_url}/reference`);
  const commands = page.locator("details.tool .copy-field code");
  await expect(commands.first()).toBeAttached();
  const call = (tool, { client_request_id, ...body }) =>
    JSON.stringify([tool, body, typeof client_request_id]);
  const shown = (await commands.allTextContents()).map((command) => {
    const [, tool, body] = /tools\/(\w+)'.*-d '(.*)'$/s.exec(command);
    return call(tool, JSON.parse(body.replaceAll("'\\''", "'")));
  });
  const described = routes(openApi, "post").flatMap(([, { post }]) => {
    const { example, "x-earlier-calls": earlier } = post.requestBody.content["application/json"];
    return [...earlier.map((first) => call(first.tool, first.arguments)), call(post.operationId, example)];
  });
  expect(shown.sort()).toEqual(described.sort());

  const tool = "aml_address_risk";
  const account = await runExample(page, tool, customer, { label: `call 1 before ${tool}` });
  const edit = (command) => command.replace("<canonical_wallet from call 1>", account.data.canonical_wallet);
  const { result } = await agent.completion((await runExample(page, tool, customer, { edit })).data);

  expect(result.address).toBe(customer.wallet);
  await entry(page, tool).getByText("Fields of result").click();
  for (const name of Object.keys(result))
    await expect(
      entry(page, tool).locator(".field-tree .field-tree").getByText(name, { exact: true }).first(),
    ).toBeAttached();
  await field(page, "Filter tools").fill(tool);
  await expectPresentable(page, "reference-earlier-calls");
});
