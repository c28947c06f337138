import { type ReactNode, useId, useState } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import type { HeldItem, WalletNfts } from "../../../../api/types";
import { sameAddress } from "../../../../format/address";
import { exactAmount, shortAmount } from "../../../../format/amount";
import { useTask } from "../../../../lib/useTask";
import { Button } from "../../../../ui/Button";
import { Form } from "../../../../ui/Form";
import { Notice } from "../../../../ui/Notice";
import { TextField } from "../../../../ui/TextField";
import { useDashboard } from "../../flow/dashboard";
import { withdrawableWallets } from "../../flow/wallets";
import { withdrawItem } from "../../flow/withdrawItem";
import { RecipientField } from "../RecipientField";

/** No picture: its host would learn who holds the item, and when they look. */
export function Item({ place: { wallet, chain }, item }: { place: WalletNfts; item: HeldItem }): ReactNode {
  const { collection, token_id, quantity, rank, value_eth } = item;
  const { account } = useDashboard();
  const unit = useAccount().site.chains.find(({ key }) => key === chain)?.nft_symbol ?? "";
  const source = withdrawableWallets(account).find(({ address }) => sameAddress(address, wallet));
  const [isAtPrivy, hasSeveral] = [source?.kind === "privy_embedded", quantity !== "1"];
  const [asking, setAsking] = useState(false);
  const [recipient, setRecipient] = useState("");
  const [count, setCount] = useState(quantity);
  const label = useId();
  const task = useTask([...(isAtPrivy ? ["recipient"] : []), ...(hasSeveral ? ["quantity"] : [])]);
  const notes = [
    hasSeveral && `${exactAmount(quantity)} held`,
    rank !== null && `Rank ${rank.toLocaleString("en-US")}`,
    value_eth !== null && `${shortAmount(value_eth)} ${unit}${hasSeveral ? " each" : ""}`,
  ];

  function review(): void {
    const asked = {
      chain,
      contract_address: collection.contract_address,
      token_id,
      quantity: hasSeveral ? count : "1",
    };
    if (source) task.run(() => withdrawItem(source, asked, recipient));
  }

  return (
    <li>
      <div className="spread">
        <p id={label}>
          <strong>#{token_id}</strong> <span className="hint">{notes.filter(Boolean).join(" · ")}</span>
        </p>
        {source && (
          <Button
            look="link"
            describedBy={label}
            busy={task.busy}
            onClick={() => (isAtPrivy || hasSeveral ? setAsking(!asking) : review())}
          >
            {task.busy ? "Preparing…" : asking ? "Keep it" : "Withdraw"}
          </Button>
        )}
      </div>
      {asking && (
        <Form
          action="Review withdrawal"
          busy={task.busy}
          ready={!isAtPrivy || recipient.trim() !== ""}
          onSubmit={review}
        >
          {hasSeveral && (
            <TextField
              label="How many"
              value={count}
              error={task.faults.quantity}
              onChange={(text) => {
                task.clear();
                setCount(text);
              }}
            />
          )}
          {isAtPrivy && <RecipientField value={recipient} onChange={setRecipient} task={task} />}
        </Form>
      )}
      {task.error && <Notice tone="danger">{task.error}</Notice>}
    </li>
  );
}
