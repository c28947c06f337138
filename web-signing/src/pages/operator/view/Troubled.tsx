import type { ReactNode } from "react";
import type { Health } from "../../../api/types";
import { figure } from "../flow/figures";
import { Action } from "./actions/Action";
import { Panel } from "./Panel";

export function Troubled({ health }: { health: Health }): ReactNode {
  const { troubled, backlog } = health;
  const total = backlog.stuck + backlog.unfunded + backlog.slow_bridges + backlog.unresolved;
  return (
    <Panel title="Stuck and unresolved actions">
      {troubled.length === 0 && <p className="hint">There are none.</p>}
      {troubled.length > 0 && total > troubled.length && (
        <p className="hint">
          The first {troubled.length} of {figure(total)}. The counts at the top lead to the rest.
        </p>
      )}
      {troubled.map((action) => (
        <Action key={action.action_id} action={action} health={health} />
      ))}
    </Panel>
  );
}
