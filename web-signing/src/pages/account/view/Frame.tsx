import type { ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { shortHex } from "../../../format/address";
import { amendPlace } from "../../../lib/navigation";
import { useTask } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { Page } from "../../../ui/Page";
import { useDashboard } from "../flow/dashboard";
import { SECTION_TITLES, SECTIONS, type Section } from "../flow/sections";
import { SectionBody } from "./SectionBody";
import { SectionLink } from "./SectionLink";
import { Standing } from "./Standing";

/** What every section has around it. */
export function Frame({ section, stale }: { section: Section; stale: boolean }): ReactNode {
  const { signOut } = useAccount();
  const { account } = useDashboard();
  const leaving = useTask();

  async function leave(): Promise<void> {
    await signOut();
    // Whoever signs in next should not inherit this account's search.
    amendPlace(location.pathname);
  }

  const exits = (
    <div className="controls">
      {account.is_operator && (
        <a className="link" href="/operator">
          Console
        </a>
      )}
      <Button look="link" busy={leaving.busy} onClick={() => leaving.run(leave)}>
        Sign out
      </Button>
    </div>
  );

  return (
    <Page wide title={section === "overview" ? "Your account" : SECTION_TITLES[section]} account={exits}>
      <div className="heading">
        <h1>Your account</h1>
        <p className="hint" title={account.sign_in_wallet}>
          Signed in as {shortHex(account.sign_in_wallet)}
        </p>
      </div>
      <nav className="account-sections" aria-label="Sections">
        {SECTIONS.map((name) => (
          <SectionLink key={name} to={name}>
            {SECTION_TITLES[name]}
            {name === "overview" && account.waiting_count > 0 && (
              <span className="tag caution">
                {account.waiting_count.toLocaleString("en-US")}
                <span className="unseen"> to sign</span>
              </span>
            )}
            {name === "notices" && account.unread_notices > 0 && (
              <span className="tag good">
                {account.unread_notices > 99 ? "99+" : account.unread_notices}
                <span className="unseen"> unread</span>
              </span>
            )}
          </SectionLink>
        ))}
      </nav>
      {leaving.error && <Notice tone="danger">{leaving.error}</Notice>}
      {stale && (
        <Notice tone="caution" alert>
          Reconnecting… This page may be out of date.
        </Notice>
      )}
      <Standing section={section} />
      <SectionBody section={section} />
    </Page>
  );
}
