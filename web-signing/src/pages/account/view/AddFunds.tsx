import type { Connector } from "@wagmi/core";
import { type ReactNode, useRef, useState } from "react";
import { formatEther } from "viem";
import { useAccount } from "../../../account/AccountProvider";
import { useExplorerUrl } from "../../../account/useExplorerUrl";
import { accountApi } from "../../../api/account";
import type { SiteChain } from "../../../api/types";
import { exactAmount, shortAmount } from "../../../format/amount";
import { useRead } from "../../../lib/useRead";
import { useTask } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/Disclosure";
import { Form } from "../../../ui/Form";
import { Notice } from "../../../ui/Notice";
import { SelectField } from "../../../ui/SelectField";
import { TextField } from "../../../ui/TextField";
import { WalletGate } from "../../../wallet/WalletGate";
import { useDashboard } from "../flow/dashboard";
import { coinsHeld, type Payment, pay, weiOf } from "../flow/funding";
import { withoutSymbol } from "../flow/holdings";
import { SingleClicks } from "./SingleClicks";

/** Each read counts against the rate that signing needs too. */
const REFRESH_MS = 60_000;

/** Without a hash, the wallet did not say whether it sent the payment. */
type Answered = Payment & { hash: string | null };

/** Funds the embedded wallet with a network's own coin, from the sign-in wallet. */
export function AddFunds({ wallet }: { wallet: string }): ReactNode {
  const { site, wallets } = useAccount();
  const owner = useDashboard().account.sign_in_wallet;
  const [answered, setAnswered] = useState<Answered | null>(null);
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState("");
  const [fault, setFault] = useState<string>();
  const task = useTask();
  // `busy` is true only from the next render, and nothing else would stop a second payment.
  const isPaying = useRef(false);
  const { value: portfolio } = useRead({
    queryKey: ["portfolio"],
    queryFn: accountApi.portfolio,
    refetchInterval: REFRESH_MS,
    enabled: typed !== "",
  });
  const chain = site.chains.find(({ key }) => key === chosen) ?? site.chains[0];
  if (!chain) return null;
  const symbol = chain.native_symbol;
  const wei = weiOf(withoutSymbol(typed, symbol));
  const held = typed === "" ? null : coinsHeld(portfolio, owner, chain.key);
  const holding = held === null ? null : `Your wallet has ${shortAmount(formatEther(held))} ${symbol} there.`;

  function edit(nextChain: string | undefined, nextTyped: string): void {
    if (isPaying.current) return;
    setChosen(nextChain);
    setTyped(nextTyped);
    setFault(undefined);
    task.clear();
  }

  async function send(connector: Connector, payment: Payment): Promise<void> {
    isPaying.current = true;
    try {
      setAnswered({ ...payment, hash: await pay(connector, payment) });
      setTyped("");
    } finally {
      isPaying.current = false;
    }
  }

  function submit(connector: Connector, on: SiteChain): void {
    if (isPaying.current) return;
    if (wei === null) {
      setFault("Write a number above zero, with a point for decimals, such as 0.05.");
    } else if (held !== null && wei >= held) {
      setFault(`${holding} Send less, and leave some for the network fee.`);
    } else {
      setFault(undefined);
      task.run(() => send(connector, { chain: on, from: owner, to: wallet, wei }));
    }
  }

  return (
    <section>
      <Disclosure summary="Add funds">
        <SingleClicks className="stack">
          {answered ? (
            <Outcome answered={answered} onClose={() => setAnswered(null)} />
          ) : (
            <WalletGate config={wallets} address={owner}>
              {({ connector }) => (
                <Form
                  action={wei === null ? `Send ${symbol}` : `Send ${coins(wei, chain)}`}
                  busy={task.busy}
                  ready={typed.trim() !== ""}
                  onSubmit={() => submit(connector, chain)}
                >
                  <p className="hint">
                    This sends from the wallet that you sign in with, which also pays the network fee.
                  </p>
                  <SelectField
                    label="Network"
                    value={chain.key}
                    options={site.chains.map(({ key, name }) => ({ key, label: name }))}
                    onChange={(key) => edit(key, typed)}
                  />
                  <TextField
                    label={`Amount of ${symbol}`}
                    inputMode="decimal"
                    value={typed}
                    error={fault}
                    hint={holding ?? "Such as 0.05."}
                    onChange={(text) => edit(chosen, text)}
                  />
                  {task.error && <Notice tone="danger">{task.error}</Notice>}
                </Form>
              )}
            </WalletGate>
          )}
        </SingleClicks>
      </Disclosure>
    </section>
  );
}

function coins(wei: bigint, chain: SiteChain): string {
  return `${exactAmount(formatEther(wei))} ${chain.native_symbol}`;
}

function Outcome({
  answered: { chain, wei, hash },
  onClose,
}: {
  answered: Answered;
  onClose: () => void;
}): ReactNode {
  const explorerUrl = useExplorerUrl(chain.key, "tx", hash);
  const what = `${coins(wei, chain)} on ${chain.name}`;
  return (
    <>
      {hash === null ? (
        <Notice tone="caution" alert>
          <strong>Your wallet did not say whether it sent {what}.</strong> Look at its activity and at the
          balances here before you try again, or you could pay twice.
        </Notice>
      ) : (
        <Notice tone="info" alert>
          <strong>Your wallet has sent {what}.</strong> It shows in the balances once the network has
          confirmed it.
        </Notice>
      )}
      {explorerUrl && (
        <a href={explorerUrl} target="_blank" rel="noreferrer">
          View in the explorer
        </a>
      )}
      <Button onClick={onClose}>{hash === null ? "I have checked" : "Add more"}</Button>
    </>
  );
}
