import type { ReactNode } from "react";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import type { Section } from "../flow/sections";
import { SectionLink } from "./SectionLink";

const DRY_RUN = "Your clients’ actions are only simulated. What you ask for on this page is real.";

/** Whatever holds the account's clients back. Beside its own switch, a notice would only push that switch away. */
export function Standing({ section }: { section: Section }): ReactNode {
  const { suspended, clients_paused, operator_safe_mode, operator_dry_run, withdrawals_held, preferences } =
    useDashboard().account;
  return (
    <>
      {withdrawals_held && (
        <Notice tone="caution">
          <strong>The server was restored from a backup, so withdrawals wait for its operator.</strong> Recent
          changes may have been undone: check your <SectionLink to="wallets">linked wallets</SectionLink>,
          clients and limits. If your embedded wallet is missing, create it again to get it back with its
          funds.
        </Notice>
      )}
      {suspended && (
        <Notice tone="danger">
          <strong>The operator has suspended this account.</strong> No AI client or API key works. You can
          still withdraw and revoke approvals.
        </Notice>
      )}
      {operator_safe_mode && !withdrawals_held && (
        <Notice tone="caution">
          <strong>The operator has turned safe mode on.</strong> Your clients’ actions are refused. You can
          still withdraw and revoke approvals.
        </Notice>
      )}
      {operator_dry_run && (
        <Notice tone="caution">
          <strong>The operator has turned dry run on.</strong> {DRY_RUN}
        </Notice>
      )}
      {clients_paused && section !== "overview" && (
        <Notice tone="caution">
          <strong>All AI clients are paused.</strong> <SectionLink to="overview">Resume them</SectionLink>
        </Notice>
      )}
      {preferences.safe_mode && section !== "limits" && (
        <Notice tone="caution">
          <strong>Safe mode is on.</strong> Your clients’ actions are refused. You can still withdraw.{" "}
          <SectionLink to="limits">Change safe mode</SectionLink>
        </Notice>
      )}
      {preferences.dry_run && section !== "limits" && (
        <Notice tone="caution">
          <strong>Dry run is on.</strong> {DRY_RUN} <SectionLink to="limits">Change dry run</SectionLink>
        </Notice>
      )}
    </>
  );
}
