import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { Listing } from "../../../../api/types";
import { useRead } from "../../../../lib/useRead";
import { Fact } from "../../../../ui/Fact";
import { useConsole } from "../../flow/console";
import { exactTime } from "../../flow/figures";
import { usePlace } from "../../flow/place";
import { Entry } from "../Entry";
import { Link } from "../Link";
import { Panel } from "../Panel";
import { Pending } from "../Pending";
import { ListingChanges } from "./ListingChanges";
import { Asset, BuiltInWarning, StandingTag } from "./standing";
import { TakeBack } from "./TakeBack";

export function Lookup({ asset }: { asset: string }): ReactNode {
  const { isAdmin } = useConsole();
  const place = usePlace();
  const {
    value: standing,
    error,
    reread,
  } = useRead({ queryKey: ["listing", asset], queryFn: () => operatorApi.standing(asset) });
  const back = <Link to={{ ...place, find: "" }}>Back to reports</Link>;
  return (
    <Panel title="What is known" tag={back}>
      {(!standing || error !== null) && <Pending error={error} />}
      {standing && (
        <>
          <dl className="facts aligned">
            <Fact label="Asset">
              <Asset value={standing.asset} />
            </Fact>
            <Fact label="Verdict" note={standing.listings.length === 0 && "No source has an entry for it."}>
              <StandingTag of={standing.verdict} />
            </Fact>
          </dl>
          <BuiltInWarning of={standing} />
          <div className="controls">
            <Link to={{ section: "audit", find: standing.asset }}>Its audit trail</Link>
          </div>
          {isAdmin && <ListingChanges standing={standing} onChanged={reread} />}
          {standing.listings.map((listing) => (
            <SourceEntry key={`${listing.source} ${listing.asset} ${listing.status}`} listing={listing}>
              {isAdmin && listing.source === "operator" && <TakeBack listing={listing} onChanged={reread} />}
            </SourceEntry>
          ))}
        </>
      )}
    </Panel>
  );
}

function SourceEntry({
  listing: { asset, status, source, reason, listed_at },
  children,
}: {
  listing: Listing;
  children: ReactNode;
}): ReactNode {
  return (
    <Entry title={sourceName(source)} tag={<StandingTag of={status} />}>
      <dl className="facts aligned">
        <Fact label="Entry for">
          <Asset value={asset} />
        </Fact>
        {reason && (
          <Fact label={status === "service" ? "Name" : "Reason"}>
            <bdi>{reason}</bdi>
          </Fact>
        )}
        <Fact label="Since">{exactTime(listed_at)}</Fact>
      </dl>
      {children}
    </Entry>
  );
}

function sourceName(source: string): string {
  if (source === "operator") return "The operator";
  if (source === "chainpatrol") return "ChainPatrol";
  return source.startsWith("report_") ? "An accepted report" : `The list ${source}`;
}
