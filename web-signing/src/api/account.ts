import { ApiError } from "./errors";
import type {
  Account,
  ActionView,
  AliasEdit,
  AskerView,
  CancelOrderRequest,
  Channels,
  Confirmation,
  DaySpending,
  GrantOffer,
  GrantPlace,
  GrantRequest,
  History,
  HistoryQuery,
  Imported,
  Inbox,
  Moment,
  OneOrder,
  Payment,
  PaymentsRequest,
  Portfolio,
  PriceHistory,
  PriceWindow,
  ReadRequest,
  Refused,
  RevokeRequest,
  SignedGrant,
  SnipeView,
  SpenderView,
  StandingOrderView,
  TaxMethod,
  TaxReport,
  TestRequest,
  Trace,
  TraceEntry,
  WalletApprovals,
  WalletHoldings,
  WalletNfts,
  WithdrawItemRequest,
  XAuthorization,
  XLink,
} from "./types";

const BASE = "/api/account";
const TIMEOUT_MS = 30_000;

/** With no token, it is of the native coin. */
export type PricesQuery = { chain: string; token: string | null; window: PriceWindow };
export type TaxQuery = { year: string; method: TaxMethod };

/** What only the account's own pages call, kept out of the other pages' scripts. */
export const accountApi = {
  history: (query: HistoryQuery): Promise<History> => call("GET", `history?${queryString(query)}`),
  askers: (): Promise<AskerView[]> => call("GET", "history/askers"),
  timeline: (action: string): Promise<Moment[]> => call("GET", `history/${action}`),
  traces: (): Promise<TraceEntry[]> => call("GET", "traces"),
  trace: (run: string): Promise<Trace> => call("GET", `traces/${encodeURIComponent(run)}`),
  portfolio: (): Promise<Portfolio> => call("GET", "portfolio"),
  withdrawable: (wallet: string): Promise<WalletHoldings[]> => call("GET", `withdrawable?wallet=${wallet}`),
  prices: (query: PricesQuery): Promise<PriceHistory> => call("GET", `prices?${queryString(query)}`),
  readPayments: (file: Blob, chain: string, token: string): Promise<Payment[]> =>
    call("POST", `payments/read?${queryString({ chain, token })}`, file),
  pay: (body: PaymentsRequest): Promise<ActionView> => call("POST", "payments", json(body)),
  tax: (query: TaxQuery): Promise<TaxReport> => call("GET", `tax?${queryString(query)}`),
  spending: (): Promise<DaySpending[]> => call("GET", "spending"),
  approvals: (): Promise<WalletApprovals[]> => call("GET", "approvals"),
  revoke: (body: RevokeRequest): Promise<ActionView> => call("POST", "approvals/revoke", json(body)),
  grants: (): Promise<SpenderView[]> => call("GET", "grants"),
  offerGrant: (body: GrantRequest): Promise<GrantOffer> => call("POST", "grants/offer", json(body)),
  takeGrant: (body: SignedGrant): Promise<SpenderView[]> => call("POST", "grants", json(body)),
  reviewGrants: (body: GrantPlace): Promise<SpenderView[]> => call("POST", "grants/review", json(body)),
  returnFloat: (body: GrantPlace): Promise<SpenderView[]> => call("POST", "grants/return-float", json(body)),
  orders: (): Promise<StandingOrderView[]> => call("GET", "orders"),
  order: (id: string): Promise<OneOrder> => call("GET", `orders/${encodeURIComponent(id)}`),
  x: (): Promise<XLink> => call("GET", "x"),
  linkX: (): Promise<XAuthorization> => call("POST", "x", json({})),
  snipes: (): Promise<SnipeView[]> => call("GET", "snipes"),
  /** Pages count from 0. */
  nfts: (page: number): Promise<WalletNfts[]> => call("GET", `nfts?page=${page}`),
  cancelOrder: (body: CancelOrderRequest): Promise<ActionView> => call("POST", "nfts/cancel", json(body)),
  withdrawItem: (body: WithdrawItemRequest): Promise<ActionView> => call("POST", "nfts/withdraw", json(body)),
  confirmLink: (body: Required<Confirmation>): Promise<Account> => call("POST", "confirm", json(body)),
  /** The bytes go as they are, since the server works out the encoding. */
  importAliases: (file: Blob): Promise<Imported> => call("POST", "aliases/import", file),
  aliasEdits: (): Promise<AliasEdit[]> => call("GET", "aliases/edits"),
  inbox: (cursor?: string): Promise<Inbox> =>
    call("GET", cursor ? `inbox?cursor=${encodeURIComponent(cursor)}` : "inbox"),
  markRead: (body: ReadRequest): Promise<Account> => call("POST", "inbox/read", json(body)),
  channels: (): Promise<Channels> => call("GET", "channels"),
  testChannel: (body: TestRequest): Promise<Channels> => call("POST", "channels/test", json(body)),
};

export const ADDRESS_BOOK_FILE_URL = `${BASE}/aliases.csv`;

export function historyFileUrl(query: HistoryQuery): string {
  return `${BASE}/history.csv?${queryString(query)}`;
}

export function taxFileUrl(query: TaxQuery): string {
  return `${BASE}/tax.csv?${queryString(query)}`;
}

export function traceFileUrl(run: string, extension: "json" | "html"): string {
  return `${BASE}/traces/${run}/graph.${extension}`;
}

function queryString(query: object): string {
  return new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
}

function json(body: object): Blob {
  return new Blob([JSON.stringify(body)], { type: "application/json" });
}

/** A file that breaks off is a failure, so that a part is never saved as the whole. */
export async function download(url: string): Promise<Blob> {
  const response = await reaching(fetch(url, { cache: "no-store" }));
  if (response.ok) return reaching(response.blob());
  throw await refusalIn(response);
}

async function call<Answer>(method: string, path: string, body?: Blob): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await reaching(fetch(`${BASE}/${path}`, { method, body, signal, cache: "no-store" }));
  if (response.ok) return reaching(response.json());
  throw await refusalIn(response);
}

function reaching<Value>(reading: Promise<Value>): Promise<Value> {
  return reading.catch(() => Promise.reject(unreachable()));
}

async function refusalIn(response: Response): Promise<ApiError> {
  const refused: Refused | null = await reaching(response.json());
  // A proxy's error says nothing about what the server did.
  return refused?.status === "failed"
    ? new ApiError(refused.error, refused.message, refused.field)
    : unreachable();
}

function unreachable(): ApiError {
  return new ApiError("network", "Countersign could not be reached. Check your connection and try again.");
}
