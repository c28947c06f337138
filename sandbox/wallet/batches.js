// Several calls in one transaction (EIP-5792), which an account can make once it is a smart account (EIP-7702).
import { ask, askOrReject } from "./dialog.js";
import { INVALID_PARAMS, ProviderError, post, quantity } from "./endpoints.js";
import { CHAINS, requireConnected, session } from "./session.js";
import { callRows } from "./words.js";

const VERSION = "2.0.0";
const MOST_CALLS = 10;

const UNSUPPORTED_CAPABILITY = 5700;
const UNSUPPORTED_CHAIN = 5710;
const UNKNOWN_BATCH = 5730;
const BATCH_TOO_LARGE = 5740;
const UPGRADE_REJECTED = 5750;

const PENDING = 100;
const CONFIRMED = 200;
const REVERTED = 500;

/** A batch's id is its transaction's hash and then its chain. As in other wallets, it is no hash itself. */
const BATCH_ID = /^(0x[0-9a-f]{64})([0-9a-f]+)$/;

/** @param {string} from @param {number} chainId @returns {Promise<boolean>} */
export function isUpgraded(from, chainId) {
  return post("is-upgraded", { chain_id: chainId, from });
}

/** Gives whether the person agrees. @param {string} from @param {number} chainId */
export async function offerUpgrade(from, chainId) {
  const answer = await ask({
    title: "Switch to a smart account",
    lead: "Your account keeps its address and its funds. It can then grant permissions, and make several calls in one transaction. Switching costs a network fee.",
    details: { Network: CHAINS.get(chainId).name, Account: from },
  });
  return answer !== null;
}

/** @param {any} batch The parameter of `wallet_sendCalls`. */
function checkedCalls({ version, chainId, atomicRequired, calls, capabilities }) {
  const invalid = (why) => new ProviderError(INVALID_PARAMS, why);
  if (version !== VERSION) throw invalid(`This wallet takes only version ${VERSION}.`);
  if (typeof atomicRequired !== "boolean") throw invalid("atomicRequired must be given.");
  if (!CHAINS.has(Number(chainId)))
    throw new ProviderError(UNSUPPORTED_CHAIN, "This wallet knows only the sandbox chains.");
  if (Number(chainId) !== session.chainId)
    throw invalid("The calls are for another chain. Switch to it first.");
  if (!Array.isArray(calls) || calls.length === 0) throw invalid("There must be at least one call.");
  if (calls.length > MOST_CALLS)
    throw new ProviderError(BATCH_TOO_LARGE, `A batch has at most ${MOST_CALLS} calls.`);
  if (!calls.every((call) => call?.to)) throw invalid("This wallet does not create contracts.");
  const asked = [capabilities, ...calls.map((call) => call.capabilities)];
  if (!asked.flatMap((some) => Object.values(some ?? {})).every((capability) => capability?.optional))
    throw new ProviderError(UNSUPPORTED_CAPABILITY, "This wallet lacks a capability that the calls require.");
  return calls.map(({ to, value = 0, data = "0x" }) => ({ to, value: quantity(BigInt(value)), data }));
}

/** @type {Record<string, (params: any[]) => Promise<unknown>>} */
export const batchMethods = {
  async wallet_getCapabilities([address, chainIds = [...CHAINS.keys()]]) {
    const from = requireConnected(address);
    const known = chainIds.map(Number).filter((chainId) => CHAINS.has(chainId));
    const entries = known.map(async (chainId) => {
      const status = (await isUpgraded(from, chainId)) ? "supported" : "ready";
      return [quantity(chainId), { atomic: { status } }];
    });
    return Object.fromEntries(await Promise.all(entries));
  },

  async wallet_sendCalls([batch = {}]) {
    const from = requireConnected(batch.from ?? session.account);
    const calls = checkedCalls(batch);
    const { chainId } = session;
    if (!(await isUpgraded(from, chainId)) && !(await offerUpgrade(from, chainId)))
      throw new ProviderError(UPGRADE_REJECTED, "You did not switch to a smart account.");
    const rows = calls.flatMap((call, index) =>
      callRows(call, chainId).map(([label, text]) => [`Call ${index + 1} › ${label}`, text]),
    );
    await askOrReject({
      title: "Send these calls?",
      lead: "They are one transaction, so all of them happen or none does.",
      details: { Network: CHAINS.get(chainId).name, From: from, ...Object.fromEntries(rows) },
    });
    const hash = await post("send-calls", { chain_id: chainId, from, calls });
    return { id: hash + chainId.toString(16).padStart(8, "0") };
  },

  async wallet_getCallsStatus([id]) {
    const [, hash, chain] = BATCH_ID.exec(id) ?? [];
    const chainId = Number.parseInt(chain, 16);
    if (!CHAINS.has(chainId)) throw new ProviderError(UNKNOWN_BATCH, "This wallet sent no such calls.");
    const batch = { version: VERSION, id, chainId: quantity(chainId), atomic: true };
    const receipt = await post("receipt", { chain_id: chainId, hash });
    if (receipt === null) return { ...batch, status: PENDING };
    const { status, blockHash, blockNumber, gasUsed, transactionHash } = receipt;
    const logs = receipt.logs.map(({ address, data, topics }) => ({ address, data, topics }));
    return {
      ...batch,
      status: Number(status) === 1 ? CONFIRMED : REVERTED,
      receipts: [{ logs, status, blockHash, blockNumber, gasUsed, transactionHash }],
    };
  },
};
