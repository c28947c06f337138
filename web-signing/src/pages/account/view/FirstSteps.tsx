import type { ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { CopyField } from "../../../ui/CopyField";
import { Card } from "./Card";
import { SectionLink } from "./SectionLink";

export function FirstSteps(): ReactNode {
  const { site } = useAccount();
  const lead = (
    <ol className="first-steps">
      <li>
        <p>
          <strong>Connect an AI client.</strong> Add this URL to it as an MCP server, and it will send you
          here to say what it may do.
        </p>
        <CopyField label="MCP URL" text={site.mcp_url} />
      </li>
      <li>
        <p>
          <strong>Ask it to trade.</strong> Each request comes back as a link, and nothing moves until you
          sign.
        </p>
      </li>
      <li>
        <p>
          <strong>If you like, let small trades run without you.</strong> That takes{" "}
          {site.chains.some(({ takes_grants }) => takes_grants) && (
            <>
              <SectionLink to="limits">a grant from your own wallet</SectionLink> or{" "}
            </>
          )}
          <SectionLink to="wallets">an embedded wallet</SectionLink>, and limits of your choosing.
        </p>
      </li>
    </ol>
  );
  return <Card title="Get started" lead={lead} />;
}
