import type { ReactNode } from "react";
import { messageOf } from "../lib/messageOf";
import type { Read } from "../lib/useRead";
import { Notice } from "./Notice";

export function Freshness({
  of: { readAt, error },
}: {
  of: Pick<Read<unknown>, "readAt" | "error">;
}): ReactNode {
  const time = readAt?.toLocaleTimeString("en-US");
  if (!error)
    return <p className="hint">{time ? `Updated at ${time}.` : "Updating…"} This refreshes itself.</p>;
  return (
    <Notice tone="caution" alert>
      <strong>Not updated since {time}</strong>
      <p>{messageOf(error)}</p>
    </Notice>
  );
}
