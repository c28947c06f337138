import { test as base, expect } from "@playwright/test";
import { Agent } from "./agent.js";
import { Chain } from "./chain.js";
import { OAuthApp } from "./oauth-app.js";
import { Sandbox } from "./sandbox.js";
import { SharedSandbox } from "./shared-sandbox.js";

export { expect };

function takeCustomer({ customers }, kind) {
  const customer = customers[kind].shift();
  if (!customer) throw new Error("Every customer is taken. Start this sandbox with more --customers.");
  return customer;
}

/** A fixture that makes any number of things, and disposes of them after the test. */
async function provideFactory(use, make, dispose) {
  const made = [];
  await use((...args) => {
    made.push(make(...args));
    return made.at(-1);
  });
  await Promise.all(made.map(dispose));
}

export const test = base.extend({
  /** Fails the test on an uncaught error or a breach of the content security policy, in any tab. */
  context: async ({ context }, use) => {
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    await context.exposeFunction("reportViolation", (violation) => faults.push(violation));
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI, sourceFile }) =>
        window.reportViolation(`${sourceFile} broke ${violatedDirective} with ${blockedURI}`),
      );
    });
    // React reports an error that a boundary caught only to the console. Refused requests are logged there too.
    context.on("console", (message) => {
      const isRefusedRequest = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusedRequest) faults.push(message.text());
    });
    await use(context);
    expect(faults, "page errors and policy violations").toEqual([]);
  },

  sharedSandbox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const shared = new SharedSandbox();
      await use(shared);
      await shared.stop();
    },
    { scope: "worker" },
  ],
  // The first start downloads the makers' packages.
  manifest: [async ({ sharedSandbox }, use) => use(await sharedSandbox.manifest()), { timeout: 300_000 }],
  robinhood: ({ manifest }, use) => use(new Chain(manifest.chains.robinhood)),
  bnb: ({ manifest }, use) => use(new Chain(manifest.chains.bnb)),
  /** Which list of sandbox.json `customer` comes from. */
  customerKind: ["confirming", { option: true }],
  customer: ({ manifest, customerKind }, use) => use(takeCustomer(manifest, customerKind)),
  stranger: ({ manifest }, use) => use(takeCustomer(manifest, "confirming")),

  /** The customer's AI client, connected with an API key. */
  agent: async ({ manifest, customer }, use) => {
    const agent = await new Agent().connectWithKey(manifest.mcp_url, customer.api_key);
    await use(agent);
    await agent.client.close();
  },

  newApp: ({ manifest }, use) =>
    provideFactory(
      use,
      ({ mcpUrl = manifest.mcp_url, ...options } = {}) => new OAuthApp(mcpUrl, options),
      (app) => app.close(),
    ),

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  newSandbox: ({}, use) =>
    provideFactory(
      use,
      (args, options) => new Sandbox(args, options),
      (sandbox) => sandbox.stop(),
    ),
});
