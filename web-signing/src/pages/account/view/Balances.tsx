import type { ReactNode } from "react";
import { useChainName } from "../../../account/useChainName";
import type { Balance, WalletHoldings } from "../../../api/types";
import { dollars, exactAmount, shortAmount } from "../../../format/amount";
import { Address } from "../../../ui/Address";
import { Notice } from "../../../ui/Notice";
import { Quantity } from "../../../ui/Quantity";
import { heldOn } from "../flow/holdings";

export function OnChain({ chain }: { chain: WalletHoldings }): ReactNode {
  const name = useChainName(chain.chain);
  const held = heldOn(chain);
  return (
    <div className="stack tight">
      <h4>{name}</h4>
      {chain.balances === null ? (
        <Notice tone="caution">This network could not be read just now.</Notice>
      ) : held.length === 0 ? (
        <p className="hint">Nothing here yet.</p>
      ) : (
        <ul className="rows" aria-label={`Balances on ${name}`}>
          {held.map((balance) => (
            <Holding key={balance.token} balance={balance} />
          ))}
        </ul>
      )}
      {chain.partial && held.length > 0 && (
        <p className="hint">This list may be incomplete: the wallet could hold other tokens here.</p>
      )}
    </div>
  );
}

function Holding({ balance }: { balance: Balance }): ReactNode {
  const { amount, token, verified, usd_value } = balance;
  return (
    <li>
      <div className="spread">
        <strong title={exactAmount(amount)}>
          <Quantity figure={shortAmount(amount)} of={balance} />
        </strong>
        <span className="hint">{usd_value === null ? "No price" : dollars(usd_value)}</span>
      </div>
      {!verified && token && (
        <div className="inset caution">
          <p>Unverified token, left out of totals</p>
          <Address value={token} />
        </div>
      )}
    </li>
  );
}
