import "./trace-page.css";
import { type ReactNode, useEffect, useRef } from "react";
import { AccountBadge } from "../../account/AccountBadge";
import { AccountProvider, useAccount } from "../../account/AccountProvider";
import { SignedInAs } from "../../account/SignedInAs";
import { SignIn } from "../../account/SignIn";
import { accountApi, traceFileUrl } from "../../api/account";
import { hasCode } from "../../api/errors";
import type { Trace } from "../../api/types";
import { messageOf } from "../../lib/messageOf";
import { ONCE, useRead } from "../../lib/useRead";
import { KINDS } from "../../trace/kinds";
import { report } from "../../trace/report";
import { FailurePage } from "../../ui/FailurePage";
import { LoadingPage } from "../../ui/LoadingPage";
import { MessagePage } from "../../ui/MessagePage";
import { Page } from "../../ui/Page";

export default function TracePage({ run }: { run: string }): ReactNode {
  return (
    <AccountProvider>
      <SignInGate run={run} />
    </AccountProvider>
  );
}

function SignInGate({ run }: { run: string }): ReactNode {
  const { address } = useAccount();
  if (address) return <OwnTrace key={address} run={run} owner={address} />;
  return (
    <MessagePage icon="lock" title="Sign in to see this trace">
      <p>Only the account that asked for a trace can open it.</p>
      <SignIn />
    </MessagePage>
  );
}

function OwnTrace({ run, owner }: { run: string; owner: string }): ReactNode {
  const trace = useRead({ queryKey: ["trace", run], queryFn: () => accountApi.trace(run), ...ONCE });
  if (trace.value) return <Report trace={trace.value} />;
  if (!trace.error) return <LoadingPage />;
  if (!hasCode(trace.error, "not_found")) return <FailurePage message={messageOf(trace.error)} />;
  return (
    <MessagePage icon="search" title="Trace not found">
      <p>This account has no such trace. Check the link, or switch to the account that asked for it.</p>
      <SignedInAs address={owner} />
    </MessagePage>
  );
}

function Report({ trace }: { trace: Trace }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => holder.current?.replaceChildren(report(trace, { linksOut: true })), [trace]);
  return (
    <Page title={KINDS[trace.kind]} wide account={<AccountBadge />}>
      <div className="trace-files">
        <a href="/account/history">Your history</a>
        <a href={traceFileUrl(trace.run_id, "html")} download>
          Download as a page
        </a>
        <a href={traceFileUrl(trace.run_id, "json")} download>
          Download as JSON
        </a>
      </div>
      <div className="card trace-card" ref={holder} />
    </Page>
  );
}
