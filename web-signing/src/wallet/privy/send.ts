import {
  type Address,
  type Chain,
  type Client,
  createClient,
  type Hex,
  http,
  keccak256,
  numberToHex,
} from "viem";
import {
  estimateGas,
  estimateMaxPriorityFeePerGas,
  getBalance,
  getBlock,
  getTransactionCount,
  sendRawTransaction,
} from "viem/actions";
import { backoffMs, sleep } from "../../lib/wait";
import { NothingSentError } from "../errors";

export type Call = { from: Address; to: Address; value: Hex; data: Hex };

type Terms = { nonce: number; gasLimit: Hex; maxFeePerGas: Hex; maxPriorityFeePerGas: Hex };

const EIP_1559 = 2;
/** Some sequencers accept a transaction that offers too little, and then drop it without a word. */
const BASE_FEE_MULTIPLIER = 2n;
const PLAIN_PAYMENT_GAS = 21_000n;
/** For a token that now and then does more work in a transfer, such as selling its tax. Unused gas is not paid for. */
const GAS_CUSHION = 300_000n;
const FIRST_LOOK_MS = 2_000;

/**
 * Privy only signs. The SDK could send as well, but it uses its own RPC for the chains that it knows,
 * and its errors do not say whether the transaction left.
 */
export async function send(
  chain: Chain,
  call: Call,
  sign: (transaction: object) => Promise<unknown>,
): Promise<Hex> {
  if (chain.rpcUrls.default.http.length === 0) {
    throw new NothingSentError(`This server is not set up for Privy wallets to send on ${chain.name}.`);
  }
  const client = createClient({ chain, transport: http() });
  const terms = await readTerms(client, call).catch((cause: unknown) => {
    const message = `${chain.name} gave no fee for this transaction, so nothing was sent. Try again.`;
    throw new NothingSentError(message, { cause });
  });
  const { from, to, value, data } = call;
  const signed = (await sign({ type: EIP_1559, chainId: chain.id, from, to, value, data, ...terms })) as Hex;
  try {
    return await sendRawTransaction(client, { serializedTransaction: signed });
  } catch (cause) {
    // Without the node's code, which could pass for a promise that nothing was sent.
    throw new Error(`${chain.name} did not accept the transaction.`, { cause });
  } finally {
    // Also after an error, since that does not show that the node lacks it.
    void sendUntilMined(client, signed);
  }
}

/** One request at a time, because a public RPC refuses a burst. */
async function readTerms(client: Client, { from, to, value, data }: Call): Promise<Terms> {
  const nonce = await getTransactionCount(client, { address: from, blockTag: "pending" });
  const estimate = await estimateGas(client, { account: from, to, value: BigInt(value), data });
  const { baseFeePerGas } = await getBlock(client);
  const maxPriorityFeePerGas = await estimateMaxPriorityFeePerGas(client);
  const maxFeePerGas = (baseFeePerGas ?? 0n) * BASE_FEE_MULTIPLIER + maxPriorityFeePerGas;
  let gasLimit = estimate;
  if (estimate > PLAIN_PAYMENT_GAS) {
    const spare = (await getBalance(client, { address: from })) - BigInt(value);
    const affordable = maxFeePerGas > 0n ? spare / maxFeePerGas - estimate : GAS_CUSHION;
    const [cushion, quarter] = [affordable < GAS_CUSHION ? affordable : GAS_CUSHION, estimate / 4n];
    gasLimit += cushion > quarter ? cushion : quarter;
  }
  return {
    nonce,
    gasLimit: numberToHex(gasLimit),
    maxFeePerGas: numberToHex(maxFeePerGas),
    maxPriorityFeePerGas: numberToHex(maxPriorityFeePerGas),
  };
}

/** For as long as the page is open. The same bytes can be mined only once, however often they are sent. */
async function sendUntilMined(client: Client, signed: Hex): Promise<void> {
  const hash = keccak256(signed);
  for (let looks = 1; ; looks += 1) {
    await sleep(Math.max(FIRST_LOOK_MS, backoffMs(looks)));
    const receipt = await client
      .request({ method: "eth_getTransactionReceipt", params: [hash] }, { retryCount: 0 })
      .catch(() => null);
    if (receipt) return;
    const isNonceUsed = await sendRawTransaction(client, { serializedTransaction: signed }).then(
      () => false,
      (error: unknown) => /nonce too low/i.test(String(error)),
    );
    if (isNonceUsed) return;
  }
}
