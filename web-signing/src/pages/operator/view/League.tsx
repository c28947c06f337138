import { type ReactNode, useState } from "react";
import { operatorApi } from "../../../api/operator";
import type { LeagueName } from "../../../api/types";
import { date } from "../../../format/time";
import { useRead } from "../../../lib/useRead";
import { Address } from "../../../ui/Address";
import { Fact } from "../../../ui/Fact";
import { useConsole } from "../flow/console";
import { usePlace } from "../flow/place";
import { Entry } from "./Entry";
import { IdLink } from "./IdLink";
import { Opener } from "./Opener";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { ReasonForm } from "./ReasonForm";
import { Search } from "./Search";

export function League(): ReactNode {
  const { find } = usePlace();
  return (
    <>
      <Search label="Part of a paper agent’s name, or its owner’s id" />
      <Found key={find} find={find} />
    </>
  );
}

function Found({ find }: { find: string }): ReactNode {
  const {
    value: names,
    error,
    reread,
  } = useRead({ queryKey: ["league names", find], queryFn: () => operatorApi.leagueNames(find) });
  if (!names) return <Pending error={error} />;
  const none = find ? "No agent matches." : "No agent is public yet.";
  return (
    <Panel title="Names in the paper league">
      <p className="hint">
        {names.length === 0
          ? none
          : "Up to 100: the hidden, then the newest. Customers choose these names, and anybody can read the public ones."}
      </p>
      {names.map((agent) => (
        <Agent key={agent.customer_id} agent={agent} onChanged={reread} />
      ))}
    </Panel>
  );
}

type Props = { agent: LeagueName; onChanged: () => Promise<void> };

function Agent({ agent, onChanged }: Props): ReactNode {
  const { name, customer_id, wallet, hidden_because, created_at } = agent;
  const { isAdmin } = useConsole();
  const [text, tone] = standingOf(agent);
  return (
    <Entry title={name} tag={<span className={`tag ${tone}`}>{text}</span>}>
      <dl className="facts aligned">
        {hidden_because !== null && (
          <Fact label="Hidden for">
            <bdi>{hidden_because}</bdi>
          </Fact>
        )}
        <Fact label="Owner">
          <IdLink section="customers" id={customer_id} />
        </Fact>
        {wallet && (
          <Fact label="Wallet">
            <Address value={wallet} />
          </Fact>
        )}
        <Fact label="Joined">{date(created_at)}</Fact>
      </dl>
      {isAdmin && (
        <Opener label={hidden_because === null ? "Hide" : "Restore"}>
          {(close) => <HidingForm agent={agent} onChanged={onChanged} close={close} />}
        </Opener>
      )}
    </Entry>
  );
}

function standingOf({
  hidden_because,
  is_owner_suspended,
  is_public,
}: LeagueName): [text: string, tone: string] {
  if (hidden_because !== null) return ["Hidden", "danger"];
  if (is_owner_suspended) return ["Not shown: owner suspended", "caution"];
  return is_public ? ["Public", "good"] : ["Private", ""];
}

function HidingForm({ agent, onChanged, close }: Props & { close: () => void }): ReactNode {
  // Fixed on opening: if another admin hides it meanwhile, Enter must not restore it.
  const [hides] = useState(agent.hidden_because === null);

  async function save(reason: string): Promise<void> {
    await operatorApi.setLeagueName({ customer: agent.customer_id, hidden: hides, reason });
    await onChanged();
  }

  return (
    <ReasonForm action={hides ? "Hide agent" : "Restore agent"} save={save} close={close}>
      <p>
        {hides
          ? "It leaves the leaderboard at once, and a new name does not bring it back. Its owner is told that it is hidden, but not why."
          : "It is on the leaderboard again under this name, if it is public and its owner is not suspended."}
      </p>
    </ReasonForm>
  );
}
