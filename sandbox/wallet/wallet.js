// The sandbox's wallet: an EIP-1193 provider, announced through EIP-6963. The keys stay in the sandbox process.
import { ask } from "./dialog.js";

const STORAGE_KEY = "countersign.sandbox-wallet";
const FIRST_CHAIN = 31337;
const CHAINS = new Map([
  [31337, { name: "Robinhood Chain (test)", coin: "ETH" }],
  [31338, { name: "BNB Chain (test)", coin: "BNB" }],
]);
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96"><rect width="96" height="96" rx="22" fill="#f2b544"/><path d="M33 40a15 17 0 0 1 30 0" fill="none" stroke="#3b2a06" stroke-width="5"/><path d="M24 40h48l-7 35H31z" fill="#3b2a06"/></svg>`;

const USER_REJECTED = 4001;
const UNAUTHORIZED = 4100;
const UNSUPPORTED_METHOD = 4200;
const UNKNOWN_CHAIN = 4902;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const EXECUTION_REVERTED = 3;
const WOULD_REVERT = 422;

class ProviderError extends Error {
  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {{ account: string | null, chainId: number }} */
const session = loadSession();
/** @type {Map<string, Set<(value: unknown) => void>>} */
const listeners = new Map();

function loadSession() {
  try {
    const { account, chainId } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
    return {
      account: typeof account === "string" ? account : null,
      chainId: CHAINS.has(chainId) ? chainId : FIRST_CHAIN,
    };
  } catch {
    return { account: null, chainId: FIRST_CHAIN };
  }
}

/** @param {Partial<typeof session>} change */
function updateSession(change) {
  const before = { ...session };
  Object.assign(session, change);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(session));
  } catch {
    // Where storage is blocked, the connection lasts as long as the page.
  }
  if (session.account !== before.account) emit("accountsChanged", session.account ? [session.account] : []);
  if (session.chainId !== before.chainId) emit("chainChanged", quantity(session.chainId));
}

/** @param {string} event @param {unknown} value */
function emit(event, value) {
  for (const listener of listeners.get(event) ?? []) queueMicrotask(() => listener(value));
}

