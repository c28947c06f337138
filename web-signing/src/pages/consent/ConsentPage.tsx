import "./consent.css";
import { type ReactNode, useState } from "react";
import { AccountProvider } from "../../account/AccountProvider";
import { api } from "../../api/client";
import { hasCode } from "../../api/errors";
import { messageOf } from "../../lib/messageOf";
import { ONCE, useRead } from "../../lib/useRead";
import { FailurePage } from "../../ui/FailurePage";
import { LoadingPage } from "../../ui/LoadingPage";
import { MessagePage } from "../../ui/MessagePage";
import { Name } from "../../ui/Name";
import { ConsentForm, type Ending } from "./ConsentForm";

export default function ConsentPage({ request }: { request: string }): ReactNode {
  const consent = useRead({ queryKey: ["consent", request], queryFn: () => api.consent(request), ...ONCE });
  const [ending, setEnding] = useState<Ending>();

  if (consent.error) {
    return hasCode(consent.error, "not_found") ? (
      <Expired />
    ) : (
      <FailurePage message={messageOf(consent.error)} />
    );
  }
  if (!consent.value) return <LoadingPage />;
  if (ending === "expired") return <Expired />;
  if (ending) {
    // A callback to an app's own scheme opens the app and leaves this tab where it is.
    const allowed = ending === "allowed";
    return (
      <MessagePage icon={allowed ? "check" : "cross"} title={allowed ? "Access allowed" : "Access denied"}>
        <p role="status">
          You can return to <Name>{consent.value.client.name}</Name> and close this tab.
        </p>
      </MessagePage>
    );
  }
  return (
    <AccountProvider>
      <ConsentForm request={request} consent={consent.value} onEnd={setEnding} />
    </AccountProvider>
  );
}

function Expired(): ReactNode {
  return (
    <MessagePage icon="clock" title="This request has expired">
      <p role="alert">It timed out or was already answered. Start connecting again from your AI client.</p>
    </MessagePage>
  );
}
