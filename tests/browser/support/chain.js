import {
  concat,
  createWalletClient,
  erc20Abi,
  http,
  keccak256,
  parseAbi,
  parseEther,
  publicActions,
  slice,
  stringToHex,
  toHex,
} from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

/** Uniswap's SwapRouter02, which the sandbox keeps at its production address. */
export const ROUTER = "0xCaf681a66D020601342297493863E78C959E5cb2";
const ROUTER_ABI = parseAbi([
  "struct Swap { address tokenIn; address tokenOut; uint24 fee; address recipient; uint256 amountIn; uint256 amountOutMinimum; uint160 sqrtPriceLimitX96; }",
  "function exactInputSingle(Swap swap) payable returns (uint256)",
]);

const COLLECTION_ABI = parseAbi([
  "function setUp(string name, bool revealed, uint256 maxSupply)",
  "function mint(address to, uint256 quantity)",
  "function ownerOf(uint256 id) view returns (address)",
]);

/** Where the sandbox keeps an ERC-1155 contract for tests to copy. */
const EDITIONS_TEMPLATE = slice(keccak256(stringToHex("countersign sandbox: editions")), 12);
const EDITIONS_ABI = parseAbi([
  "function mint(address to, uint256[] ids, uint256[] values)",
  "function balanceOf(address owner, uint256 id) view returns (uint256)",
]);

/** One sandbox chain, reached without going through Countersign. Tokens go by their labels in sandbox.json. */
export class Chain {
  #client;
  #collections;

  constructor({ rpc_url, tokens, collections }) {
    this.#collections = collections;
    this.tokens = tokens;
    this.#client = createWalletClient({ transport: http(rpc_url), pollingInterval: 100 }).extend(
      publicActions,
    );
  }

  /** `sent` counts the wallet's transactions, pending ones too. */
  async holdings(address, ...labels) {
    const holdings = {
      sent: await this.#client.getTransactionCount({ address, blockTag: "pending" }),
      native: await this.#client.getBalance({ address }),
    };
    for (const label of labels) holdings[label] = await this.balance(address, label);
    return holdings;
  }

  balance(owner, label) {
    return this.#read(label, "balanceOf", [owner]);
  }

  allowance(owner, label, spender) {
    return this.#read(label, "allowance", [owner, spender]);
  }

  async feesPaid(transactions) {
    let total = 0n;
    for (const { hash } of transactions) {
      const receipt = await this.#client.getTransactionReceipt({ hash });
      total += receipt.gasUsed * receipt.effectiveGasPrice;
    }
    return total;
  }

  /** Sends the native coin from the wallet that a customer signs in with. */
  async pay(payer, to, value) {
    const account = privateKeyToAccount(payer.sign_in_key);
    const hash = await this.#client.sendTransaction({ account, chain: null, to, value });
    await this.#client.waitForTransactionReceipt({ hash });
  }

  /** A copy of a sandbox token under another symbol, of which `holder` has 100. */
  async lookalike(symbol, holder) {
    const address = privateKeyToAccount(generatePrivateKey()).address;
    const request = (method, ...params) => this.#client.request({ method, params: [address, ...params] });
    await request("anvil_setCode", await this.#client.getCode({ address: this.tokens.MEME }));
    // Solidity keeps a short string with twice its length in the last byte.
    await request(
      "anvil_setStorageAt",
      "0x1",
      concat([stringToHex(symbol, { size: 31 }), toHex(symbol.length * 2, { size: 1 })]),
    );
    await this.mint(address, holder, parseEther("100"));
    return address;
  }

  /** A new ERC-1155 contract, with the code that `source` has, of whose item `id` the holder has `count`. */
  async newEdition(source, holder, id, count) {
    const address = privateKeyToAccount(generatePrivateKey()).address;
    const code = await source.#client.getCode({ address: EDITIONS_TEMPLATE });
    await this.#client.request({ method: "anvil_setCode", params: [address, code] });
    const hash = await this.#client.writeContract({
      account: privateKeyToAccount(holder.sign_in_key),
      chain: null,
      address,
      abi: EDITIONS_ABI,
      functionName: "mint",
      args: [holder.wallet, [BigInt(id)], [BigInt(count)]],
    });
    await this.#client.waitForTransactionReceipt({ hash });
    return address;
  }

  unitsOf(address, owner, id) {
    return this.#client.readContract({
      address,
      abi: EDITIONS_ABI,
      functionName: "balanceOf",
      args: [owner, BigInt(id)],
    });
  }

  /** A new, revealed collection, of which `holder` has the items from 1 to `count`. */
  async newCollection(name, holder, count) {
    const address = privateKeyToAccount(generatePrivateKey()).address;
    const code = await this.#client.getCode({ address: this.#collections["sandbox-cats"] });
    await this.#client.request({ method: "anvil_setCode", params: [address, code] });
    const contract = {
      account: privateKeyToAccount(holder.sign_in_key),
      chain: null,
      address,
      abi: COLLECTION_ABI,
    };
    for (const [functionName, ...args] of [
      ["setUp", name, true, 100n],
      ["mint", holder.wallet, BigInt(count)],
    ]) {
      const hash = await this.#client.writeContract({ ...contract, functionName, args });
      await this.#client.waitForTransactionReceipt({ hash });
    }
    return address;
  }

  ownerOf(address, id) {
    return this.#client.readContract({
      address,
      abi: COLLECTION_ABI,
      functionName: "ownerOf",
      args: [BigInt(id)],
    });
  }

  /** Transactions wait in the pool until `mine`. It cannot be undone, so it is not for a shared sandbox. */
  async stopMining() {
    await this.#client.request({ method: "evm_setIntervalMining", params: [0] });
    await this.#client.request({ method: "evm_setAutomine", params: [false] });
  }

  /** A block a second, from now on. */
  async mine() {
    await this.#client.request({ method: "evm_setIntervalMining", params: [1] });
  }

  /** A contract that takes any call. */
  async sink() {
    const address = privateKeyToAccount(generatePrivateKey()).address;
    await this.#client.request({ method: "anvil_setCode", params: [address, "0x00"] });
    return address;
  }

  async mint(address, holder, amount) {
    const hash = await this.#client.writeContract({
      account: privateKeyToAccount(holder.sign_in_key),
      chain: null,
      address,
      abi: parseAbi(["function mint(address, uint256)"]),
      functionName: "mint",
      args: [holder.wallet, amount],
    });
    await this.#client.waitForTransactionReceipt({ hash });
  }

  /** Raises a token's price, by buying it straight from its pool. */
  async buyFromPool(buyer, label, wei) {
    const swap = {
      tokenIn: this.tokens.WETH,
      tokenOut: this.tokens[label],
      fee: 3000,
      recipient: buyer.wallet,
      amountIn: wei,
      amountOutMinimum: 0n,
      sqrtPriceLimitX96: 0n,
    };
    const hash = await this.#client.writeContract({
      account: privateKeyToAccount(buyer.sign_in_key),
      chain: null,
      address: ROUTER,
      abi: ROUTER_ABI,
      functionName: "exactInputSingle",
      args: [swap],
      value: wei,
    });
    const { status } = await this.#client.waitForTransactionReceipt({ hash });
    if (status !== "success") throw new Error(`The purchase of ${label} reverted.`);
  }

  #read(label, functionName, args) {
    return this.#client.readContract({ address: this.tokens[label], abi: erc20Abi, functionName, args });
  }
}
