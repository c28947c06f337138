// Permissions to spend so much in each period (ERC-7715), asked for and answered as in MetaMask.
import { isUpgraded, offerUpgrade } from "./batches.js";
import { askOrReject } from "./dialog.js";
import { INVALID_PARAMS, ProviderError, post, quantity } from "./endpoints.js";
import { CHAINS, requireConnected, session } from "./session.js";
import { dateOf, decimal, inCoins } from "./words.js";

const COIN_TYPE = "native-token-periodic";
const TYPES = ["erc20-token-periodic", COIN_TYPE];
const HOUR = 3_600;
const DAY = 86_400;
const SYMBOL = "0x95d89b41";
const DECIMALS = "0x313ce567";
const UPGRADE_PATIENCE_MS = 10_000;

/** The sandbox refuses what MetaMask refuses, and changes what it changes. @param {any} request */
async function makeGrant(request) {
  const from = requireConnected(request?.from ?? session.account);
  const chainId = Number(request?.chainId);
  if (!CHAINS.has(chainId))
    throw new ProviderError(INVALID_PARAMS, "This wallet knows only the sandbox chains.");
  const [grant] = await post("grant", { chain_id: chainId, from, requests: [request] });
  return grant;
}

/** @param {bigint} units @param {string} token @param {number} chainId */
async function inTokens(units, token, chainId) {
  const read = (data) => post("call", { chain_id: chainId, to: token, data });
  try {
    const [symbol, decimals] = await Promise.all([read(SYMBOL), read(DECIMALS)]);
    // A string is returned as a word for its place, a word for its length, and then its bytes.
    const [, length, ...words] = symbol.slice(2).match(/.{64}/g);
    const pairs = words.join("").match(/../g).slice(0, Number.parseInt(length, 16));
    const name = new TextDecoder().decode(Uint8Array.from(pairs, (pair) => Number.parseInt(pair, 16)));
    return `${decimal(units, Number(BigInt.asUintN(8, BigInt(decimals))))} ${name}`;
  } catch {
    return `${units} base units of the token below`;
  }
}

/** @param {number} seconds An hour, or whole days. */
function periodInWords(seconds) {
  if (seconds === HOUR) return "each hour";
  return seconds === DAY ? "each day" : `every ${seconds / DAY} days`;
}

/** @param {any} grant */
async function confirmGrant({ chainId: chain, from, to, permission, rules = [] }) {
  const chainId = Number(chain);
  const { tokenAddress, periodAmount, periodDuration, startTime, justification } = permission.data;
  const [isCoin, units] = [permission.type === COIN_TYPE, BigInt(periodAmount)];
  const amount = isCoin ? inCoins(units, chainId) : await inTokens(units, tokenAddress, chainId);
  const expiry = rules[0]?.data.timestamp;
  const until = expiry === undefined ? "until you revoke it" : `until ${dateOf(expiry)}`;
  await askOrReject({
    title: "Grant this permission?",
    lead: `The spender can take up to ${amount} from your account ${periodInWords(periodDuration)}, without asking you, ${until}.`,
    details: {
      Network: CHAINS.get(chainId).name,
      Account: from,
      Spender: to,
      ...(isCoin ? {} : { Token: tokenAddress }),
      Starts: dateOf(startTime),
      ...(justification ? { "The site’s reason": justification } : {}),
    },
  });
}

/** The account's next nonce is known only once a block has the upgrade. @param {string} from @param {number} chainId */
async function upgrade(from, chainId) {
  const hash = await post("send-calls", { chain_id: chainId, from, calls: [] });
  const deadline = Date.now() + UPGRADE_PATIENCE_MS;
  while (Date.now() < deadline && (await post("receipt", { chain_id: chainId, hash })) === null) {
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

/** @type {Record<string, (params: any[]) => Promise<unknown>>} */
export const grantMethods = {
  async wallet_getSupportedExecutionPermissions() {
    const chainIds = [...CHAINS.keys()].map(quantity);
    return Object.fromEntries(TYPES.map((type) => [type, { chainIds, ruleTypes: ["expiry"] }]));
  },

  /** The grants are made first, so that each prompt shows the terms as granted. Refusing one withholds them all. */
  async wallet_requestExecutionPermissions(requests) {
    if (!Array.isArray(requests) || requests.length === 0)
      throw new ProviderError(INVALID_PARAMS, "There must be at least one request.");
    const grants = await Promise.all(requests.map(makeGrant));
    for (const grant of grants) await confirmGrant(grant);
    const [{ from }] = grants;
    for (const chainId of new Set(grants.map((grant) => Number(grant.chainId)))) {
      // MetaMask grants even if the upgrade is refused or fails, though nobody can use the grant until one succeeds.
      if (!(await isUpgraded(from, chainId)) && (await offerUpgrade(from, chainId)))
        await upgrade(from, chainId).catch(() => {});
    }
    return grants;
  },
};
