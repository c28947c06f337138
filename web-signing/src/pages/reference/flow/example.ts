import type { Arguments, EarlierCall, Json, OpenApi, Operation } from "../../../api/openapi";

export type Example = {
  earlier: { tool: string; instruction: string; curl: string }[];
  curl: string;
  /** Some call has a part in angle brackets, which the reader takes from an earlier answer. */
  hasBlanks: boolean;
  changesSomething: boolean;
};

export function exampleOf(operation: Operation, { paths, servers: [server] }: OpenApi): Example {
  const { example, "x-earlier-calls": earlier } = operation.requestBody.content["application/json"];
  const pathOf = (tool: string): string => `/v1/tools/${tool}`;
  const curl = (tool: string, body: Arguments): string =>
    curlCommand(server.url + pathOf(tool), withNewId(body));
  const bodies = [...earlier.map((call) => call.arguments), example];
  return {
    earlier: earlier.map((call) => ({
      tool: call.tool,
      instruction: instruction(call, paths[pathOf(call.tool)]?.post?.["x-mode"] === "action_run"),
      curl: curl(call.tool, call.arguments),
    })),
    curl: curl(operation.operationId, example),
    hasBlanks: / from call \d+>/.test(JSON.stringify(bodies)),
    changesSomething: bodies.some((body) => "client_request_id" in body),
  };
}

function instruction({ purpose, stays_unsigned }: EarlierCall, makesAction: boolean): string {
  if (!makesAction) return purpose;
  return stays_unsigned
    ? `${purpose} Do not sign it.`
    : `${purpose} Sign at its \`signing_url\` if it has one, and repeat the call until its \`status\` is \`completed\`.`;
}

export function curlCommand(url: string, body: Json): string {
  return [
    `curl ${shellWord(url)}`,
    '-H "Authorization: Bearer $COUNTERSIGN_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${shellWord(JSON.stringify(body, null, 2).replaceAll("\n", "\n  "))}`,
  ].join(" \\\n  ");
}

/** Single quotes, because a shell would read the $2 of "$25" as a variable. */
function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A fixed id would conflict with the last example run. One made by the shell would let a rerun spend twice. */
export function withNewId(body: Arguments): Arguments {
  return "client_request_id" in body ? { ...body, client_request_id: newRequestId() } : body;
}

/** Not `randomUUID`, which plain HTTP lacks. */
function newRequestId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `example-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
