import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import type { History, HistoryEntry, XReply } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { useRead } from "../../../../lib/useRead";
import { ActionOutcome } from "../ActionOutcome";
import { SectionLink } from "../SectionLink";

const REFRESH_MS = 10_000;

/** A reply has only its action's id, so its title and status come from the latest history. */
const latestHistory = (): Promise<History> => accountApi.history({});

export function Replies({ replies }: { replies: XReply[] }): ReactNode {
  const entries =
    useRead({ queryKey: ["latest history"], queryFn: latestHistory, refetchInterval: REFRESH_MS }).value
      ?.entries ?? [];
  return (
    <section className="stack tight">
      <h3>Latest replies</h3>
      <ul className="rows airy" aria-label="Latest replies">
        {replies.map((reply) => (
          <Reply
            key={reply.id}
            reply={reply}
            entry={entries.find(({ action }) => action.action_id === reply.action_id)}
          />
        ))}
      </ul>
    </section>
  );
}

function Reply({ reply, entry }: { reply: XReply; entry: HistoryEntry | undefined }): ReactNode {
  const { id, refusal, created_at } = reply;
  return (
    <li>
      <div className="spread">
        <a href={`https://x.com/i/status/${encodeURIComponent(id)}`} target="_blank" rel="noreferrer">
          Reply of <time dateTime={created_at}>{dateAndTime(created_at)}</time>
        </a>
        {refusal !== null && <span className="tag danger">Refused</span>}
        {entry && <ActionOutcome id={entry.action.action_id} status={entry.action.status} />}
      </div>
      <p className="hint">
        {refusal === null && !entry ? (
          <>
            Its buy is in your <SectionLink to="history">history</SectionLink>.
          </>
        ) : (
          <bdi dir="ltr">{refusal ?? entry?.title}</bdi>
        )}
      </p>
    </li>
  );
}
