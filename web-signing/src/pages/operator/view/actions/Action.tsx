import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import type { ActionEntry, Health } from "../../../../api/types";
import { Address } from "../../../../ui/Address";
import { Fact } from "../../../../ui/Fact";
import { exactTime } from "../../flow/figures";
import { progressOf } from "../../flow/progress";
import { Entry } from "../Entry";
import { IdLink } from "../IdLink";
import { Link } from "../Link";

/** `health` is given for an action that has waited too long, whose chain may be to blame. */
type Props = { action: ActionEntry; health?: Health };

/** What an action was, who asked for it, and why it ended or waits. */
export function Action({ action, health }: Props): ReactNode {
  const {
    action_id,
    request_id,
    customer_id,
    connection_id,
    requester,
    tool,
    title,
    error,
    message,
    reasons,
  } = action;
  const { chains } = useAccount().site;
  const nameOf = (key: string): string => chains.find((chain) => chain.key === key)?.name ?? key;
  const { tone, label, cause } = progressOf(action, nameOf, health);
  return (
    <Entry title={title} tag={<span className={`tag reach ${tone}`}>{label}</span>}>
      <dl className="facts aligned">
        {error && (
          <Fact label="Why" note={<code>{error}</code>}>
            <bdi>{message}</bdi>
          </Fact>
        )}
        {cause && <Fact label="Held up by">{cause}</Fact>}
        {health && <Fact label="Since">{exactTime(action.since)}</Fact>}
        {reasons.length > 0 && (
          <Fact label="Needs a link">
            {reasons.map((reason) => (
              <bdi className="listed" key={reason.code + reason.message}>
                {reason.message}
              </bdi>
            ))}
          </Fact>
        )}
        <Fact label="Asked" note={action.is_dry_run && "In a dry run"}>
          {exactTime(action.created_at)}, with <code>{tool}</code>
        </Fact>
        <Fact label="By" note={<IdLink section="actions" id={connection_id} />}>
          <bdi>{requester.name}</bdi>
        </Fact>
        <Fact label="Wallet" note={nameOf(action.chain)}>
          <Address value={action.wallet} />
        </Fact>
        <Fact label="In the logs">
          <code>{request_id}</code>
        </Fact>
      </dl>
      <div className="controls">
        <Link to={{ section: "audit", find: action_id }}>Its audit trail</Link>
        <Link to={{ section: "customers", find: customer_id }}>Its customer</Link>
      </div>
    </Entry>
  );
}
