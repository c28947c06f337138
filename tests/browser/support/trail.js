import {
  createWalletClient,
  http,
  parseAbi,
  parseEther,
  parseUnits,
  publicActions,
  toHex,
  zeroAddress,
} from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

const TOKEN_ABI = parseAbi(["function mint(address, uint256)", "function transfer(address, uint256)"]);

export const newAddress = () => privateKeyToAddress(generatePrivateKey());

/** USDG moved between new addresses, which go by names and send without keys. */
export class Trail {
  at = { zero: zeroAddress };
  #client;
  #token;

  constructor({ rpc_url, tokens }) {
    this.#token = tokens.USDG;
    this.#client = createWalletClient({ transport: http(rpc_url), pollingInterval: 20 }).extend(
      publicActions,
    );
  }

  async head() {
    return Number(await this.#client.getBlockNumber());
  }

  /** Each is `from>to:amount`, and from `zero` a mint. */
  async play(transfers) {
    this.firstBlock ??= await this.head();
    for (const transfer of transfers.split(" ")) {
      const [from, to, amount] = transfer.split(/[>:]/);
      const hash = await this.#client.writeContract({
        account: await this.#party(from === "zero" ? to : from),
        chain: null,
        address: this.#token,
        abi: TOKEN_ABI,
        functionName: from === "zero" ? "mint" : "transfer",
        args: [await this.#party(to), parseUnits(amount, 6)],
      });
      await this.#client.waitForTransactionReceipt({ hash });
    }
  }

  async #party(name) {
    if (!this.at[name]) {
      this.at[name] = newAddress();
      await this.#client.request({
        method: "anvil_setBalance",
        params: [this.at[name], toHex(parseEther("1"))],
      });
      await this.#client.request({ method: "anvil_impersonateAccount", params: [this.at[name]] });
    }
    return this.at[name];
  }
}
