import type { ReactNode } from "react";
import { accountApi } from "../../../api/account";
import type { DaySpending } from "../../../api/types";
import { exactAmount, exactDollars, usdSum } from "../../../format/amount";
import { monthAndDay } from "../../../format/time";
import { useRead } from "../../../lib/useRead";
import { type Bar, BarChart, type ChartSeries } from "../../../ui/BarChart";
import { Fact } from "../../../ui/Fact";
import { Card } from "./Card";
import { ReadProgress } from "./ReadProgress";

const REFRESH_MS = 30_000;
const SERIES: (ChartSeries & { field: "unattended_usd" | "signed_usd" })[] = [
  { name: "Unattended", tone: "good", field: "unattended_usd" },
  { name: "Signed by you", tone: "info", field: "signed_usd" },
];

export function Spending(): ReactNode {
  const spending = useRead({
    queryKey: ["spending"],
    queryFn: accountApi.spending,
    refetchInterval: REFRESH_MS,
  });
  const lead = (
    <>
      <ReadProgress of={spending} />
      {spending.value && <Days days={spending.value} />}
    </>
  );
  return <Card title="Spending" lead={lead} />;
}

function Days({ days }: { days: DaySpending[] }): ReactNode {
  return (
    <>
      <BarChart
        title={`The last ${days.length} days`}
        series={SERIES}
        bars={days.map(barOf)}
        formatAxis={(dollars) => `$${exactAmount(BigInt(dollars).toString())}`}
        empty="Your clients have spent nothing in this time."
      />
      <dl className="facts">
        {SERIES.map(({ name, field }) => (
          <Fact key={name} label={`${name}, in all`}>
            {exactDollars(usdSum(days.map((day) => day[field])))}
          </Fact>
        ))}
      </dl>
      <p className="hint">
        What left your wallets at a client’s request, with fees, as valued then. A listing or an offer counts
        when it is taken. A token that had no price is left out. Days are in UTC.
      </p>
    </>
  );
}

function barOf(day: DaySpending): Bar {
  const spent = SERIES.map(({ field }) => day[field]);
  return { label: monthAndDay(day.day), values: spent.map(Number), texts: spent.map(exactDollars) };
}
