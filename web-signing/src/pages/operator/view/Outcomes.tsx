import type { ReactNode } from "react";
import { operatorApi } from "../../../api/operator";
import type { OutcomesRange, Series } from "../../../api/types";
import { useRead } from "../../../lib/useRead";
import { BarChart } from "../../../ui/BarChart";
import { Freshness } from "../../../ui/Freshness";
import {
  EVERY_OUTCOME,
  LATENCY_SERIES,
  latencyBars,
  outcomeBars,
  outcomeSeries,
  total,
} from "../flow/charts";
import { figure, latency, share } from "../flow/figures";
import { PERIODS, RANGES } from "../flow/filters";
import { goTo, oneOf, type Place, usePlace } from "../flow/place";
import { Choice } from "./Choice";
import { CommonErrors } from "./CommonErrors";
import { Link } from "./Link";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { Stat } from "./Stat";

/** Seldom, because each answer reads every action in the range. */
const REFRESH_MS = 60_000;

export function Outcomes(): ReactNode {
  const range = oneOf(RANGES, usePlace().show, "day");
  return (
    <>
      <Choice
        label="Range"
        options={RANGES}
        value={range}
        onChange={(show) => goTo({ section: "outcomes", show })}
      />
      <Charts range={range} />
    </>
  );
}

function Charts({ range }: { range: OutcomesRange }): ReactNode {
  const live = useRead({
    queryKey: ["outcomes", range],
    queryFn: () => operatorApi.outcomes(range),
    refetchInterval: REFRESH_MS,
  });
  if (!live.value) return <Pending error={live.error} />;
  return (
    <>
      <Freshness of={live} />
      <div className="halves">
        <Results series={live.value.live} range={range} dryRun={false} />
        <Results series={live.value.dry_run} range={range} dryRun />
      </div>
    </>
  );
}

type Props = { series: Series; range: OutcomesRange; dryRun: boolean };

function Results({ series: { periods, errors }, range, dryRun }: Props): ReactNode {
  const title = dryRun ? "Dry run" : "Live";
  const asked = total(periods, EVERY_OUTCOME);
  if (asked === 0) {
    return (
      <Panel title={title}>
        <p className="hint">
          No {dryRun ? "dry runs" : "live actions"} in the {RANGES[range].toLowerCase()}.
        </p>
        {dryRun && (
          <p className="hint">
            To see what would happen with nothing signed, turn on DRY_RUN under{" "}
            <Link to={{ section: "flags" }}>Flags</Link>.
          </p>
        )}
      </Panel>
    );
  }

  const [succeeded, rejected, failed] = [
    total(periods, ["unattended", "by_link"]),
    total(periods, ["rejected"]),
    total(periods, ["failed"]),
  ];
  const among: Place = { section: "actions", show: range, mode: dryRun ? "dry_run" : "live" };
  return (
    <Panel title={title}>
      <dl className="stats">
        <Stat label="Asked" value={figure(asked)} to={among} />
        <Stat
          label={dryRun ? "Would run" : "Completed"}
          value={figure(succeeded)}
          note={share(succeeded, asked)}
          to={{ ...among, outcome: "completed" }}
        />
        <Stat
          label="Rejected"
          value={figure(rejected)}
          note={share(rejected, asked)}
          to={{ ...among, outcome: "rejected" }}
        />
        <Stat
          label="Failed"
          value={figure(failed)}
          note={share(failed, asked)}
          alarming={failed > 0}
          to={{ ...among, outcome: "failed" }}
        />
      </dl>
      <BarChart
        title={`Actions each ${PERIODS[range]}`}
        series={outcomeSeries(dryRun)}
        bars={outcomeBars(periods, range)}
        formatAxis={figure}
        link={(series, bar, entry) => (
          <Link
            to={{
              ...among,
              outcome: EVERY_OUTCOME[series],
              period: bar === null ? undefined : periods[bar]?.start,
            }}
          >
            {entry}
          </Link>
        )}
      />
      <BarChart
        title={dryRun ? "Time to a verdict" : "Time to a link, a signature or a refusal"}
        series={LATENCY_SERIES}
        bars={latencyBars(periods, range, "decision")}
        formatAxis={latency}
        empty="None has been decided yet."
      />
      {!dryRun && (
        <BarChart
          title="Time to a block, when unattended"
          series={LATENCY_SERIES}
          bars={latencyBars(periods, range, "completion")}
          formatAxis={latency}
          empty="None has completed unattended."
        />
      )}
      <CommonErrors errors={errors} among={among} />
      {dryRun && (
        <p className="inset">
          <strong>Ready to go live?</strong> A rejection is policy at work. Go live once you can explain every
          failure, and start with your own wallet. Customers’ own dry runs are counted here too.
        </p>
      )}
    </Panel>
  );
}
