// Making grants on the account page, as a person does.
import { expect } from "@playwright/test";
import { readAccount } from "./account.js";
import { answerWallet, button, card, confirmInWallet, field } from "./pages.js";

export const grantsCard = (page) => card(page, "Grants from your own wallet");
export const grantRow = (page, name) => grantsCard(page).getByRole("region", { name });
export const grantPermission = (page) => answerWallet(page, "Grant this permission?", "Confirm");
export const upgradeWallet = (page) => answerWallet(page, "Switch to a smart account", "Confirm");

/** Makes the Sandbox Wallet one that has no ERC-7715. Call it before the page is opened. */
export function usePlainWallet(page) {
  return page.addInitScript(() => localStorage.setItem("sandbox-wallet.plain", "1"));
}

/** Gives a list that gains the title of each prompt that the Sandbox Wallet shows. Call it before the page is opened. */
export async function recordPrompts(page) {
  const titles = [];
  await page.exposeFunction("notePrompt", (title) => titles.push(title));
  await page.addInitScript(() => {
    const { showModal } = HTMLDialogElement.prototype;
    HTMLDialogElement.prototype.showModal = function () {
      window.notePrompt(this.querySelector("h2").textContent);
      showModal.call(this);
    };
  });
  return titles;
}

/** Up to the review of its terms. */
export async function reviewGrant(page, token, amount) {
  await button(page, "Make a grant").click();
  await field(page, "Token").fill(token);
  await field(page, "Amount").fill(amount);
  await button(page, "Review the grant").click();
}

/** A wallet's first periodic grant, with its upgrade and its gas float. */
export async function makeFirstGrant(page, token, amount) {
  await reviewGrant(page, token, amount);
  await button(page, "Grant it").click();
  await grantPermission(page);
  await upgradeWallet(page);
  await confirmInWallet(page);
  await expect(grantRow(page, token).getByRole("status")).toHaveText("Live");
  await expect(button(page, "Make a grant")).toBeEnabled();
}

/** The account's only spender, as the server has it. */
export async function readSpender(page) {
  const spenders = await readAccount(page, "/grants");
  expect(spenders).toHaveLength(1);
  return spenders[0];
}
