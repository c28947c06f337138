import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/chromium.js";

const WITH_OWN_SANDBOX =
  /\/(chains|first-run|halted-chain|notices|operator|privy[\w-]*|walletconnect|webhook|x)\.spec\.js$/;

export default defineConfig({
  // Each has a sandbox to itself, since tests compare a quote with its outcome to the last unit. With one more than
  // two cores, the cores stay busy while a test waits for a block or a refresh.
  workers: 3,
  forbidOnly: Boolean(process.env.CI),
  // Only a failure waits this long.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    launchOptions,
    viewport: { width: 1100, height: 720 },
    // With no GPU, a spinner keeps a core busy.
    reducedMotion: "reduce",
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
  },
  projects: [
    // One worker, so that each of these sandboxes starts once.
    { name: "own sandbox", testMatch: WITH_OWN_SANDBOX, workers: 1 },
    {
      name: "shared sandbox",
      testIgnore: WITH_OWN_SANDBOX,
      // A debug build is slow to compress the pages' scripts for every test. The other project loads them compressed.
      use: { extraHTTPHeaders: { "accept-encoding": "identity" } },
    },
  ],
});
