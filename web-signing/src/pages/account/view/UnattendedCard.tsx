import "../../../account/scopes.css";
import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import type { Account, Adjustment, WalletKind } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import { useChange } from "../flow/useChange";
import { signingWallets } from "../flow/wallets";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";
import { Limits } from "./Limits";
import { PreferenceSwitch } from "./PreferenceSwitch";
import { PrivySigner } from "./PrivySigner";
import { SectionLink } from "./SectionLink";

const TURN_ON: Adjustment = { delegated: true, confirm_every_action: false };
const TURN_OFF: Adjustment = { delegated: false };

export function UnattendedCard(): ReactNode {
  const { account } = useDashboard();
  const state = stateOf(account);
  return (
    <Card
      title="Unattended trading"
      tag={
        <span className={state === "On" ? "tag large good" : "tag large"} role="status">
          {state}
        </span>
      }
      lead={<Delegation />}
    >
      {signingWallets(account).length > 0 && <Limits />}
    </Card>
  );
}

function stateOf(account: Account): "On" | "Paused" | "Off" {
  const { delegated, confirm_every_action, safe_mode, dry_run } = account.preferences;
  if (!delegated) return "Off";
  const held = account.suspended || account.clients_paused || confirm_every_action || safe_mode || dry_run;
  const allowed =
    account.operator_allows_unattended && !account.operator_safe_mode && !account.operator_dry_run;
  const runs = signingWallets(account).length > 0 && allowed && !held;
  return runs ? "On" : "Paused";
}

function nameOf(kind: WalletKind): string {
  if (kind === "embedded") return "the embedded wallet";
  return kind === "privy_embedded" ? "your Privy wallet" : "the wallet with your grants";
}

function Delegation(): ReactNode {
  const { account } = useDashboard();
  const change = useChange();
  const { delegated } = account.preferences;
  const signers = signingWallets(account);
  const defaultSigner = signers.find(({ address }) => sameAddress(address, account.default_wallet));
  const wallet = defaultSigner ?? signers[0];
  const [makesDefault, setMakesDefault] = useState(true);
  /** Left as the default, a wallet that the server cannot sign with would send every trade to a link. */
  const newDefault = defaultSigner ? undefined : wallet;
  const { site } = useAccount();
  const takesGrants = site.chains.some(({ takes_grants }) => takes_grants);
  const mayCreate = account.wallets.every(({ kind }) => kind !== "embedded");
  const mayAllowSigner =
    site.privy_signer_id !== null &&
    account.wallets.some(({ kind, has_server_signer }) => kind === "privy_embedded" && !has_server_signer);
  const kinds: WalletKind[] = wallet
    ? signers.map(({ kind }) => kind)
    : mayAllowSigner
      ? ["privy_embedded"]
      : [];
  // One delegation covers every wallet that the server can sign with.
  const names = [...new Set(kinds.map(nameOf))];

  function turnOn(): void {
    const default_wallet = makesDefault ? newDefault?.address : undefined;
    change.submit({ kind: "preferences", adjustment: TURN_ON, default_wallet });
  }

  return (
    <>
      <p className="hint">
        {names.length === 0
          ? "Every action comes to you as a link to sign, because no wallet of yours can act without you."
          : delegated
            ? `You have delegated signing: ${names.join(" and ")} may act for your clients within the limits below. Anything more comes to you as a link.`
            : `Every action comes to you as a link to sign. Turn this on, and ${names.join(" and ")} may act for your clients without asking, within your limits.`}
      </p>
      {!account.operator_allows_unattended && (
        <Notice tone="caution">
          The operator has unattended trading switched off. Every action comes to you as a link, whatever you
          choose here.
        </Notice>
      )}
      {mayAllowSigner && <PrivySigner />}
      {!wallet && !mayAllowSigner && (takesGrants || mayCreate) && (
        <Notice tone="info">
          {takesGrants && "To trade unattended, make a grant above. "}
          {mayCreate && (
            <>
              {takesGrants ? "Or you can" : "To trade unattended,"}{" "}
              <SectionLink to="wallets">create the embedded wallet</SectionLink>, whose key this server holds.
            </>
          )}
        </Notice>
      )}
      {wallet && delegated && !defaultSigner && (
        <Notice tone="info">
          Only actions that name {names.join(" or ")} can run unattended, until you{" "}
          <SectionLink to="wallets">make that your default</SectionLink>.
        </Notice>
      )}
      {delegated && (
        <PreferenceSwitch name="confirm_every_action" label="Confirm every action">
          Pauses unattended trading, so that even small actions wait for your signature.
        </PreferenceSwitch>
      )}
      {newDefault && !delegated && (
        <div className="scopes">
          <label>
            <input
              type="checkbox"
              checked={makesDefault}
              onChange={({ target }) => {
                change.drop();
                setMakesDefault(target.checked);
              }}
            />
            <span>
              <strong className="scope-title">Make {nameOf(newDefault.kind)} the default</strong>
              <span className="hint">
                Otherwise your clients go on using your present default unless they name this one, and each of
                those trades comes to you as a link.
              </span>
            </span>
          </label>
        </div>
      )}
      {(wallet || delegated) && (
        <Button
          look={delegated ? "secondary" : "primary"}
          busy={change.busy}
          onClick={delegated ? () => change.submit({ kind: "preferences", adjustment: TURN_OFF }) : turnOn}
        >
          {delegated ? "Turn off unattended trading" : "Turn on unattended trading"}
        </Button>
      )}
      <ChangeProgress change={change} />
    </>
  );
}
