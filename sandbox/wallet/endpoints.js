// How the wallet reaches the sandbox process, and the errors that it gives a page.

export const USER_REJECTED = 4001;
export const UNAUTHORIZED = 4100;
export const UNSUPPORTED_METHOD = 4200;
export const UNKNOWN_CHAIN = 4902;
export const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const EXECUTION_REVERTED = 3;
const WOULD_REVERT = 422;

export class ProviderError extends Error {
  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} endpoint @param {object} body */
export async function post(endpoint, body = {}) {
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

/** @param {number | bigint} value */
export function quantity(value) {
  return `0x${value.toString(16)}`;
}
