import { memo, type ReactNode } from "react";
import type { Risk } from "../../../api/openapi";
import { Icon } from "../../../ui/Icon";
import type { Tool } from "../flow/catalog";
import { ExampleCalls } from "./ExampleCalls";
import { FieldTree } from "./FieldTree";
import { InputTable } from "./InputTable";
import { Prose } from "./Prose";

const RISKS: Record<Risk, { label: string; className: string }> = {
  read_only: { label: "Read-only", className: "tag" },
  changes_account: { label: "Changes the account", className: "tag caution" },
  moves_funds: { label: "Moves funds", className: "tag danger" },
};

/** Memoised, or each keystroke in the filter would draw every tool's fields again. */
export const ToolEntry = memo(function ToolEntry({ tool }: { tool: Tool }): ReactNode {
  const risk = RISKS[tool.risk];
  return (
    <details className="tool" id={tool.name}>
      <summary>
        <h3>{tool.title}</h3>
        <span className={risk.className}>{risk.label}</span>
        <Icon name="chevron" />
        <code className="endpoint" translate="no">
          <b>POST</b> {tool.path}
        </code>
      </summary>
      <div className="stack">
        <p>
          <Prose text={tool.description} />
        </p>
        <dl className="traits">
          <div>
            <dt>Scope</dt>
            <dd>
              <code>{tool.scope}</code>
            </dd>
          </div>
          <div>
            <dt>Mode</dt>
            <dd>
              <code>{tool.mode}</code>
            </dd>
          </div>
          <div>
            <dt>Link</dt>
            <dd>
              <a href={`#${tool.name}`}>#{tool.name}</a>
            </dd>
          </div>
        </dl>
        {tool.getPath && (
          <p className="hint">
            Also at <code translate="no">GET {tool.getPath}</code>, with the input in the query. Separate a
            list’s values with commas.
          </p>
        )}
        <h4>Input</h4>
        <InputTable fields={tool.input} />
        <h4>Example</h4>
        <ExampleCalls tool={tool.name} example={tool.example} />
        <h4>Response</h4>
        <FieldTree fields={tool.output} />
      </div>
    </details>
  );
});
