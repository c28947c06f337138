import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { sameAddress } from "../../../format/address";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/Disclosure";
import { Form } from "../../../ui/Form";
import { Notice } from "../../../ui/Notice";
import { TextField } from "../../../ui/TextField";
import { disconnectWallets } from "../../../wallet/connection";
import { useConnection } from "../../../wallet/hooks";
import { WalletGate } from "../../../wallet/WalletGate";
import { useDashboard } from "../flow/dashboard";
import { type Linking, type PendingLink, useLinking } from "../flow/useLinking";

export function LinkWallet(): ReactNode {
  const [typed, setTyped] = useState("");
  const linking = useLinking(() => setTyped(""));
  const failure = linking.error && <Notice tone="danger">{linking.error}</Notice>;

  if (linking.pending) {
    return (
      <section className="stack tight">
        <Signatures link={linking.pending} linking={linking} />
        {failure}
        <Button onClick={linking.cancel}>Cancel linking</Button>
      </section>
    );
  }
  return (
    <section>
      <Disclosure summary="Link another wallet">
        <Form
          action="Link this wallet"
          busy={linking.busy}
          ready={typed.trim() !== ""}
          onSubmit={() => linking.begin(typed.trim())}
        >
          <Notice tone="caution">
            <strong>Link only a wallet of your own.</strong> It can then sign in to this account, change it
            and receive its funds unattended.
          </Notice>
          <TextField
            label="Its address"
            value={typed}
            error={linking.fault}
            onChange={(text) => {
              linking.clear();
              setTyped(text);
            }}
            hint="One that has signed in here has its own account, and cannot be linked."
          />
          {failure}
        </Form>
      </Disclosure>
    </section>
  );
}

function Signatures({ link, linking }: { link: PendingLink; linking: Linking }): ReactNode {
  const { wallets } = useAccount();
  const owner = useDashboard().account.sign_in_wallet;
  const connection = useConnection(wallets);
  const isFirst = link.signature === null;
  const signer = isFirst ? owner : link.wallet;
  // Nothing is wrong yet, so this is not left to the gate's warning.
  const isYetToSwitch = !isFirst && connection && sameAddress(connection.accounts[0], owner);

  return (
    <>
      <h3 aria-live="polite">
        {isFirst ? "Step 1 of 2: sign with your sign-in wallet" : "Step 2 of 2: sign with the new wallet"}
      </h3>
      <Address value={signer} />
      <p className="hint">Both sign the same message, within 5 minutes. Signing is free.</p>
      {isYetToSwitch ? (
        <>
          <Notice tone="info">
            Switch to that account in your wallet, or connect the wallet that has it.
          </Notice>
          <Button look="primary" onClick={() => void disconnectWallets(wallets)}>
            Connect the new wallet
          </Button>
        </>
      ) : (
        <WalletGate config={wallets} address={signer}>
          {({ connector }) => (
            <Button look="primary" busy={linking.busy} onClick={() => linking.sign(link, connector)}>
              {isFirst ? "Sign and continue" : "Sign and link"}
            </Button>
          )}
        </WalletGate>
      )}
    </>
  );
}
