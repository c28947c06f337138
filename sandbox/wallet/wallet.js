// The sandbox's wallet: an EIP-1193 provider, announced through EIP-6963. The keys stay in the sandbox process.
import { batchMethods } from "./batches.js";
import { askOrReject } from "./dialog.js";
import {
  INVALID_PARAMS,
  ProviderError,
  post,
  quantity,
  UNAUTHORIZED,
  UNKNOWN_CHAIN,
  UNSUPPORTED_METHOD,
} from "./endpoints.js";
import { grantMethods } from "./grants.js";
import { CHAINS, isPlain, listeners, requireConnected, session, updateSession } from "./session.js";
import { callRows, documentRows } from "./words.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96"><rect width="96" height="96" rx="22" fill="#f2b544"/><path d="M33 40a15 17 0 0 1 30 0" fill="none" stroke="#3b2a06" stroke-width="5"/><path d="M24 40h48l-7 35H31z" fill="#3b2a06"/></svg>`;

/** @returns {Promise<string[]>} */
async function connectedAccounts() {
  // The remembered account may belong to another data folder that was served on this address.
  if (session.account && !(await post("accounts")).some(({ address }) => address === session.account))
    updateSession({ account: null });
  return session.account ? [session.account] : [];
}

async function connect() {
  /** @type {{ label: string, address: string }[]} */
  const choices = await post("accounts");
  if (choices.length === 0) throw new ProviderError(UNAUTHORIZED, "This sandbox has no wallets.");
  const account = await askOrReject({ title: "Choose an account", choices });
  updateSession({ account });
  return [account];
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

/** @type {Record<string, (params: any[]) => Promise<unknown>>} */
const plainMethods = {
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
    const details = { Account: account, ...Object.fromEntries(documentRows(typedData)) };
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
    const call = {
      to: transaction.to,
      value: quantity(BigInt(transaction.value ?? 0)),
      data: transaction.data ?? transaction.input ?? "0x",
    };
    const rows = Object.fromEntries(callRows(call, chainId));
    const details = { Network: CHAINS.get(chainId).name, From: from, ...rows };
    await askOrReject({ title: "Send this transaction?", details });
    return post("send", { chain_id: chainId, from, ...call });
  },
};

const provider = {
  /** @param {{ method: string, params?: unknown[] }} request */
  async request({ method, params }) {
    const methods = isPlain() ? plainMethods : { ...plainMethods, ...batchMethods, ...grantMethods };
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
