import type { ReactNode } from "react";
import type { ActionsQuery } from "../../../../api/types";
import { useOpenApi } from "../../../../api/useOpenApi";
import { dateAndTime } from "../../../../format/time";
import { amendPlace } from "../../../../lib/navigation";
import { SelectField } from "../../../../ui/SelectField";
import { MODES, OUTCOMES, PERIODS, RANGES } from "../../flow/filters";
import { hrefOf, type Place, usePlace } from "../../flow/place";

const ONE_PERIOD = "period";

export function Filters({
  query: { outcome, error, dry_run, range, period },
}: {
  query: ActionsQuery;
}): ReactNode {
  const place = usePlace();
  const known = useOpenApi().value?.components.schemas.Refusal["x-errors"].map((entry) => entry.error) ?? [];
  const codes = [...new Set([...known, ...(error ? [error] : [])])].sort();
  const ranges =
    range && period
      ? { ...RANGES, [ONE_PERIOD]: `The ${PERIODS[range]} from ${dateAndTime(period)}` }
      : RANGES;
  const choose = (change: Partial<Place>): void => amendPlace(hrefOf({ ...place, ...change, after: [] }));

  return (
    <div className="action-filters">
      <SelectField
        label="Outcome"
        value={outcome ?? ""}
        options={optionsOf("Any", OUTCOMES)}
        onChange={(key) => choose({ outcome: key })}
      />
      <SelectField
        label="Error"
        value={error ?? ""}
        options={optionsOf("Any or none", Object.fromEntries(codes.map((code) => [code, code])))}
        onChange={(key) => choose({ error: key })}
      />
      <SelectField
        label="Asked for in"
        value={period ? ONE_PERIOD : (range ?? "")}
        options={optionsOf("All time", ranges)}
        onChange={(show) => choose({ show, period: "" })}
      />
      <SelectField
        label="Kind"
        value={dry_run === undefined ? "" : place.mode}
        options={optionsOf("Live and dry runs", MODES)}
        onChange={(mode) => choose({ mode })}
      />
    </div>
  );
}

function optionsOf(any: string, labels: Record<string, string>): { key: string; label: string }[] {
  return Object.entries({ "": any, ...labels }).map(([key, label]) => ({ key, label }));
}
