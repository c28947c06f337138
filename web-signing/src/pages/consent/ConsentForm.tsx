import { type ReactNode, useState } from "react";
import { useAccount } from "../../account/AccountProvider";
import { RequesterFacts } from "../../account/RequesterFacts";
import { ScopeList } from "../../account/ScopeList";
import { api } from "../../api/client";
import { hasCode } from "../../api/errors";
import type { Consent, Scope } from "../../api/types";
import { useTask } from "../../lib/useTask";
import { Button } from "../../ui/Button";
import { Name } from "../../ui/Name";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { TextField } from "../../ui/TextField";
import { Assurance, UnattendedNotice } from "./Assurance";
import { ConsentingAccount } from "./ConsentingAccount";
import { DeviceAdvice } from "./DeviceAdvice";
import { IdentityAdvice } from "./IdentityAdvice";
import { PausedNotice } from "./PausedNotice";

export type Ending = "allowed" | "denied" | "expired";

type Props = { request: string; consent: Consent; onEnd: (ending: Ending) => void };

export function ConsentForm({ request, consent, onEnd }: Props): ReactNode {
  const { client, scopes, user_code: userCode } = consent;
  const { address, recheck } = useAccount();
  const [signedInRecently, setSignedInRecently] = useState(consent.signed_in_recently);
  const [chosen, setChosen] = useState<Scope[]>(
    scopes.filter(({ ticked }) => ticked).map(({ scope }) => scope),
  );
  const [dailyLimit, setDailyLimit] = useState("");
  const [pausedAccount, setPausedAccount] = useState<string | null>(null);
  const task = useTask();
  const readOnly = scopes.every(({ scope }) => scope === "read");
  const movesMoney = scopes.some(({ scope, moves_money }) => moves_money && chosen.includes(scope));

  async function answer(approve: boolean): Promise<void> {
    setPausedAccount(null);
    try {
      const limit = approve && movesMoney ? dailyLimit.trim() : "";
      const outcome = await api.answerConsent(request, {
        approve,
        scopes: approve ? chosen : [],
        wallet: address,
        ...(limit && { daily_limit_usd: limit }),
      });
      onEnd(approve ? "allowed" : "denied");
      if (outcome.redirect_url) location.assign(outcome.redirect_url);
    } catch (error) {
      if (hasCode(error, "not_found")) return onEnd("expired");
      if (hasCode(error, "clients_paused")) return setPausedAccount(address);
      if (hasCode(error, "unauthorized")) return setSignedInRecently(false);
      if (hasCode(error, "wrong_wallet")) await recheck();
      throw error;
    }
  }

  const missing =
    !address || !signedInRecently
      ? "Sign in above to allow access."
      : chosen.length === 0
        ? "Choose at least one permission."
        : null;

  return (
    <Page title="Connect a client">
      <div className="heading">
        <p className="hint">Connection request</p>
        <h1>
          <Name>{client.name}</Name> wants to {readOnly ? "see" : "use"} your account
        </h1>
      </div>
      <div className="card">
        <section className="stack">
          {(client.host || client.callback_host) && (
            <dl className="facts">
              <RequesterFacts requester={client} callbackLabel="Access goes to" />
            </dl>
          )}
          {userCode ? <DeviceAdvice code={userCode} /> : <IdentityAdvice client={client} />}
        </section>
        <ConsentingAccount
          client={client}
          signedInRecently={signedInRecently}
          onSignedIn={() => setSignedInRecently(true)}
        />
        <section>
          <ScopeList scopes={scopes} chosen={chosen} onChange={setChosen} />
        </section>
        {movesMoney && (
          <section className="stack">
            {address && <UnattendedNotice key={address} />}
            <TextField
              label="Daily limit for this client (optional)"
              unit="$"
              inputMode="decimal"
              value={dailyLimit}
              onChange={setDailyLimit}
              hint="The most it may spend unattended in 24 hours. Your account’s limits apply as well. With 0, every action needs your signature."
            />
          </section>
        )}
        <section className="stack">
          <Assurance readOnly={readOnly} />
          {address && address === pausedAccount && <PausedNotice />}
          {task.error && <Notice tone="danger">{task.error}</Notice>}
          <div className="answers">
            <Button disabled={task.busy} onClick={() => task.run(() => answer(false))}>
              Deny
            </Button>
            <Button
              look="primary"
              disabled={task.busy || missing !== null}
              onClick={() => task.run(() => answer(true))}
            >
              Allow
            </Button>
          </div>
          {missing && <p className="hint centered">{missing}</p>}
        </section>
      </div>
    </Page>
  );
}
