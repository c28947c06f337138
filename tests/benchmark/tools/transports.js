// The three ways to call a tool. Each gives a function that answers once the call has completed, and otherwise throws.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { BINARY } from "../../browser/support/sandbox.js";
import { completed, mcpClient, PATIENCE_MS, post } from "../support.js";

function following(client) {
  return ({ id, risk }, args) => {
    const client_request_id = risk && randomUUID();
    return completed(client, client.call(id, { ...args, client_request_id }));
  };
}

function restClient({ mcp_url }, key) {
  const call = async (name, args) => {
    const answer = await post(new URL(`/v1/tools/${name}`, mcp_url), args, { "x-api-key": key });
    if (!answer.data) throw new Error(JSON.stringify(answer));
    const isRead = answer.data.terminal === undefined;
    return isRead ? { status: "completed", terminal: true, result: answer.data } : answer.data;
  };
  return { call };
}

function commandLine({ mcp_url, sandbox }, key) {
  const env = { HOME: sandbox.folder, COUNTERSIGN_MCP_ENDPOINT: mcp_url, COUNTERSIGN_API_KEY: key };
  const field = ([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`;
  return async ({ id }, args) => {
    const command = ["call", id, ...Object.entries(args).map(field)];
    const { stdout } = await promisify(execFile)(BINARY, command, { env, timeout: PATIENCE_MS });
    const answer = JSON.parse(stdout);
    if (answer.status !== "completed") throw new Error(`${answer.status}: ${answer.summary}`);
    return answer;
  };
}

export const TRANSPORTS = {
  MCP: (stage, key) => following(mcpClient(stage.mcp_url, key)),
  REST: (stage, key) => following(restClient(stage, key)),
  "command line": commandLine,
};
