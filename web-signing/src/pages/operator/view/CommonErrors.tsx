import type { ReactNode } from "react";
import type { ErrorCount } from "../../../api/types";
import { useOpenApi } from "../../../api/useOpenApi";
import { counted, figure } from "../flow/figures";

const MOST_SHOWN = 8;

export function CommonErrors({ errors }: { errors: ErrorCount[] }): ReactNode {
  return (
    <div className="stack tight">
      <h3>Commonest errors</h3>
      {errors.length === 0 ? <p className="hint">There were none.</p> : <Counts errors={errors} />}
      {errors.length > MOST_SHOWN && (
        <p className="hint">And {counted(errors.length - MOST_SHOWN, "rarer one")}.</p>
      )}
    </div>
  );
}

function Counts({ errors }: { errors: ErrorCount[] }): ReactNode {
  // The counts are of use without the meanings, so they do not wait for them.
  const known = useOpenApi().value?.components.schemas.Refusal["x-errors"] ?? [];
  return (
    <dl className="facts tally">
      {errors.slice(0, MOST_SHOWN).map(({ error, count }) => (
        <div key={error}>
          <dt>
            <code>{error}</code>
            <small>{known.find((entry) => entry.error === error)?.meaning.replaceAll("`", "")}</small>
          </dt>
          <dd>{figure(count)}</dd>
        </div>
      ))}
    </dl>
  );
}
