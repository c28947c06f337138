import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { expect } from "@playwright/test";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";
export const CLIENT_INFO = { name: "countersign-browser-tests", version: "1.0.0" };

const ajv = new AjvJsonSchemaValidator();
const validators = new Map();

/** The client's own validator, shared so that each tool's schema is compiled once and not in every test. */
const jsonSchemaValidator = {
  getValidator(schema) {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) validators.set(key, ajv.getValidator(schema));
    return validators.get(key);
  },
};

/** An AI client's side of the conversation, through the official MCP client. */
export class Agent {
  constructor(era = MODERN, options = {}) {
    const versionNegotiation = { mode: era === MODERN ? "auto" : "legacy" };
    this.client = new Client(CLIENT_INFO, { versionNegotiation, jsonSchemaValidator, ...options });
  }

  async connect(transport) {
    await this.client.connect(transport);
    // Once it has the list, the client checks every result against the tool's output schema.
    this.tools = (await this.client.listTools()).tools;
    return this;
  }

  connectWithKey(mcpUrl, apiKey) {
    const authProvider = { token: async () => apiKey };
    return this.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { authProvider }));
  }

  async call(name, input = {}) {
    const result = await this.client.callTool({ name, arguments: input });
    expect(result.isError, result.content[0]?.text).toBeFalsy();
    return result.structuredContent;
  }

  async wallet() {
    return (await this.call("get_connected_account")).result.canonical_wallet;
  }

  /** Asks for a transaction, by a sentence or by fields, and gives the action once there is nothing more to wait for. */
  async act(tool, command) {
    const input = typeof command === "string" ? { command } : command;
    const action = await this.call(tool, { ...input, client_request_id: randomUUID() });
    return action.terminal ? action : this.outcome(action);
  }

  /** Asks for a transaction that must come back as a signing link. */
  async ask(tool, command) {
    const action = await this.act(tool, command);
    expect(action.status, action.message).toBe("awaiting_wallet");
    return action;
  }

  addAlias(alias, address) {
    return this.run("address_book_manage", { operation: "add", alias, address });
  }

  /** Starts a run, and waits until it has completed. */
  async run(tool, input) {
    return this.completion(await this.call(tool, { ...input, client_request_id: randomUUID() }));
  }

  async completion(started) {
    let run = started;
    while (!run.terminal) run = await this.call("get_run_status", { run_id: run.run_id, wait_ms: 1_000 });
    expect(run.status, run.message).toBe("completed");
    return run;
  }

  status({ action_id }) {
    return this.call("get_action_status", { action_id });
  }

  /** Polls as the server tells a client to: until `terminal`. */
  async outcome({ action_id }) {
    let action = await this.status({ action_id });
    while (!action.terminal) action = await this.call("get_action_status", { action_id, wait_ms: 1_000 });
    return action;
  }
}
