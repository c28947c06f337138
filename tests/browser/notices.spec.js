import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { Agent } from "./support/agent.js";
import { expectPresentable, PHONE } from "./support/appearance.js";
import { execute } from "./support/database.js";
import { test as base, expect } from "./support/fixtures.js";
import { button, card, heading, openAccount, signMessage, walletDialog } from "./support/pages.js";
import { deliver, PushService } from "./support/push.js";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  pushService: async ({}, use) => {
    const service = await new PushService().start();
    await use(service);
    service.stop();
  },
  /** Only enough for the page. The Rust tests check each request. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  telegram: async ({}, use) => {
    const updates = [];
    const results = {
      getMe: () => ({ username: "notices_bot" }),
      getUpdates: () => pause(100).then(() => updates.splice(0)),
      sendMessage: () => ({}),
    };
    const server = createServer(async (request, response) => {
      await json(request);
      response.end(JSON.stringify({ ok: true, result: await results[request.url.split("/").at(-1)]() }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    await use({ updates, settings: { TELEGRAM_BOT_TOKEN: "1:token", TELEGRAM_API_URL: url } });
    server.close();
  },
  manifest: [
    async ({ newSandbox, pushService, telegram }, use) => {
      const env = { ...pushService.settings, ...telegram.settings };
      await use(await newSandbox(["dev", "--port", "0"], { env }).ready());
    },
    { timeout: 300_000 },
  ],
});

test.use({ viewport: PHONE });

const badge = (page) => page.getByRole("navigation").getByRole("link", { name: "Notices" });

/** A headless browser has nowhere to show a notification and nobody to tap it, so this notes what the worker asks for. */
function watchNotifications() {
  self.shown = [];
  self.registration.showNotification = async (title, options) => self.shown.push({ title, ...options });
  self.tap = (notification) =>
    new Promise((opened) => {
      self.clients.openWindow = async (url) => opened(url);
      const parts = { notification: { ...notification, close() {} }, waitUntil() {} };
      self.dispatchEvent(Object.assign(new Event("notificationclick"), parts));
    });
}

test("a phone is added with a signature, and a link that waits is pushed to it", async ({
  page,
  context,
  manifest,
  customer,
  pushService,
}) => {
  const devices = card(page, "Push notifications");
  await pushService.install(page);
  await context.grantPermissions(["notifications"]);
  await openAccount(page, manifest, customer, "Notices");
  await button(page, "Turn on for this device").dblclick();
  await expect(walletDialog(page)).toContainText("Send my notices to the device");
  await signMessage(page);
  await expect(devices.getByText("This device", { exact: true })).toBeVisible();
  await page.reload();
  await expect(devices.getByText("This device", { exact: true })).toBeVisible();
  await expect(button(page, "Turn on for this device")).toHaveCount(0);

  const agent = await new Agent().connectWithKey(manifest.mcp_url, customer.api_key);
  const action = await agent.ask("token_transfer", "send 5 USDG to savings");
  await agent.client.close();
  const serverKey = await page.evaluate(() => localStorage.getItem("subscribed with"));
  const titles = () => pushService.messages(serverKey).map((message) => JSON.parse(message).title);
  await expect.poll(titles).toEqual(["A channel was added", "Waiting for your signature"]);

  const [worker] = context.serviceWorkers();
  await worker.evaluate(watchNotifications);
  await deliver(page, pushService.messages(serverKey)[1]);
  await expect
    .poll(() => worker.evaluate(() => self.shown))
    .toMatchObject([{ title: "Waiting for your signature", body: expect.stringContaining("5 USDG") }]);
  expect(await worker.evaluate(() => self.tap(self.shown[0]))).toBe(action.signing_url);

  await button(devices, "Send a test").click();
  await expect(devices.getByRole("listitem").first()).toContainText("A testDelivered");
  await expect(card(page, "Inbox").getByRole("link", { name: "Waiting for your signature" })).toBeVisible();
  await expect(badge(page)).toHaveText("Notices4 unread");
  await expectPresentable(page, "notices-device");
  const app = await (await page.request.get(new URL("/manifest.webmanifest", page.url()).href)).json();
  for (const { src, type } of app.icons) {
    expect((await page.request.get(new URL(src, page.url()).href)).headers()["content-type"]).toBe(type);
  }
  await card(page, "Inbox").getByRole("link", { name: "Waiting for your signature" }).click();
  await expect(page).toHaveURL(action.signing_url);
});

test("the inbox is read and chosen from, Telegram is linked, and an iPhone is told what it needs", async ({
  page,
  manifest,
  customer,
  telegram,
}) => {
  await page.addInitScript(() => {
    delete window.PushManager;
    Object.defineProperty(navigator, "userAgent", { value: "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15" });
  });
  const content = {
    title: "<b>MEME</b> fell",
    body: `${"W".repeat(60)} is at $1.`,
    path: "/account/orders",
    data: {},
  };
  await execute(manifest, "delete from notices");
  await execute(
    manifest,
    "insert into notices (customer_id, kind, content, due_at) select id, 'alert.triggered', $1, null from customers, generate_series(1, 12)",
    content,
  );
  const inbox = card(page, "Inbox");
  await openAccount(page, manifest, customer, "Notices");
  await expect(card(page, "Push notifications")).toContainText("Add to Home Screen");
  await expect(badge(page)).toHaveText("Notices12 unread");
  await expect(inbox.getByRole("link", { name: content.title })).toHaveCount(10);
  await button(inbox, "Older").click();
  await expect(inbox.getByRole("listitem")).toHaveCount(2);
  await button(inbox, "Mark as read").first().click();
  await expect(badge(page)).toHaveText("Notices11 unread");

  await inbox.getByText("Choose notices").click();
  const choice = (name) => inbox.getByRole("checkbox", { name });
  await choice("A completed action is final").click();
  await choice("A key is made").click();
  await choice("An order ends").click();
  await button(inbox, "Save the choices").click();
  await expect(walletDialog(page)).toContainText(
    /Stop sending.*An order ends.*A key is made.*Start sending/s,
  );
  await signMessage(page);
  await expect(badge(page)).toHaveText("Notices12 unread");

  await button(page, "Link Telegram").click();
  await signMessage(page);
  const link = await page.getByRole("link", { name: "Open Telegram" }).getAttribute("href");
  await expectPresentable(page, "notices-choices");
  const [, code] = /^https:\/\/t\.me\/notices_bot\?start=(.+)$/.exec(link);
  const chat = { id: 7, type: "private", username: "the_owner" };
  telegram.updates.push({ update_id: 1, message: { chat, text: `/start ${code}` } });
  await expect(heading(page, "@the_owner")).toBeVisible();
  await expect(page.getByRole("link", { name: "Open Telegram" })).toHaveCount(0);

  await page.reload();
  await button(inbox, "Newer").click();
  await button(inbox, "Mark all as read").dblclick();
  await expect(badge(page)).toHaveText("Notices");
  await page.reload();
  await expect(inbox.getByRole("listitem")).toHaveCount(10);
  await expect(inbox.getByText("New", { exact: true })).toHaveCount(0);
  await inbox.getByText("Choose notices").click();
  await expect(choice("A key is made")).not.toBeChecked();
  await expect(choice("An order ends")).not.toBeChecked();
  await expect(choice("A completed action is final")).toBeChecked();
});
