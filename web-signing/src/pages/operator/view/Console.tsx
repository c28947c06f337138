import type { ReactNode } from "react";
import { AccountBadge } from "../../../account/AccountBadge";
import { Notice } from "../../../ui/Notice";
import { Page } from "../../../ui/Page";
import { useConsole } from "../flow/console";
import { figure } from "../flow/figures";
import { SECTIONS, type Section, usePlace } from "../flow/place";
import { AuditTrail } from "./AuditTrail";
import { Actions } from "./actions/Actions";
import { Clients } from "./Clients";
import { Customers } from "./Customers";
import { Flags } from "./Flags";
import { League } from "./League";
import { Link } from "./Link";
import { Outcomes } from "./Outcomes";
import { Overview } from "./Overview";
import { SafeMode } from "./SafeMode";
import { Screening } from "./screening/Screening";

const VIEWS: Record<Section, () => ReactNode> = {
  overview: Overview,
  flags: Flags,
  outcomes: Outcomes,
  actions: Actions,
  customers: Customers,
  clients: Clients,
  screening: Screening,
  league: League,
  audit: AuditTrail,
};

export function Console({ failure }: { failure: string | null }): ReactNode {
  const { isAdmin, pendingReports } = useConsole();
  const { section } = usePlace();
  const View = VIEWS[section];
  return (
    <Page title={`${SECTIONS[section]} · Console`} wide account={<AccountBadge />}>
      <div className="console-head">
        <div className="titled">
          <h1>Operator console</h1>
          <span className="tag">{isAdmin ? "Admin" : "Viewer: read only"}</span>
        </div>
        <SafeMode />
      </div>
      <nav className="console-sections" aria-label="Console">
        {(Object.keys(SECTIONS) as Section[]).map((name) => (
          <Link key={name} to={{ section: name }} current={name === section}>
            {SECTIONS[name]}
            {name === "screening" && <ReportCount count={pendingReports} />}
          </Link>
        ))}
      </nav>
      {failure && (
        <Notice tone="danger">
          <strong>This page may be out of date</strong>
          <p>{failure}</p>
        </Notice>
      )}
      <View />
    </Page>
  );
}

function ReportCount({ count }: { count: number | null }): ReactNode {
  if (!count) return null;
  return (
    <span className="tag caution">
      {figure(count)}
      <span className="unseen"> pending</span>
    </span>
  );
}
