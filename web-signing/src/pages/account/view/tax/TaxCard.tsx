import { type ReactNode, useState } from "react";
import { accountApi, taxFileUrl } from "../../../../api/account";
import type { TaxMethod, TaxReport } from "../../../../api/types";
import { exactDollars, signedDollars } from "../../../../format/amount";
import { useRead } from "../../../../lib/useRead";
import { useTask } from "../../../../lib/useTask";
import { Fact } from "../../../../ui/Fact";
import { Notice } from "../../../../ui/Notice";
import { SelectField } from "../../../../ui/SelectField";
import { Card } from "../Card";
import { Columns } from "../Columns";
import { ExportLink } from "../ExportLink";
import { ReadProgress } from "../ReadProgress";
import { Disposals } from "./Disposals";

const YEARS_OFFERED = 7;
const METHODS: { key: TaxMethod; label: string }[] = [
  { key: "fifo", label: "Oldest first" },
  { key: "hifo", label: "Dearest first" },
  { key: "average", label: "Average cost" },
];

export function TaxCard(): ReactNode {
  const thisYear = new Date().getUTCFullYear();
  const years = Array.from({ length: YEARS_OFFERED }, (_, ago) => String(thisYear - ago));
  const [year, setYear] = useState(String(thisYear));
  const [method, setMethod] = useState<TaxMethod>("fifo");
  const exporting = useTask();
  const query = { year, method };
  const read = useRead({
    queryKey: ["tax", query],
    queryFn: () => accountApi.tax(query),
    refetchInterval: false,
  });
  const report = read.value?.disposals.length ? read.value : undefined;

  const download = report && (
    <ExportLink
      href={taxFileUrl(query)}
      fileName={`countersign-tax-${year}-${method}.csv`}
      task={exporting}
    />
  );
  const lead = (
    <>
      {exporting.error && <Notice tone="danger">{exporting.error}</Notice>}
      <div className="pair">
        <SelectField
          label="Year (UTC)"
          value={year}
          options={years.map((key) => ({ key, label: key }))}
          onChange={setYear}
        />
        <SelectField
          label="Method"
          value={method}
          options={METHODS}
          onChange={(key) => setMethod(key as TaxMethod)}
        />
      </div>
      <ReadProgress of={read} />
      {report && <Totals report={report} />}
      {read.value && !report && <p className="hint">Nothing was sold or sent in {year}.</p>}
      {read.value?.warnings.map(({ code, message }) => (
        <Notice key={code + message} tone="caution">
          {message}
        </Notice>
      ))}
    </>
  );
  return (
    <Columns
      left={<Card title="Tax report" tag={download} lead={lead} />}
      right={report && <Disposals disposals={report.disposals} />}
    />
  );
}

function Totals({ report: { totals } }: { report: TaxReport }): ReactNode {
  const unknown = totals.sales_of_unknown_gain;
  return (
    <>
      <dl className="facts">
        <Fact label="Proceeds">{exactDollars(totals.proceeds_usd)}</Fact>
        <Fact label="Cost">{exactDollars(totals.cost_usd)}</Fact>
        <Fact label="Fees">{exactDollars(totals.fees_usd)}</Fact>
        <Fact label="Gain">{signedDollars(totals.gain_usd)}</Fact>
      </dl>
      {unknown > 0 && (
        <Notice tone="caution">
          These totals leave out {unknown === 1 ? "1 sale" : `${unknown} sales`} whose cost or proceeds are
          unknown, which brought in at least {exactDollars(totals.proceeds_of_unknown_gain_usd)}.
        </Notice>
      )}
    </>
  );
}
