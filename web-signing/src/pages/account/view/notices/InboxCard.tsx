import { type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { accountApi } from "../../../../api/account";
import { api } from "../../../../api/client";
import type { InboxEntry } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { goTo, useSearchParams, withQuery } from "../../../../lib/navigation";
import { useRead } from "../../../../lib/useRead";
import { useTask } from "../../../../lib/useTask";
import { Button } from "../../../../ui/Button";
import { Notice } from "../../../../ui/Notice";
import { useChannels } from "../../flow/channels";
import { useDashboard } from "../../flow/dashboard";
import { pathOf } from "../../flow/sections";
import { Card } from "../Card";
import { Pager } from "../Pager";
import { ReadProgress } from "../ReadProgress";
import { Choices } from "./Choices";

const REFRESH_MS = 5_000;

export function InboxCard(): ReactNode {
  const dashboard = useDashboard();
  const { channels } = useChannels();
  // One for each page that was turned.
  const cursors = useSearchParams().getAll("after");
  const top = useRef<HTMLDivElement>(null);
  const cursor = cursors.at(-1);
  const live = useRead({
    queryKey: ["inbox", cursor],
    queryFn: () => accountApi.inbox(cursor),
    refetchInterval: REFRESH_MS,
  });
  const { entries = [], next_cursor: older, kept_days: keptDays } = live.value ?? {};
  const [reading, test] = [useTask(), useTask()];

  async function markRead(notice: string, andOlder: boolean): Promise<void> {
    await dashboard.update(() => accountApi.markRead({ notice, and_older: andOlder }));
    await live.reread();
  }

  async function sendTest(): Promise<void> {
    await accountApi.testChannel({ channel: null });
    await live.reread();
  }

  function turnTo(turned: string[]): void {
    goTo(withQuery(pathOf("notices"), { after: turned }));
    top.current?.focus();
  }

  const newest = cursors.length === 0 ? entries[0] : undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the badge is read again for each new notice, and only then.
  useEffect(() => {
    // The account's next reading makes up for this one, should it fail.
    if (newest) dashboard.update(api.account).catch(() => {});
  }, [newest?.id]);
  const hasUnread = dashboard.account.unread_notices > 0 || entries.some(({ is_read }) => !is_read);
  const readAll = newest && hasUnread && (
    <Button look="link" busy={reading.busy} onClick={() => reading.run(() => markRead(newest.id, true))}>
      Mark all as read
    </Button>
  );
  const lead = (
    <div className="stack" ref={top} tabIndex={-1}>
      <ReadProgress of={live} />
      {reading.error && <Notice tone="danger">{reading.error}</Notice>}
      {live.value && entries.length === 0 && <p className="hint">No notices yet.</p>}
      {entries.length > 0 && (
        <ul className="rows airy inbox" aria-label="Notices">
          {entries.map((entry) => (
            <Entry key={entry.id} entry={entry} markRead={() => markRead(entry.id, false)} />
          ))}
        </ul>
      )}
    </div>
  );
  return (
    <Card title="Inbox" tag={readAll} lead={lead}>
      <Pager cursors={cursors} older={older} onTurn={turnTo} />
      <section className="stack tight">
        {keptDays !== undefined && <p className="hint">Notices are kept for {keptDays} days.</p>}
        <div className="controls">
          <Button look="link" busy={test.busy} onClick={() => test.run(sendTest)}>
            Send a test
          </Button>
        </div>
        {test.error && <Notice tone="danger">{test.error}</Notice>}
        <Choices channel={null} kinds={channels.inbox_kinds} />
      </section>
    </Card>
  );
}

function Entry({ entry, markRead }: { entry: InboxEntry; markRead: () => Promise<void> }): ReactNode {
  const { title, body, path, created_at, is_read } = entry;
  const reading = useTask();

  function open(event: MouseEvent): void {
    if (is_read || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    // Leaving at once would cut the request off. The page opens whether or not that succeeds.
    event.preventDefault();
    reading.run(() => markRead().finally(() => location.assign(path)));
  }

  return (
    <li>
      <div>
        <div className="spread">
          <a href={path} onClick={open}>
            <strong>
              <bdi dir="ltr">{title}</bdi>
            </strong>
          </a>
          {!is_read && <span className="tag good">New</span>}
        </div>
        <p>
          <bdi dir="ltr">{body}</bdi>
        </p>
        <div className="spread">
          <time className="hint" dateTime={created_at}>
            {dateAndTime(created_at)}
          </time>
          {!is_read && (
            <Button look="link" busy={reading.busy} onClick={() => reading.run(markRead)}>
              Mark as read
            </Button>
          )}
        </div>
        {reading.error && <Notice tone="danger">{reading.error}</Notice>}
      </div>
    </li>
  );
}
