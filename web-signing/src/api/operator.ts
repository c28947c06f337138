import { ApiError } from "./errors";
import type {
  ActionsPage,
  ActionsQuery,
  AssetStanding,
  AuditPage,
  ClientStanding,
  CustomerStanding,
  FlagChange,
  FlagView,
  Health,
  LeagueName,
  LeagueNameChange,
  ListingChange,
  ListRecord,
  Operator,
  Outcomes,
  OutcomesRange,
  Refused,
  ReportDecision,
  ReportsPage,
  ReportsQuery,
  SuspensionChange,
} from "./types";

/** Longer than the server waits for a chain's RPC. */
const TIMEOUT_MS = 15_000;

export const operatorApi = {
  operator: (): Promise<Operator> => call("GET", "operator"),
  health: (): Promise<Health> => call("GET", "operator/health"),
  outcomes: (range: OutcomesRange): Promise<Outcomes> => call("GET", `operator/outcomes?range=${range}`),

  flags: (): Promise<FlagView[]> => call("GET", "operator/flags"),
  setFlag: (body: FlagChange): Promise<FlagView[]> => call("POST", "operator/flags", body),

  customers: (find: string): Promise<CustomerStanding[]> =>
    call("GET", `operator/customers?${parameters({ find })}`),
  clients: (find: string): Promise<ClientStanding[]> =>
    call("GET", `operator/clients?${parameters({ find })}`),
  setSuspension: (body: SuspensionChange): Promise<null> => call("POST", "operator/suspension", body),

  reports: (query: ReportsQuery): Promise<ReportsPage> =>
    call("GET", `operator/reports?${parameters(query)}`),
  decideReport: (body: ReportDecision): Promise<null> => call("POST", "operator/reports", body),
  lists: (): Promise<ListRecord[]> => call("GET", "operator/lists"),
  standing: (asset: string): Promise<AssetStanding> =>
    call("GET", `operator/listing?${parameters({ asset })}`),
  setListing: (body: ListingChange): Promise<AssetStanding> => call("POST", "operator/listing", body),

  leagueNames: (find: string): Promise<LeagueName[]> =>
    call("GET", `operator/league?${parameters({ find })}`),
  setLeagueName: (body: LeagueNameChange): Promise<null> => call("POST", "operator/league", body),

  actions: (query: ActionsQuery): Promise<ActionsPage> =>
    call("GET", `operator/actions?${parameters(query)}`),
  audit: (find: string, cursor?: number): Promise<AuditPage> =>
    call("GET", `operator/audit?${parameters({ find, cursor })}`),
};

function parameters(query: Record<string, string | number | boolean | undefined>): URLSearchParams {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
}

async function call<Answer>(method: "GET" | "POST", path: string, body?: object): Promise<Answer> {
  const json = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`/api/${path}`, { method, cache: "no-store", signal, ...json }).catch(
    unreachable,
  );
  const answer: unknown = await response.json().catch(unreachable);
  if (response.ok) return answer as Answer;
  // A proxy's error says nothing about what the server did.
  const refused = answer as Refused | null;
  if (refused?.status !== "failed") return unreachable();
  throw new ApiError(refused.error, refused.message);
}

function unreachable(): never {
  throw new ApiError("network", "Countersign could not be reached. Check your connection and try again.");
}
