import type { ReactNode } from "react";
import type { Place } from "../flow/place";
import { Link } from "./Link";

type Props = { label: string; value: string; note?: string; alarming?: boolean; to?: Place };

/** One figure of a `<dl className="stats">`, which may lead to what it counts. */
export function Stat({ label, value, note, alarming = false, to }: Props): ReactNode {
  return (
    <div className={alarming ? "danger" : undefined}>
      <dt>{label}</dt>
      <dd>
        {to ? (
          <Link to={to} label={`${label}: ${value}`}>
            {value}
          </Link>
        ) : (
          value
        )}
        {note && <small>{note}</small>}
      </dd>
    </div>
  );
}
