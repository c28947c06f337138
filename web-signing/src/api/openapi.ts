// The parts of the server's OpenAPI document that the reference reads.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Schema = {
  type?: string | string[];
  description?: string;
  enum?: Json[];
  minimum?: number;
  maximum?: number;
  /** `true` allows any value. */
  properties?: Record<string, Schema | true>;
  required?: string[];
  items?: Schema | true;
};

export type Risk = "read_only" | "changes_account" | "moves_funds";

export type Arguments = Record<string, Json>;

/** A call that must come before an example, for its effect or for something in its answer. */
export type EarlierCall = { purpose: string; tool: string; arguments: Arguments; stays_unsigned: boolean };

type Body<More = unknown> = { content: { "application/json": { schema: Schema } & More } };

export type Operation = {
  operationId: string;
  summary: string;
  description: string;
  tags: string[];
  "x-scope": string;
  "x-mode": string;
  "x-risk": Risk;
  requestBody: Body<{ example: Arguments; "x-earlier-calls": EarlierCall[] }>;
  responses: { "200": Body };
};

export type ErrorMeaning = { error: string; status: number; meaning: string };

export type OpenApi = {
  info: { version: string };
  servers: [{ url: string }];
  tags: { name: string }[];
  /** A GET route repeats the tool whose name follows `get_` in its id. */
  paths: Record<string, { post?: Operation; get?: Pick<Operation, "operationId"> }>;
  components: { schemas: { Refusal: Schema & { "x-errors": ErrorMeaning[] } } };
};

export const OPENAPI_PATH = "/v1/openapi.json";
