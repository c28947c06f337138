import { type ReactNode, useMemo } from "react";
import { OPENAPI_PATH, type OpenApi } from "../../../api/openapi";
import { amendPlace, useSearchParams, withQuery } from "../../../lib/navigation";
import { useDraft } from "../../../lib/useDraft";
import { Page } from "../../../ui/Page";
import { TextField } from "../../../ui/TextField";
import { useAnchors } from "../flow/anchors";
import { countTools, filterGroups, groupsOf } from "../flow/catalog";
import { Basics } from "./Basics";
import { Contents } from "./Contents";
import { Errors } from "./Errors";
import { Part } from "./Part";
import { ToolEntry } from "./ToolEntry";

export function Reference({ openApi }: { openApi: OpenApi }): ReactNode {
  const typed = useDraft(useSearchParams().get("filter") ?? "", (filter) =>
    amendPlace(withQuery("/reference", { filter })),
  );
  const query = typed.value;
  const groups = useMemo(() => groupsOf(openApi), [openApi]);
  const shown = filterGroups(groups, query);
  const filtering = query.trim() !== "";
  const jump = useAnchors(() => {
    typed.drop();
    amendPlace(`/reference${location.hash}`);
  });

  function filter(text: string): void {
    typed.edit(text);
    // The box stays in view far down the page, and the matches would not.
    window.scrollTo(0, 0);
  }

  const home = (
    <a className="account-badge" href="/">
      Connect an AI client
    </a>
  );
  return (
    <Page wide title="REST reference" account={home}>
      <div className="heading">
        <h1>REST reference</h1>
        <p className="hint">Every MCP tool is also a POST whose JSON body is the tool’s arguments.</p>
      </div>
      <div className="reference">
        <div className="sidebar">
          <search className="stack tight" onBlur={typed.flush}>
            <TextField label="Filter tools" value={query} onChange={filter} />
            <p className="hint" role="status">
              {filtering && `${countTools(shown)} of `}
              {countTools(groups)} tools
            </p>
          </search>
          <Contents groups={shown} onJump={jump} />
        </div>
        <div className="parts">
          {!filtering && <Basics server={openApi.servers[0].url} />}
          {shown.map(({ anchor, title, tools }) => (
            <Part key={anchor} anchor={anchor} title={title}>
              {tools.map((tool) => (
                <ToolEntry key={tool.name} tool={tool} />
              ))}
            </Part>
          ))}
          {shown.length === 0 && (
            <p className="card message">No tool matches. Try part of a name, a description or a scope.</p>
          )}
          <Errors refusal={openApi.components.schemas.Refusal} />
          <p className="hint">
            Countersign {openApi.info.version}. This page is drawn from{" "}
            <a href={OPENAPI_PATH}>openapi.json</a>, which client generators can read too.
          </p>
        </div>
      </div>
    </Page>
  );
}
