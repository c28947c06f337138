// The sandbox wallet's prompt. It lives in a shadow root, so that its styles and the page's stay apart.
import { ProviderError, USER_REJECTED } from "./endpoints.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} [lead] What confirming does, in a sentence or two.
 * @property {Record<string, string>} [details] What the person is asked to confirm, by label.
 * @property {{ label: string, address: string }[]} [choices] Accounts to choose from, in place of a confirmation.
 */

/** @type {Promise<unknown>} */
let previous = Promise.resolve();

/**
 * Shows the question once earlier ones are answered.
 * @param {Question} question
 * @returns {Promise<string | null>} The chosen address, "confirmed", or null if the person cancelled.
 */
export function ask(question) {
  const answer = previous.then(() => show(question));
  previous = answer.catch(() => {});
  return answer;
}

/** @param {Question} question */
export async function askOrReject(question) {
  const answer = await ask(question);
  if (answer === null) throw new ProviderError(USER_REJECTED, "You cancelled the request.");
  return answer;
}

/** @param {Question} question */
async function show({ title, lead, details = {}, choices }) {
  const rows = Object.entries(details).flatMap(([label, text]) => [
    element("dt", {}, label),
    element("dd", {}, text),
  ]);
  const accounts = choices?.map(({ label, address }) =>
    element("button", { value: address }, element("b", {}, label), " ", element("code", {}, address)),
  );
  const cancel = element("button", { value: "", autofocus: true }, "Cancel");
  const confirm = element("button", { value: "confirmed", className: "primary" }, "Confirm");
  const form = element(
    "form",
    { method: "dialog" },
    element(
      "p",
      { className: "brand" },
      element("b", {}, "Sandbox Wallet"),
      element("span", {}, "Play money"),
    ),
    element("h2", {}, title),
    ...(lead ? [element("p", { className: "lead" }, lead)] : []),
    accounts
      ? element("div", { className: "accounts" }, ...accounts)
      : element("dl", { tabIndex: 0 }, ...rows),
    element("p", { className: "note" }, "These funds are play money on a chain that runs on this computer."),
    element("div", { className: "actions" }, ...(accounts ? [cancel] : [cancel, confirm])),
  );
  const dialog = element("dialog", {}, form);
  dialog.setAttribute("aria-label", "Sandbox Wallet");

  const styles = element("link", { rel: "stylesheet", href: "/sandbox/dialog.css" });
  const host = element("div", {});
  host.attachShadow({ mode: "open" }).append(styles, dialog);
  await new Promise((resolve) => {
    styles.onload = styles.onerror = resolve;
    document.body.append(host);
  });
  await new Promise((resolve) => {
    dialog.onclose = resolve;
    dialog.showModal();
  });
  host.remove();
  return dialog.returnValue || null;
}

/**
 * Strings become text nodes, so nothing that a page passes is read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {...(Node | string)} children
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
