import type { ReactNode } from "react";
import { CopyField } from "../../../ui/CopyField";
import { Part } from "./Part";

const ENVELOPE = `{
  "data": { … },
  "meta": {
    "request_id": "…",
    "tool": "token_buy",
    "mode": "action_run"
  }
}`;

export function Basics({ server }: { server: string }): ReactNode {
  return (
    <Part anchor="the-basics" title="The basics">
      <section className="stack tight">
        <h3>Base URL</h3>
        <CopyField label="base URL" text={server} />
      </section>
      <section className="stack tight">
        <h3>Authentication</h3>
        <p>
          Make an API key on your account page, under <a href="/account/clients">AI clients</a>. Send it, or
          an OAuth access token, as <code>Authorization: Bearer …</code>. A key can also go in{" "}
          <code>x-api-key</code>. Either must carry the tool’s scope. The examples read the key from{" "}
          <code>$COUNTERSIGN_API_KEY</code>.
        </p>
      </section>
      <section className="stack tight">
        <h3>The examples</h3>
        <p>
          Each example works in the sandbox, which <code>countersign dev</code> starts with play money, with
          the key of its unattended customer. On any other server the money is real, and you must name your
          own tokens, collections and recipients in place of <code>MEME</code>, <code>sandbox-cats</code> and{" "}
          <code>savings</code>.
        </p>
      </section>
      <section className="stack tight">
        <h3>Answers</h3>
        <p>
          Every answer is <code>{"{ data, meta }"}</code>, with the tool’s response fields in{" "}
          <code>data</code>. A refusal has a 4xx or 5xx status and <a href="#error-codes">an error code</a>{" "}
          instead.
        </p>
        <pre className="inset">{ENVELOPE}</pre>
      </section>
      <section className="stack tight">
        <h3>Calls that change something</h3>
        <p>
          Give each a new <code>client_request_id</code>, and reuse it to retry: the request never runs twice.
          HTTP 200 does not mean that it succeeded, so read <code>status</code>. Until <code>terminal</code>{" "}
          is true, poll <a href="#get_action_status">get_action_status</a> or{" "}
          <a href="#get_run_status">get_run_status</a>. On <code>awaiting_wallet</code>, the owner signs at{" "}
          <code>signing_url</code>.
        </p>
      </section>
    </Part>
  );
}
