import type { ReactNode } from "react";
import type { ErrorCount } from "../../../api/types";
import { useOpenApi } from "../../../api/useOpenApi";
import { figure } from "../flow/figures";
import type { Place } from "../flow/place";
import { Link } from "./Link";

/** `among` lists the actions that were counted. */
type Props = { errors: ErrorCount[]; among: Place };

export function CommonErrors({ errors, among }: Props): ReactNode {
  return (
    <div className="stack tight">
      <h3>Errors, the commonest first</h3>
      {errors.length === 0 ? (
        <p className="hint">There were none.</p>
      ) : (
        <Counts errors={errors} among={among} />
      )}
    </div>
  );
}

function Counts({ errors, among }: Props): ReactNode {
  // The counts are of use without the meanings, so they do not wait for them.
  const known = useOpenApi().value?.components.schemas.Refusal["x-errors"] ?? [];
  return (
    <dl className="facts tally">
      {errors.map(({ error, count }) => (
        <div key={error}>
          <dt>
            <Link to={{ ...among, error }}>
              <code>{error}</code>
            </Link>
            <small>{known.find((entry) => entry.error === error)?.meaning.replaceAll("`", "")}</small>
          </dt>
          <dd>{figure(count)}</dd>
        </div>
      ))}
    </dl>
  );
}
