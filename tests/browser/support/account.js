import { expect } from "@playwright/test";
import { privateKeyToAccount } from "viem/accounts";

/** Makes a change as the signed-in page would, with no clicks. */
export async function changeAccount(page, customer, change) {
  const { origin } = new URL(page.url());
  async function post(path, data) {
    const response = await page.request.post(`${origin}/api/account/${path}`, { data, headers: { origin } });
    expect(response.ok(), await response.text()).toBe(true);
    return response.json();
  }
  const { message_to_sign: message } = await post("change", change);
  if (message === null) return;
  const signature = await privateKeyToAccount(customer.sign_in_key).signMessage({ message });
  await post("confirm", { message, signature });
}

/** What the server has, under /api/account. */
export async function readAccount(page, path = "") {
  return (await page.request.get(new URL(`/api/account${path}`, page.url()).href)).json();
}

/**
 * Two clicks on one spot, the second once the page has answered the first. With a `clickCount` of 1, the browser does
 * not count them as a double click, as when they are slow or are taps.
 */
export async function clickTwice(page, target, answered, clickCount = 2) {
  await target.hover();
  await page.mouse.down();
  await page.mouse.up();
  await answered();
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}
