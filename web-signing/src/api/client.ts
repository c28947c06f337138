import { ApiError } from "./errors";
import { OPENAPI_PATH, type OpenApi } from "./openapi";
import type {
  AbandonRequest,
  Account,
  AccountChange,
  ActionView,
  Challenge,
  ChallengeRequest,
  ChangeOutcome,
  ClaimRequest,
  CodeAccepted,
  CodeEntry,
  Consent,
  ConsentAnswer,
  ConsentOutcome,
  CountersignRequest,
  DeclineRequest,
  League,
  PrivySignIn,
  Refused,
  Released,
  ReportRequest,
  Session,
  ShownAgain,
  SignatureRequest,
  SignInRequest,
  Signing,
  Site,
  WithdrawRequest,
} from "./types";

/** Longer than the server's 20-second long poll, so it only ends requests on a dead connection. */
const TIMEOUT_MS = 30_000;

export const api = {
  site: (): Promise<Site> => call("GET", "site"),
  openApi: (): Promise<OpenApi> => request("GET", OPENAPI_PATH),
  league: (cursor?: string): Promise<League> =>
    call("GET", cursor === undefined ? "league" : `league?cursor=${encodeURIComponent(cursor)}`),

  session: (): Promise<Session> => call("GET", "session"),
  challenge: (body: ChallengeRequest): Promise<Challenge> => call("POST", "session/challenge", body),
  signIn: (body: SignInRequest): Promise<Session> => call("POST", "session", body),
  signInWithPrivy: (body: PrivySignIn): Promise<Session> => call("POST", "session/privy", body),
  signOut: (): Promise<Session> => call("DELETE", "session"),

  account: (): Promise<Account> => call("GET", "account"),
  createWallet: (): Promise<Account> => call("POST", "account/wallet", {}),
  changeAccount: (body: AccountChange): Promise<ChangeOutcome> => call("POST", "account/change", body),
  confirmChange: (body: SignInRequest): Promise<Account> => call("POST", "account/confirm", body),
  withdraw: (body: WithdrawRequest): Promise<ActionView> => call("POST", "account/withdraw", body),
  abandon: (body: AbandonRequest): Promise<Account> => call("POST", "account/abandon", body),

  enterCode: (body: CodeEntry): Promise<CodeAccepted> => call("POST", "device", body),
  consent: (request: string): Promise<Consent> => call("GET", `consent/${encodeURIComponent(request)}`),
  answerConsent: (request: string, body: ConsentAnswer): Promise<ConsentOutcome> =>
    call("POST", `consent/${encodeURIComponent(request)}`, body),

  /** With `after`, waits until the revision differs from it. */
  signing: (locator: string, after?: number): Promise<Signing> =>
    call("GET", after === undefined ? signPath(locator) : `${signPath(locator)}?after=${after}`),
  quote: (locator: string): Promise<Signing> => call("POST", `${signPath(locator)}/quote`, {}),
  showAgain: (locator: string): Promise<ShownAgain> => call("POST", `${signPath(locator)}/again`, {}),
  stopWaiting: (locator: string): Promise<Signing> => call("POST", `${signPath(locator)}/abandon`, {}),
  claim: (locator: string, body: ClaimRequest): Promise<Released> =>
    call("POST", `${signPath(locator)}/claim`, body),
  report: (locator: string, body: ReportRequest): Promise<Signing> =>
    call("POST", `${signPath(locator)}/report`, body),
  signature: (locator: string, body: SignatureRequest): Promise<Signing> =>
    call("POST", `${signPath(locator)}/signature`, body),
  decline: (locator: string, body: DeclineRequest): Promise<Signing> =>
    call("POST", `${signPath(locator)}/decline`, body),
  countersign: (locator: string, body: CountersignRequest): Promise<Signing> =>
    call("POST", `${signPath(locator)}/countersign`, body),
  reject: (locator: string): Promise<Signing> => call("POST", `${signPath(locator)}/reject`, {}),
};

/** The router decodes what the address holds, so a made-up link could otherwise name another endpoint. */
function signPath(locator: string): string {
  return `sign/${encodeURIComponent(locator)}`;
}

function call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  return request(method, `/api/${path}`, body);
}

async function request<Answer>(method: string, url: string, body?: object): Promise<Answer> {
  let response: Response;
  let answer: unknown;
  try {
    response = await fetch(url, {
      method,
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
    });
    answer = await response.json();
  } catch {
    throw unreachable();
  }
  if (response.ok) return answer as Answer;
  // A proxy's error says nothing about what the server did.
  throw isRefused(answer) ? new ApiError(answer.error, answer.message, answer.field) : unreachable();
}

function isRefused(answer: unknown): answer is Refused {
  const refused = answer as Partial<Refused> | null;
  return refused?.status === "failed" && typeof refused.message === "string";
}

function unreachable(): ApiError {
  return new ApiError("network", "Countersign could not be reached. Check your connection and try again.");
}
