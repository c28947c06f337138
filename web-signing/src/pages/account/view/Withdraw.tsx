import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { api } from "../../../api/client";
import type { WalletHoldings } from "../../../api/types";
import { sameAddress, shortHex } from "../../../format/address";
import { useTask } from "../../../lib/useTask";
import { Disclosure } from "../../../ui/Disclosure";
import { Form } from "../../../ui/Form";
import { Notice } from "../../../ui/Notice";
import { SelectField } from "../../../ui/SelectField";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { heldOn, withoutSymbol } from "../flow/holdings";
import { signingLink } from "../flow/signingLink";
import { RecipientField } from "./RecipientField";

type Asset = { key: string; label: string; symbol: string; chain: string; token: string | null };

export function Withdraw({ wallet, chains }: { wallet: string; chains: WalletHoldings[] }): ReactNode {
  const isAtPrivy = !sameAddress(useDashboard().account.embedded_wallet ?? "", wallet);
  const assets = useAssets(chains);
  const [chosen, setChosen] = useState<Asset>();
  const [amount, setAmount] = useState("");
  const [recipient, setRecipient] = useState("");
  const task = useTask(isAtPrivy ? ["amount", "recipient"] : ["amount"]);
  const asset = chosen ?? assets[0];
  if (!asset) return null;
  // Balances change while the form is open, and an amount must stay with the asset that it was typed for.
  const options = assets.some(({ key }) => key === asset.key) ? assets : [asset, ...assets];

  function type(typed: string): void {
    setChosen(asset);
    setAmount(typed);
    task.clear();
  }

  // Each click may have a fresh id, since nothing moves before its link is signed.
  async function review({ chain, token, symbol }: Asset): Promise<void> {
    const request = {
      client_request_id: crypto.randomUUID(),
      chain,
      token,
      amount: withoutSymbol(amount, symbol),
    };
    const source = isAtPrivy ? { from_privy: { wallet, recipient } } : {};
    location.assign(await signingLink(() => api.withdraw({ ...request, ...source }), "amount"));
  }

  return (
    <section>
      <Disclosure summary="Withdraw funds">
        <Form
          action="Review withdrawal"
          busy={task.busy}
          ready={amount.trim() !== "" && (!isAtPrivy || recipient.trim() !== "")}
          onSubmit={() => task.run(() => review(asset))}
        >
          <p className="hint">
            Funds go to {isAtPrivy ? "the address that you give" : "the wallet that you sign in with"}, once
            you have reviewed and signed.
          </p>
          <SelectField
            label="Asset"
            value={asset.key}
            options={options}
            onChange={(picked) => setChosen(options.find(({ key }) => key === picked))}
          />
          <TextField
            label="Amount"
            value={amount}
            error={task.faults.amount}
            onChange={type}
            hint="Such as 1.5, $25 or all."
          />
          {asset.token === null && (
            <p className="hint">
              {asset.symbol} pays the network fees, so withdraw it last. Even all leaves a little behind,
              which is kept back in case this withdrawal’s fee rises.
            </p>
          )}
          {isAtPrivy && <RecipientField value={recipient} onChange={setRecipient} task={task} />}
          {task.error && <Notice tone="danger">{task.error}</Notice>}
        </Form>
      </Disclosure>
    </section>
  );
}

function useAssets(chains: WalletHoldings[]): Asset[] {
  const { site } = useAccount();
  return chains.flatMap((balances) => {
    const { chain } = balances;
    const network = site.chains.find(({ key }) => key === chain)?.name ?? chain;
    return heldOn(balances).map(({ symbol, token, verified }) => {
      // Unverified tokens can share a symbol.
      const name = verified || !token ? symbol : `Unverified ${symbol} (${shortHex(token)})`;
      return { key: [chain, token].join(), label: `${name} on ${network}`, symbol, chain, token };
    });
  });
}
