// Fills a sandbox's wallets with tokens and NFTs, straight on the chain.
import { readFileSync } from "node:fs";
import {
  encodeFunctionData,
  getAddress,
  keccak256,
  multicall3Abi,
  parseAbi,
  parseEther,
  slice,
  toHex,
} from "viem";
import { until, withDatabase } from "./support.js";

/** The built-in address books, and Robinhood Chain's. */
export const BOOKS = JSON.parse(readFileSync(new URL("../../domain/providers/chains.json", import.meta.url)));
export const [BOOK] = BOOKS;

const MINTER = `0x${"b".repeat(40)}`;
const GAS = 29_000_000;
const MINTS_AT_ONCE = 400;
/** Where the sandbox's token keeps them. */
const [NAME_SLOT, SYMBOL_SLOT] = ["0x0", "0x1"];

export const calldata = (signature, args) =>
  encodeFunctionData({ abi: parseAbi([`function ${signature}`]), args });
export const rpc = ({ chain }, method, ...params) => chain.request({ method, params });

/** Mines it at once, on the rough network too. */
export async function sendAs(stage, from, to, signature, args, value = 0n) {
  return send(stage, { from, to, data: calldata(signature, args), value: toHex(value) });
}

async function send(stage, transaction) {
  await rpc(stage, "anvil_impersonateAccount", transaction.from);
  const hash = await rpc(stage, "eth_sendTransaction", { ...transaction, gas: toHex(GAS) });
  await rpc(stage, "anvil_stopImpersonatingAccount", transaction.from);
  const receipt = await until("a receipt", async () => {
    await rpc(stage, "evm_mine");
    return rpc(stage, "eth_getTransactionReceipt", hash);
  });
  if (receipt.status !== "0x1") throw new Error(`a call to ${transaction.to} reverted`);
}

/** `lots` pairs a token or a collection with how much of it. */
export function mint(stage, wallet, lots) {
  return mintAtOnce(
    stage,
    lots.map((lot) => [wallet, ...lot]),
  );
}

/** Each lot is a wallet, a token and an amount. */
export async function mintForMany(stage, lots) {
  for (let at = 0; at < lots.length; at += MINTS_AT_ONCE)
    await mintAtOnce(stage, lots.slice(at, at + MINTS_AT_ONCE));
}

async function mintAtOnce(stage, lots) {
  const calls = lots.map(([wallet, target, amount]) => ({
    target,
    allowFailure: false,
    callData: calldata("mint(address,uint256)", [wallet, BigInt(amount)]),
  }));
  await rpc(stage, "anvil_setBalance", MINTER, toHex(parseEther("10")));
  const data = encodeFunctionData({ abi: multicall3Abi, functionName: "aggregate3", args: [calls] });
  await send(stage, { from: MINTER, to: BOOK.multicall3, data });
}

/** With empty storage, at an address that follows from the name. */
export async function copyContract(stage, original, name) {
  const address = getAddress(slice(keccak256(toHex(name)), 12));
  await rpc(stage, "anvil_setCode", address, await stage.chain.getCode({ address: original }));
  return address;
}

/** Copies of MEME, with no pool or feed. */
export async function copyTokens(stage, count) {
  const tokens = [];
  while (tokens.length < count) {
    const symbol = `COPY${tokens.length}`;
    const address = await copyContract(stage, stage.chains.robinhood.tokens.MEME, symbol);
    // Solidity keeps a short string in one word, with twice its length in the last byte.
    const word = toHex(symbol, { size: 31 }) + toHex(2 * symbol.length, { size: 1 }).slice(2);
    for (const slot of [NAME_SLOT, SYMBOL_SLOT]) await rpc(stage, "anvil_setStorageAt", address, slot, word);
    tokens.push({ address, symbol });
  }
  return tokens;
}

export const oneOfEach = (tokens) => tokens.map(({ address }) => [address, parseEther("1")]);

export function verifyTokens(database, tokens) {
  const listing = `insert into tokens (chain, address, symbol, name, decimals, verified, listed, is_stock)
    select 'robinhood', address, symbol, symbol, 18, true, true, false from jsonb_to_recordset($1) t (address text, symbol text)
    on conflict (chain, address) do update set verified = true, listed = true`;
  return withDatabase(database, (query) => query(listing, [JSON.stringify(tokens)]));
}

export function untilIndexed(database, wallet, tokens) {
  const counting =
    "select count(distinct token)::integer from wallet_movements where wallet = $1 and token = any($2)";
  const values = [wallet, tokens.map(({ address }) => address)];
  return withDatabase(database, (query) =>
    until("the index", async () => (await query(counting, values))[0].count === tokens.length),
  );
}
