// The production processes, on a sandbox's Postgres and chains. The sandbox's own process is frozen meanwhile, so that
// it neither takes jobs nor saves the chains.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { concat, createPublicClient, erc20Abi, http, keccak256, toHex } from "viem";
import { BINARY, Sandbox } from "../browser/support/sandbox.js";
import { mcpClient, until, withDatabase } from "./support.js";

/** As behind a proxy: no process listens here. */
export const ORIGIN = "http://localhost:1";
/** In USDG, and in its smallest unit. */
export const [AMOUNT, RAW_AMOUNT] = ["0.01", 10_000n];

export class Program {
  constructor(command, args, env, cwd) {
    this.child = spawn(command, args, { env, cwd, stdio: ["ignore", "ignore", "pipe"] });
    this.closed = once(this.child, "close");
  }

  /** Waits for the line, and gives this with the address that it names. */
  async says(words) {
    for await (const line of createInterface(this.child.stderr)) {
      this.last = line;
      if (!line.includes(words)) continue;
      this.address = JSON.parse(line).address;
      this.url = `http://${this.address}/mcp`;
      setImmediate(() => this.child.stderr.resume());
      return this;
    }
    throw new Error(`a process ended with ${this.last}`);
  }

  /** In MB: `RssAnon` is its own, `RssFile` its program's pages, and `VmHWM` the peak of both. */
  memory(kind) {
    const status = readFileSync(`/proc/${this.child.pid}/status`, "utf8");
    return Number(new RegExp(`${kind}:\\s+(\\d+)`).exec(status)[1]) / 1024;
  }

  async stop() {
    this.child.kill();
    this.child.kill("SIGCONT");
    const impatience = setTimeout(() => this.child.kill("SIGKILL"), 30_000);
    const [, signal] = await this.closed;
    clearTimeout(impatience);
    if (signal === "SIGKILL") throw new Error(`${this.child.spawnargs.at(-1)} did not stop when asked`);
  }
}

/** Processes of one program share its pages. */
export function memoryOf(programs) {
  const own = programs.reduce((sum, program) => sum + program.memory("RssAnon"), 0);
  return own + Math.max(...programs.map((program) => program.memory("RssFile")));
}

export class Stage {
  programs = [];
  #databases = 0;

  constructor(manifest, sandbox) {
    Object.assign(this, manifest, { sandbox, usdg: manifest.chains.robinhood.tokens.USDG });
    this.chain = createPublicClient({ transport: http(manifest.chains.robinhood.rpc_url) });
    sandbox.signal("SIGSTOP");
  }

  urlOf(database) {
    return Object.assign(new URL(this.database_url), { pathname: database }).href;
  }

  /** A copy of the sandbox's, or an empty one. */
  async newDatabase({ isEmpty = false } = {}) {
    const [name, source] = [`benchmark_${this.#databases++}`, new URL(this.database_url).pathname.slice(1)];
    await withDatabase(this.urlOf("template1"), async (query) => {
      await query("select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1", [
        source,
      ]);
      await query(`create database ${name} template ${isEmpty ? "template0" : source}`);
    });
    return this.urlOf(name);
  }

  settings(database, more) {
    return {
      DATABASE_URL: database,
      MCP_RESOURCE_URL: `${ORIGIN}/mcp`,
      LISTEN_ADDRESS: "127.0.0.1:0",
      METRICS_ADDRESS: "127.0.0.1:0",
      ENABLE_CUSTOMER_MCP: "true",
      ENABLE_SIGNING_HANDOFFS: "true",
      MCP_DELEGATED_TRADING_ENABLED: "true",
      RATE_LIMIT_READS_PER_MINUTE: "100000000",
      RATE_LIMIT_WRITES_PER_MINUTE: "100000000",
      ROBINHOOD_RPC_URL: this.chains.robinhood.rpc_url,
      ROBINHOOD_CHAIN_ID: String(this.chains.robinhood.chain_id),
      WALLET_ENCRYPTION_KEYS: keccak256(
        concat([toHex("wallet encryption"), this.customers.confirming[0].sign_in_key]),
      ),
      ...more,
    };
  }

  launch(command, args, env) {
    this.programs.push(new Program(command, args, env, this.sandbox.folder));
    return this.programs.at(-1);
  }

  api = (env) => this.launch(BINARY, ["api"], env).says("the API is listening");
  worker = (env) => this.launch(BINARY, ["worker"], env).says("the worker is running");
  operate = (env, ...args) =>
    execFileSync(BINARY, args, { env, cwd: this.sandbox.folder, stdio: "pipe" }).toString().trim();

  balanceOf(holder) {
    return this.chain.readContract({
      address: this.usdg,
      abi: erc20Abi,
      functionName: "balanceOf",
      args: [holder],
    });
  }

  /** What the chain shows that these customers have saved, in transfers. */
  async saved(customers) {
    const balances = await Promise.all(
      customers.map(({ address_book }) => this.balanceOf(address_book.savings)),
    );
    return Number(balances.reduce((sum, balance) => sum + balance) / RAW_AMOUNT);
  }

  async untilFinal(database) {
    await this.chain.request({ method: "anvil_mine", params: [20] });
    const open =
      "select from steps where custody <> 'external' and block_hash is not null and not finalized limit 1";
    await withDatabase(database, (query) => until("finality", async () => (await query(open)).length === 0));
  }

  async close() {
    await Promise.all(this.programs.splice(0).map((program) => program.stop()));
  }
}

/** On a new sandbox with that many customers of each kind. */
export async function withStage({ customers, network = "smooth", chains, dotenv }, work) {
  const args = ["dev", "--port", "0", "--customers", String(customers), "--network", network];
  const sandbox = new Sandbox(chains ? [...args, "--chains", chains] : args, { dotenv });
  let stage;
  try {
    stage = new Stage(await sandbox.ready(), sandbox);
    return await work(stage);
  } finally {
    await stage?.close();
    // Its children end with it. Asked to stop, it would first save chains that nobody needs.
    sandbox.signal("SIGKILL");
    // An anvil that is ending may still write into the folder as that is removed.
    const isRemoved = () =>
      sandbox.stop().then(
        () => true,
        (error) => (error.code === "ENOTEMPTY" ? false : Promise.reject(error)),
      );
    await until("the sandbox's folder to go", isRemoved);
  }
}

/** The id of the client's latest action. An unattended customer's are all the same transfer. */
export async function latestTransfer(client) {
  return (await client.read("action_history", { limit: 1 })).actions[0]?.action_id;
}

/** Throws unless the transfer ends with that status. To complete unattended, each must name the one before it. */
export function transferring(url, { api_key }, status, more) {
  const client = mcpClient(url, api_key);
  let repeat_of;
  return async () => {
    if (status === "completed") repeat_of ??= await latestTransfer(client);
    const action = await client.ask("token_transfer", {
      token: "USDG",
      amount: AMOUNT,
      recipient: "savings",
      repeat_of,
      ...more,
    });
    repeat_of = action.action_id;
    if (action.status !== status) throw new Error(`${action.status}: ${action.message}`);
  };
}
