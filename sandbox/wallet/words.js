// What a page asks for, in words for the wallet's prompts.
import { CHAINS, session } from "./session.js";

/** @param {bigint} units @param {number} decimals */
export function decimal(units, decimals) {
  const digits = units.toString().padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  return `${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}

/** @param {bigint} wei @param {number} chainId */
export function inCoins(wei, chainId) {
  return `${decimal(wei, 18)} ${CHAINS.get(chainId).coin}`;
}

/** @param {number | string} seconds A Unix time. */
export function dateOf(seconds) {
  return new Date(Number(seconds) * 1000).toLocaleString();
}

/**
 * @param {{ to: string, value: string, data: string }} call @param {number} chainId
 * @returns {[string, string][]}
 */
export function callRows({ to, value, data }, chainId) {
  const rows = [
    ["To", to],
    ["Value", inCoins(BigInt(value), chainId)],
  ];
  return data === "0x" ? rows : [...rows, ["Data", `${data.slice(0, 10)}… (${(data.length - 2) / 2} bytes)`]];
}

/** @param {any} typedData An EIP-712 document. @returns {[string, string][]} */
export function documentRows({ domain, types, primaryType, message }) {
  const isOrder = domain.name === "Seaport" && ["OrderComponents", "BulkOrder"].includes(primaryType);
  return [
    ["Type", domain.name ? `${primaryType}, for ${domain.name}` : primaryType],
    ...(isOrder ? seaportRows(message) : typedRows(types, primaryType, message, "")),
  ];
}

/**
 * One row for each value that the signature covers. A field that its type does not declare is not signed.
 * @param {Record<string, { name: string, type: string }[]>} types
 * @param {string} type @param {any} value @param {string} label
 * @returns {[string, string][]}
 */
function typedRows(types, type, value, label) {
  if (Array.isArray(value)) {
    const itemType = type.replace(/\[\d*\]$/, "");
    if (value.length === 0) return [[label, "None"]];
    return value.flatMap((item, index) => typedRows(types, itemType, item, `${label} ${index + 1}`));
  }
  if (!Object.hasOwn(types, type)) return [[label, String(value)]];
  return types[type].flatMap(({ name, type: fieldType }) =>
    typedRows(types, fieldType, value?.[name], label ? `${label} › ${name}` : inWords(name)),
  );
}

/** One of the things that a Seaport order gives or asks for. @param {any} item */
function seaportItem({ itemType, token, identifierOrCriteria, startAmount }) {
  const amount = BigInt(startAmount);
  if (Number(itemType) === 0) return inCoins(amount, session.chainId);
  if (Number(itemType) === 1) return `${amount} base units of the token ${token}`;
  const which = Number(itemType) > 3 ? "any item" : `item #${BigInt(identifierOrCriteria)}`;
  return `${amount === 1n ? "" : `${amount} × `}${which} of ${token}`;
}

/**
 * What each order gives, asks for and when it ends. Blank orders only fill out a bulk order's tree.
 * @param {any} message @returns {[string, string][]}
 */
function seaportRows(message) {
  const orders = [message.tree ?? message].flat(Infinity).filter(({ offer }) => offer.length > 0);
  return orders.flatMap(({ offerer, offer, consideration, endTime }, index) => {
    const label = (words) => (orders.length > 1 ? `Order ${index + 1} › ${words}` : words);
    const asked = consideration.map((item) => {
      const isOwn = item.recipient.toLowerCase() === offerer.toLowerCase();
      return `${seaportItem(item)} to ${isOwn ? "you" : item.recipient}`;
    });
    return [
      [label("You give"), offer.map(seaportItem).join(", and ")],
      [label("In return for"), asked.join(", and ")],
      [label("Until"), dateOf(endTime)],
    ];
  });
}

/** "mostThatLeaves" becomes "Most that leaves". @param {string} name */
function inWords(name) {
  const words = name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}
