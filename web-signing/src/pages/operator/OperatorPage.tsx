import "./operator.css";
import type { ReactNode } from "react";
import { AccountProvider, useAccount } from "../../account/AccountProvider";
import { SignIn } from "../../account/SignIn";
import { hasCode } from "../../api/errors";
import { operatorApi } from "../../api/operator";
import type { FlagChange, FlagView, Operator } from "../../api/types";
import { messageOf } from "../../lib/messageOf";
import { useRead } from "../../lib/useRead";
import { FailurePage } from "../../ui/FailurePage";
import { LoadingPage } from "../../ui/LoadingPage";
import { MessagePage } from "../../ui/MessagePage";
import { ConsoleContext } from "./flow/console";
import { NoRole, SignInAgain } from "./view/Access";
import { Console } from "./view/Console";

const RECOUNT_MS = 30_000;

type Standing = Operator & { flags: FlagView[] };

export default function OperatorPage(): ReactNode {
  return (
    <AccountProvider>
      <SignInGate />
    </AccountProvider>
  );
}

function SignInGate(): ReactNode {
  const { address } = useAccount();
  if (address) return <RoleGate key={address} address={address} />;
  return (
    <MessagePage icon="lock" title="Sign in to the console">
      <p>For those who run this server. Use the wallet that was made a viewer or an admin.</p>
      <SignIn />
    </MessagePage>
  );
}

/** The role is asked for again and again, so that a grant, a dismissal or an expiry shows with no reload. */
function RoleGate({ address }: { address: string }): ReactNode {
  const { value, error, reread } = useRead({ queryKey: ["operator"], queryFn: loadStanding });
  if (hasCode(error, "forbidden")) return <NoRole address={address} />;
  if (hasCode(error, "unauthorized")) return <SignInAgain onSignedIn={reread} />;
  if (!value) return error ? <FailurePage message={messageOf(error)} /> : <LoadingPage />;
  return <Admitted standing={value} error={error} reread={reread} />;
}

type Props = { standing: Standing; error: unknown; reread: () => Promise<void> };

function Admitted({ standing: { role, flags }, error, reread }: Props): ReactNode {
  // Read apart from the flags, so that safe mode never waits for it.
  const reports = useRead({
    queryKey: ["pending reports"],
    queryFn: countPendingReports,
    refetchInterval: RECOUNT_MS,
  });

  async function setFlag(change: FlagChange): Promise<void> {
    await operatorApi.setFlag(change);
    await reread();
  }
  const pendingReports = reports.error ? null : (reports.value ?? null);
  return (
    <ConsoleContext
      value={{ isAdmin: role === "admin", flags, setFlag, pendingReports, recountReports: reports.reread }}
    >
      <Console failure={error ? messageOf(error) : null} />
    </ConsoleContext>
  );
}

async function countPendingReports(): Promise<number> {
  return (await operatorApi.reports({ state: "pending" })).pending;
}

async function loadStanding(): Promise<Standing> {
  const [operator, flags] = await Promise.all([operatorApi.operator(), operatorApi.flags()]);
  return { ...operator, flags };
}
