import type { ReactNode } from "react";
import { api } from "../../../api/client";
import { useTask } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";
import { CopyField } from "../../../ui/CopyField";
import { Disclosure } from "../../../ui/Disclosure";
import { Notice } from "../../../ui/Notice";
import { QrCode } from "../../../ui/QrCode";
import { useDashboard } from "../flow/dashboard";
import { AddFunds } from "./AddFunds";
import { Card } from "./Card";
import { DefaultWallet } from "./DefaultWallet";
import { KEY_EXPORT_ID, KeyExport } from "./export/KeyExport";
import { Funds } from "./Funds";
import { SectionLink } from "./SectionLink";

export function EmbeddedWalletCard(): ReactNode {
  const { embedded_wallet: wallet, wallets, key_export, preferences } = useDashboard().account;
  const isExported = wallets.some(({ is_exported }) => is_exported);
  const tag = <span className="tag">Custodial</span>;
  if (!wallet) return <Card title="Embedded wallet" tag={tag} lead={<Creation />} />;

  return (
    <Card
      title="Embedded wallet"
      tag={tag}
      lead={
        <div className="stack tight">
          <CopyField label="embedded wallet’s address" text={wallet} />
          <p className="hint">
            To fund it, use “Add funds” or send to this address on a network listed below. The operator’s
            server holds its key, so keep only what you mean to trade here.
          </p>
          <Disclosure summary="Show its QR code">
            <QrCode text={wallet} label="QR code of the embedded wallet’s address" />
          </Disclosure>
          {key_export?.sealed === null && (
            <Notice tone="caution">
              Its private key is about to be exported.{" "}
              <a href={`#${KEY_EXPORT_ID}`}>See or cancel the export</a>.
            </Notice>
          )}
          {isExported && (
            <Notice tone="info">
              Its private key has been exported, so it no longer trades unattended. Each of its actions waits
              for your signature. {key_export?.sealed && <a href={`#${KEY_EXPORT_ID}`}>Go to the export.</a>}
            </Notice>
          )}
          {!preferences.delegated && !isExported && (
            <Notice tone="info">
              For it to trade without asking you,{" "}
              <SectionLink to="limits">turn on unattended trading</SectionLink>.
            </Notice>
          )}
        </div>
      }
    >
      <AddFunds wallet={wallet} />
      <DefaultWallet embedded={wallet} />
      <Funds wallet={wallet} />
      <KeyExport wallet={wallet} />
    </Card>
  );
}

function Creation(): ReactNode {
  const { update } = useDashboard();
  const task = useTask();
  return (
    <>
      <p className="hint">
        A second wallet, which can trade for your AI clients within limits that you set, without asking you
        each time.
      </p>
      <Notice tone="caution">
        <strong>The operator’s server holds its key.</strong> Whoever controls that server can move what is in
        this wallet. Creating it gives the server no hold on your other wallets.
      </Notice>
      {task.error && <Notice tone="danger">{task.error}</Notice>}
      <Button look="primary" busy={task.busy} onClick={() => task.run(() => update(api.createWallet))}>
        Create embedded wallet
      </Button>
    </>
  );
}
