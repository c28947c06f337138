import type { ReactNode } from "react";
import type { FillView } from "../../../../api/types";
import { dateAndTime } from "../../../../format/time";
import { Address } from "../../../../ui/Address";
import { EffectFacts } from "./EffectFacts";

/** The transaction in which somebody took a listing or an offer. */
export function Fill({
  fill: { hash, block_number, explorer_url, filled_at, effects },
}: {
  fill: FillView;
}): ReactNode {
  return (
    <div className="inset">
      Somebody took the order
      <p className="hint">
        <time dateTime={filled_at}>{dateAndTime(filled_at)}</time>, in block{" "}
        {block_number.toLocaleString("en-US")}
      </p>
      <dl className="facts">
        <EffectFacts effects={effects} namesChain={false} />
      </dl>
      <Address value={hash} />
      {explorer_url && (
        <a href={explorer_url} target="_blank" rel="noreferrer">
          View in the explorer
        </a>
      )}
    </div>
  );
}
