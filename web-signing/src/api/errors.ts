import type { ErrorCode } from "./types";

/** A refusal from the server, or `network` when no answer of the server's own arrived. */
export class ApiError extends Error {
  readonly code: ErrorCode | "network";
  /** The field of the request that is at fault. */
  readonly field: string | undefined;

  constructor(code: ErrorCode | "network", message: string, field?: string) {
    super(message);
    this.field = field;
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: ApiError["code"][]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}
