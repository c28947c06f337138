import type { ReactNode } from "react";
import type { PartStatus, PartView } from "../api/types";
import "./parts.css";

const LOOKS: Record<PartStatus, { words: string; tone: string }> = {
  waiting: { words: "To come", tone: "" },
  pending: { words: "On its way", tone: "" },
  completed: { words: "Done", tone: "good" },
  unexpected: { words: "Not as approved", tone: "danger" },
  failed: { words: "Failed", tone: "danger" },
  not_sent: { words: "Not sent", tone: "caution" },
};

/** Where each part of a batch or a rebalance stands. */
export function PartList({ parts }: { parts: PartView[] }): ReactNode {
  return (
    <ol className="parts" aria-label="Parts">
      {parts.map(({ label, status, memo, message }, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two parts can be alike, and their order never changes.
        <li key={position}>
          <div>
            <bdi dir="ltr">{label}</bdi>
            {memo && (
              <p className="hint">
                Memo: <bdi>{memo}</bdi>
              </p>
            )}
            {message && <p className="hint">{message}</p>}
          </div>
          <span className={`tag ${LOOKS[status].tone}`}>{LOOKS[status].words}</span>
        </li>
      ))}
    </ol>
  );
}
