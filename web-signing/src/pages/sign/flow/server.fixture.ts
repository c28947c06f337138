import { afterEach, beforeEach, vi } from "vitest";
import type { ActionStatus, ActionView, Effect, ErrorCode, Signing } from "../../../api/types";

export const WALLET = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";

export function signingAt(revision: number, status: ActionStatus, action: Partial<ActionView> = {}): Signing {
  return {
    revision,
    now: new Date().toISOString(),
    title: "Send 5 USDG",
    requester: {
      kind: "api_key",
      name: "bot",
      host: null,
      host_is_checked: false,
      callback_host: null,
      callback_is_local: false,
    },
    embedded: false,
    is_permitted: false,
    is_contract_wallet: false,
    quote: null,
    first_quotes: [],
    unanswered: null,
    blocker: null,
    action: {
      action_id: "action",
      run_id: "run",
      tool: "token_transfer",
      status,
      terminal: true,
      stage: status,
      retry_after_ms: null,
      signing_url: null,
      summary: "",
      chain: "robinhood",
      wallet: WALLET,
      effects: [],
      approvals: [],
      network_fee: null,
      transactions: [],
      warnings: [],
      reasons: [],
      created_at: "",
      expires_at: null,
      replayed: false,
      finalized: false,
      ...action,
    },
  };
}

/** An item that a sweep is expected to bring. */
export function itemEffect(token_id: string, effect: Partial<Effect> = {}): Effect {
  return {
    direction: "in",
    chain: "robinhood",
    symbol: "Cats",
    token: "0xcats",
    token_id,
    verified: true,
    amount: "1",
    raw_amount: "1",
    usd_value: "30.10",
    limit: "0",
    recipient: null,
    recipient_name: null,
    basis: "simulated",
    ...effect,
  };
}

/** A body to answer with, or a function that makes the response or throws. */
export type Reply = object | (() => Response);

export const dropped: Reply = () => {
  throw new TypeError("Failed to fetch");
};

export function refused(error: ErrorCode): Reply {
  return () =>
    Response.json(
      { status: "failed", stage: "claim", error, message: `Refused: ${error}`, request_id: "" },
      { status: 409 },
    );
}

export type Call = { endpoint: string; url: string; body: Record<string, unknown> };

/** Answers each endpoint from its list in order, repeating the last reply. Returns the calls as they come. */
export function scriptServer(script: Record<string, Reply[]>): Call[] {
  const calls: Call[] = [];
  vi.stubGlobal("fetch", async (url: string, { method, body }: RequestInit) => {
    const endpoint = method === "GET" ? "poll" : url.slice(url.lastIndexOf("/") + 1);
    calls.push({ endpoint, url, body: JSON.parse(String(body ?? "{}")) });
    const replies = script[endpoint] ?? [];
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return typeof reply === "function" ? reply() : Response.json(reply);
  });
  return calls;
}

/** Gives each test fake timers and an empty localStorage, whose contents it returns. */
export function fakeBrowser(): Map<string, string> {
  const stored = new Map<string, string>();
  beforeEach(() => {
    vi.useFakeTimers();
    stored.clear();
    vi.stubGlobal("localStorage", {
      get length() {
        return stored.size;
      },
      key: (position: number) => [...stored.keys()][position] ?? null,
      getItem: (key: string) => stored.get(key) ?? null,
      setItem: (key: string, value: string) => stored.set(key, value),
      removeItem: (key: string) => stored.delete(key),
    });
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.unstubAllGlobals();
  });
  return stored;
}

/** Awaits work that sleeps, without the wait. */
export async function finish<Value>(work: Promise<Value>): Promise<Value> {
  await vi.runAllTimersAsync();
  return work;
}
