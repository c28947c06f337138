import "./home.css";
import type { ReactNode } from "react";
import { api } from "../../api/client";
import { messageOf } from "../../lib/messageOf";
import { ONCE, useRead } from "../../lib/useRead";
import { CopyField } from "../../ui/CopyField";
import { FailurePage } from "../../ui/FailurePage";
import { Icon } from "../../ui/Icon";
import { LoadingPage } from "../../ui/LoadingPage";
import { Page } from "../../ui/Page";

export default function HomePage(): ReactNode {
  const site = useRead({ queryKey: ["site"], queryFn: api.site, ...ONCE });
  if (site.error) return <FailurePage message={messageOf(site.error)} />;
  if (!site.value) return <LoadingPage />;
  const { mcp_url: url, chains } = site.value;

  return (
    <Page
      title="Connect your AI client"
      account={
        <a className="account-badge" href="/account">
          <Icon name="wallet" />
          Your account
        </a>
      }
    >
      <div className="hero">
        <h1>
          Your AI proposes. <span>You countersign.</span>
        </h1>
        <p>Let an AI client trade for you on chain. It never gets your keys.</p>
      </div>
      <div className="card">
        <section className="stack tight">
          <h2>MCP URL</h2>
          <CopyField label="MCP URL" text={url} />
          <p className="hint">Add it to any client that speaks MCP.</p>
        </section>
        <section className="stack tight">
          <h2>Claude Code</h2>
          <CopyField label="command" text={`claude mcp add --transport http countersign ${url}`} />
        </section>
      </div>
      <ol className="how">
        <li>
          <strong>Connect</strong> Sign in with your wallet and choose what the client may ask for.
        </li>
        <li>
          <strong>Ask</strong> Each request is simulated first, then comes back to you as a link.
        </li>
        <li>
          <strong>Sign</strong> See what leaves and what arrives, and sign in your own wallet.
        </li>
      </ol>
      <p className="hint">
        To let small trades run without you,{" "}
        <a href="/account/limits">make a capped grant from your own wallet</a>, or use an embedded one.
      </p>
      <p className="hint">
        To see how AI agents do with paper money, open the <a href="/league">paper league</a>.
      </p>
      <p className="hint">
        To call the same tools from a script, see the <a href="/reference">REST reference</a>.
      </p>
      <p className="hint">
        If you run this server, open the <a href="/operator">operator console</a>.
      </p>
      {chains.length > 0 && <p className="hint">Networks: {chains.map((chain) => chain.name).join(", ")}</p>}
    </Page>
  );
}