/** @param {"accounts" | "sign" | "sign-typed" | "send"} endpoint @param {object} body */
async function post(endpoint, body = {}) {
  const response = await fetch(`/sandbox/${endpoint}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response.json();
  const error = new ProviderError(INTERNAL_ERROR, await response.text());
  // Wallets wrap the node's own error, as `data`.
  if (response.status !== WOULD_REVERT) throw error;
  throw Object.assign(error, { data: { code: EXECUTION_REVERTED, message: "execution reverted" } });
}

/** @param {import("./dialog.js").Question} question */
async function askOrReject(question) {
  const answer = await ask(question);
  if (answer === null) throw new ProviderError(USER_REJECTED, "You cancelled the request.");
  return answer;
}

/** @returns {Promise<string[]>} */
async function connectedAccounts() {
  // The remembered account may belong to another data folder that was served on this address.
  if (session.account && !(await post("accounts")).includes(session.account))
    updateSession({ account: null });
  return session.account ? [session.account] : [];
}

/** The sandbox's accounts alternate between its two kinds of customer. @param {number} index */
function customerLabel(index) {
  return `${index % 2 === 0 ? "Confirming" : "Unattended"} customer ${Math.floor(index / 2) + 1}`;
}

async function connect() {
  /** @type {string[]} */
  const accounts = await post("accounts");
  if (accounts.length === 0) throw new ProviderError(UNAUTHORIZED, "This sandbox has no wallets.");
  const choices = accounts.map((address, index) => ({ label: customerLabel(index), address }));
  const account = await askOrReject({ title: "Choose an account", choices });
  updateSession({ account });
  return [account];
}

/** @param {unknown} address */
function requireConnected(address) {
  if (session.account?.toLowerCase() !== String(address).toLowerCase()) {
    throw new ProviderError(UNAUTHORIZED, "That account is not the connected one.");
  }
  return session.account;
}

/** @param {number | bigint} value */
function quantity(value) {
  return `0x${value.toString(16)}`;
}

/** @param {bigint} wei */
function formatCoins(wei) {
  const digits = wei.toString().padStart(19, "0");
  return `${digits.slice(0, -18)}.${digits.slice(-18)}`.replace(/\.?0*$/, "");
}

/** Pages pass a message as hexadecimal bytes or as plain text. @param {string} message */
function messageBytes(message) {
  if (!/^0x([0-9a-f]{2})*$/i.test(message)) return new TextEncoder().encode(message);
  return Uint8Array.from(message.slice(2).match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** Pages pass EIP-712 data as JSON text or as an object. @param {unknown} given */
function parseTypedData(given) {
  try {
    const typedData = typeof given === "string" ? JSON.parse(given) : given;
    if (typedData.domain && typedData.types[typedData.primaryType] && typedData.message) return typedData;
  } catch {
    // Refused below, like any other malformed data.
  }
  throw new ProviderError(INVALID_PARAMS, "That is not EIP-712 typed data.");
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
  if (Number(itemType) === 0) return `${formatCoins(amount)} ${CHAINS.get(session.chainId).coin}`;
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
      [label("Until"), new Date(Number(endTime) * 1000).toLocaleString()],
    ];
  });
}

/** "mostThatLeaves" becomes "Most that leaves". @param {string} name */
function inWords(name) {
  const words = name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @type {Record<string, (params: any[]) => Promise<unknown>>} */
const methods = {
  eth_accounts: connectedAccounts,

  async eth_chainId() {
    return quantity(session.chainId);
  },

  async eth_requestAccounts() {
    const accounts = await connectedAccounts();
    return accounts.length > 0 ? accounts : connect();
  },

  async wallet_requestPermissions() {
    const caveats = [{ type: "restrictReturnedAccounts", value: await connect() }];
    return [{ invoker: location.origin, parentCapability: "eth_accounts", caveats }];
  },

  async wallet_revokePermissions() {
    updateSession({ account: null });
    return null;
  },

  async wallet_switchEthereumChain([target]) {
    const chainId = Number(target?.chainId);
    if (!CHAINS.has(chainId))
      throw new ProviderError(UNKNOWN_CHAIN, "This wallet knows only the sandbox chains.");
    updateSession({ chainId });
    return null;
  },

  async personal_sign([message, address]) {
    const account = requireConnected(address);
    if (typeof message !== "string") throw new ProviderError(INVALID_PARAMS, "The message must be a string.");
    const bytes = messageBytes(message);
    const details = { Account: account, Message: new TextDecoder().decode(bytes) };
    await askOrReject({ title: "Sign this message?", details });
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return post("sign", { account, message: `0x${hex}` });
  },

  async eth_signTypedData_v4([address, given]) {
    const account = requireConnected(address);
    const typedData = parseTypedData(given);
    const { domain, types, primaryType, message } = typedData;
    const isOrder = domain.name === "Seaport" && ["OrderComponents", "BulkOrder"].includes(primaryType);
    const details = {
      Account: account,
      Type: domain.name ? `${primaryType}, for ${domain.name}` : primaryType,
      ...Object.fromEntries(isOrder ? seaportRows(message) : typedRows(types, primaryType, message, "")),
    };
    await askOrReject({ title: "Sign this data?", details });
    return post("sign-typed", { account, typed_data: typedData });
  },

  async eth_sendTransaction([transaction]) {
    const from = requireConnected(transaction?.from);
    const { chainId } = session;
    if (!transaction.to) throw new ProviderError(INVALID_PARAMS, "This wallet does not create contracts.");
    if (Number(transaction.chainId ?? chainId) !== chainId) {
      throw new ProviderError(INVALID_PARAMS, "The transaction is for another chain. Switch to it first.");
    }
    const { to } = transaction;
    const value = BigInt(transaction.value ?? 0);
    const data = transaction.data ?? transaction.input ?? "0x";
    const { name, coin } = CHAINS.get(chainId);
    const details = { Network: name, From: from, To: to, Value: `${formatCoins(value)} ${coin}` };
    if (data !== "0x") details.Data = `${data.slice(0, 10)}… (${(data.length - 2) / 2} bytes)`;
    await askOrReject({ title: "Send this transaction?", details });
    return post("send", { chain_id: chainId, from, to, value: quantity(value), data });
  },
};

const provider = {
  /** @param {{ method: string, params?: unknown[] }} request */
  async request({ method, params }) {
    if (!Object.hasOwn(methods, method)) {
      throw new ProviderError(UNSUPPORTED_METHOD, `The sandbox wallet does not support ${method}.`);
    }
    return methods[method](params ?? []);
  },

  /** @param {string} event @param {(value: unknown) => void} listener */
  on(event, listener) {
    listeners.set(event, (listeners.get(event) ?? new Set()).add(listener));
    return provider;
  },

  /** @param {string} event @param {(value: unknown) => void} listener */
  removeListener(event, listener) {
    listeners.get(event)?.delete(listener);
    return provider;
  },
};

const info = Object.freeze({
  uuid: crypto.randomUUID(),
  name: "Sandbox Wallet",
  rdns: "dev.countersign.sandbox",
  icon: `data:image/svg+xml,${encodeURIComponent(ICON)}`,
});

function announce() {
  dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail: Object.freeze({ info, provider }) }));
}

addEventListener("eip6963:requestProvider", announce);
announce();
