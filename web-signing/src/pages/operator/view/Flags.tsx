import type { ReactNode } from "react";
import type { FlagRecord, FlagView } from "../../../api/types";
import { dateAndTime } from "../../../format/time";
import { Address } from "../../../ui/Address";
import { Fact } from "../../../ui/Fact";
import { Notice } from "../../../ui/Notice";
import { useConsole } from "../flow/console";
import { inWords } from "../flow/events";
import { isOnForAnyone, reach, reachInForce } from "../flow/rollout";
import { Actor } from "./Actor";
import { FlagEditor } from "./FlagEditor";
import { IdLink } from "./IdLink";
import { Link } from "./Link";
import { Opener } from "./Opener";
import { Panel } from "./Panel";

const SOURCES = { default: "The default", environment: "The environment", stored: "The stored value" };

export function Flags(): ReactNode {
  const { flags } = useConsole();
  return (
    <>
      <p className="hint">
        Every process follows a change within a second. No flag stops the tracking of what is already signed.
      </p>
      {flags.map((flag) => (
        <Flag key={flag.name} flag={flag} />
      ))}
    </>
  );
}

function Flag({ flag }: { flag: FlagView }): ReactNode {
  const { isAdmin } = useConsole();
  const { name, meaning, restricts, rollout, source, pinned, stored } = flag;
  const tone = !isOnForAnyone(flag) ? "" : restricts ? "caution" : "good";
  return (
    <Panel
      title={<code>{name}</code>}
      tag={<span className={`tag large reach ${tone}`}>{inWords(reachInForce(flag))}</span>}
    >
      <p>
        <span className="hint">When on:</span> {meaning}
      </p>
      {pinned && (
        <Notice tone="caution">
          <strong>Held {rollout} by the environment</strong>
          <p>
            The variable <code>{name}</code> is set to {restricts ? "true" : "false"}, so what is stored here
            does not count. To free it, unset the variable and restart the API and the workers.
          </p>
        </Notice>
      )}
      <dl className="facts aligned">
        <Fact label="Comes from">{SOURCES[source]}</Fact>
        {stored && <Stored record={stored} flag={flag} />}
      </dl>
      {stored && (
        <div className="controls">
          <Link to={{ section: "audit", find: name }}>Its changes</Link>
        </div>
      )}
      {isAdmin && (
        <Opener label={pinned ? "Change the stored value" : "Change"}>
          {(close) => <FlagEditor flag={flag} close={close} />}
        </Opener>
      )}
    </Panel>
  );
}

function Stored({ record, flag }: { record: FlagRecord; flag: FlagView }): ReactNode {
  const { rollout, allowed, changed_by, changed_at, reason } = record;
  return (
    <>
      {flag.pinned && <Fact label="Stored, unused">{inWords(reach(rollout, allowed))}</Fact>}
      {allowed.length > 0 && (
        <Fact label={flag.restricts ? "Always restricted" : "Always on for"}>
          {allowed.map(({ id, wallets }) => (
            <div className="listed" key={id}>
              The customer <IdLink section="customers" id={id} />, with{" "}
              {wallets.length === 1 ? "this wallet" : "all these wallets"}:
              {wallets.map((wallet) => (
                <div className="listed" key={wallet}>
                  <Address value={wallet} />
                </div>
              ))}
            </div>
          ))}
        </Fact>
      )}
      <Fact label="Changed by" note={dateAndTime(changed_at)}>
        <Actor name={changed_by} />
      </Fact>
      <Fact label="Reason">{reason ? <bdi>{reason}</bdi> : "None was given"}</Fact>
    </>
  );
}
