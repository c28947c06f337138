import type { ReactNode } from "react";
import type { AuditEvent } from "../../../api/types";
import { Fact } from "../../../ui/Fact";
import { inWords, tell } from "../flow/events";
import { exactTime } from "../flow/figures";
import { usePlace } from "../flow/place";
import { Actor } from "./Actor";
import { Entry } from "./Entry";
import { IdLink } from "./IdLink";

export function AuditEntry({ event }: { event: AuditEvent }): ReactNode {
  const { at, actor, customer_id, action_id, tool, message } = event;
  const { title, details } = tell(event);
  const time = (
    <time className="hint" dateTime={at}>
      {exactTime(at)}
    </time>
  );
  return (
    <Entry title={title} tag={time}>
      <dl className="facts aligned">
        {event.title !== null && (
          <Fact label="Request" note={<code>{tool}</code>}>
            <bdi>{event.title}</bdi>
          </Fact>
        )}
        {message !== null && (
          <Fact label="Why">
            <bdi>{message}</bdi>
          </Fact>
        )}
        <Fact label="By">
          <Actor name={actor} />
        </Fact>
        <Subject label="Customer" id={customer_id} />
        <Subject label="Action" id={action_id} />
        <Fields of={details} />
      </dl>
    </Entry>
  );
}

/** Leads to its own trail, unless that is the one on screen. */
function Subject({ label, id }: { label: string; id: string | null }): ReactNode {
  const { find } = usePlace();
  if (id === null || id === find) return null;
  return (
    <Fact label={label}>
      <IdLink section="audit" id={id} />
    </Fact>
  );
}

function Fields({ of }: { of: object }): ReactNode {
  return Object.entries(of)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => (
      <Fact key={name} label={inWords(name)}>
        <Value of={value} />
      </Fact>
    ));
}

/** Each kind of event records other details, so this shows any JSON. */
function Value({ of }: { of: unknown }): ReactNode {
  if (typeof of === "boolean") return of ? "Yes" : "No";
  if (typeof of !== "object" || of === null) return <bdi>{String(of)}</bdi>;
  if (!Array.isArray(of)) {
    return (
      <dl className="facts nested">
        <Fields of={of} />
      </dl>
    );
  }
  if (of.length === 0) return "None";
  if (of.every((item) => typeof item === "string")) return <bdi>{of.join(", ")}</bdi>;
  return of.map((item: unknown, position) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a recorded list never changes.
    <span className="listed" key={position}>
      <Value of={item} />
    </span>
  ));
}
