// What a person sees and does on the pages, found by role and wording.
import { expect } from "@playwright/test";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name });
export const signButton = (page) =>
  page.getByRole("button", { name: /^Sign(:| step| to approve| the listing| the offer)/ });
export const permission = (page, name) => page.getByRole("checkbox", { name });
export const card = (page, name) => page.getByRole("region", { name });
export const field = (page, name) => page.getByRole("textbox", { name });
export const toggle = (page, name) => page.getByRole("switch", { name });
export const steps = (page) => page.getByRole("list", { name: "Steps" }).getByRole("listitem");
export const walletDialog = (page) => page.getByRole("dialog", { name: "Sandbox Wallet" });

/** The value beside a label. */
export function fact(scope, label) {
  return scope.locator(`dt:text-is("${label}") + dd`);
}

/** The part of the preview under a heading such as "You pay". */
export function effect(page, lead) {
  return page.locator("section").filter({ has: heading(page, lead) });
}

/** For an unattended customer this is not `wallet`, which is the embedded one. */
export const signInWallet = (customer) => privateKeyToAddress(customer.sign_in_key);

/** Without a customer, picks the one that a newcomer is told to. */
export async function connectWallet(page, customer) {
  await button(page, "Sandbox Wallet").click();
  const name = customer ? signInWallet(customer) : "Confirming customer 1 ";
  await walletDialog(page).getByRole("button", { name }).click();
}

export async function signIn(page, customer) {
  await connectWallet(page, customer);
  await signMessage(page);
  await expect(page.getByText("Signed in as")).toBeAttached();
}

export async function answerWallet(page, question, answer) {
  await button(walletDialog(page).filter({ hasText: question }), answer).click();
}

export function signMessage(page) {
  return answerWallet(page, "Sign this message?", "Confirm");
}

export function confirmInWallet(page) {
  return answerWallet(page, "Send this transaction?", "Confirm");
}

/** From the next load on, the Sandbox Wallet has neither batches nor permissions. */
export function makeWalletPlain(page) {
  return page.addInitScript(() => localStorage.setItem("sandbox-wallet.plain", "1"));
}

export async function openLink(page, action, customer) {
  await page.goto(action.signing_url);
  await signIn(page, customer);
}

export async function sign(page) {
  await signButton(page).click();
  await confirmInWallet(page);
}

export async function countersign(page) {
  await button(page, "Sign to approve").click();
  await answerWallet(page, "Sign this data?", "Confirm");
}

/** `section` is its title in the account page's navigation. */
export async function openAccount(page, { web_url }, customer, section) {
  await page.goto(new URL("/account", web_url).href);
  await signIn(page, customer);
  if (section) await openSection(page, section);
}

export function openSection(page, name) {
  return page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name }).click();
}

/** Gives the browser a second wallet, "New Wallet", that no account has. It signs any message without asking. */
export async function installNewWallet(page) {
  const account = privateKeyToAccount(generatePrivateKey());
  await page.exposeFunction("signAsNewWallet", (raw) => account.signMessage({ message: { raw } }));
  await page.addInitScript((address) => {
    const answers = {
      eth_accounts: () => [address],
      eth_requestAccounts: () => [address],
      eth_chainId: () => "0x7a69",
      personal_sign: ([message]) => window.signAsNewWallet(message),
    };
    async function request({ method, params }) {
      if (method in answers) return answers[method](params);
      throw Object.assign(new Error(`New Wallet does not support ${method}.`), { code: 4200 });
    }
    const detail = {
      info: { uuid: crypto.randomUUID(), name: "New Wallet", rdns: "test.new-wallet", icon: "" },
      provider: { request, on() {}, removeListener() {} },
    };
    const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
    addEventListener("eip6963:requestProvider", announce);
  }, account.address);
  return account.address;
}
