import { type ReactNode, useState } from "react";
import { operatorApi } from "../../../api/operator";
import type { Suspendable } from "../../../api/types";
import { Notice } from "../../../ui/Notice";
import { useConsole } from "../flow/console";
import { Opener } from "./Opener";
import { ReasonForm } from "./ReasonForm";

const EFFECTS = {
  customer:
    "Their AI clients and API keys stop at once, and their unsigned actions are cancelled. Their paper agent leaves the leaderboard. They can still sign in and withdraw.",
  client:
    "It stops at once for every customer, and its unsigned actions are cancelled. Customers keep their other clients and keys, and can still withdraw.",
};

type Props = { subject: Suspendable; suspended: boolean; onChanged: () => Promise<void> };

export function Suspension(props: Props): ReactNode {
  if (!useConsole().isAdmin) return null;
  return (
    <Opener label={props.suspended ? "Reinstate" : "Suspend"}>
      {(close) => <SuspensionForm {...props} close={close} />}
    </Opener>
  );
}

function SuspensionForm({ subject, suspended, onChanged, close }: Props & { close: () => void }): ReactNode {
  // Fixed on opening: if another admin suspends them meanwhile, Enter must not reinstate them.
  const [suspends] = useState(!suspended);
  const kind = "customer" in subject ? "customer" : "client";

  async function save(reason: string): Promise<void> {
    await operatorApi.setSuspension({ subject, suspended: suspends, reason });
    await onChanged();
  }

  return (
    <ReasonForm action={suspends ? `Suspend ${kind}` : `Reinstate ${kind}`} save={save} close={close}>
      <p>{suspends ? EFFECTS[kind] : "The same connections work again. Cancelled actions stay cancelled."}</p>
      {suspends && "client" in subject && !subject.client.startsWith("https://") && (
        <Notice tone="caution">
          This client registered itself, so only this registration stops. The same app can register again.
        </Notice>
      )}
    </ReasonForm>
  );
}

export function StandingTag({ suspended }: { suspended: boolean }): ReactNode {
  return <span className={suspended ? "tag danger" : "tag good"}>{suspended ? "Suspended" : "Active"}</span>;
}
