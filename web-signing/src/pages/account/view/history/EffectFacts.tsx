import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import type { Effect } from "../../../../api/types";
import { dollars, exactAmount } from "../../../../format/amount";
import { ANY_ITEM, countOf, isItem, type Lot, lotsOf, numbersOf, worthOf } from "../../../../nft/items";
import { LotQuantity } from "../../../../nft/LotQuantity";
import { Address } from "../../../../ui/Address";
import { Fact } from "../../../../ui/Fact";
import { Name } from "../../../../ui/Name";
import { Quantity } from "../../../../ui/Quantity";

const EFFECT_LABELS = {
  actual: { out: "Sent", in: "Received" },
  simulated: { out: "Would send", in: "Would receive" },
} as const;

export function EffectFacts({ effects, namesChain }: { effects: Effect[]; namesChain: boolean }): ReactNode {
  return lotsOf(effects).map((lot, position) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a transaction that was sent twice has equal effects.
    <LotFacts key={position} lot={lot} namesChain={namesChain} />
  ));
}

function LotFacts({ lot, namesChain }: { lot: Lot; namesChain: boolean }): ReactNode {
  const [effect] = lot;
  const chainName = useChainName(effect.chain);
  const { basis, direction, recipient, recipient_name, delivered, token, verified } = effect;
  const ofItems = isItem(effect);
  const worth = ofItems ? worthOf(lot) : effect.usd_value;
  return (
    <>
      <Fact
        label={EFFECT_LABELS[basis][direction]}
        note={worth && `${dollars(worth)}${ofItems ? " at the floor" : ""}`}
      >
        <LotQuantity lot={lot} />
        {namesChain && ` on ${chainName}`}
      </Fact>
      {ofItems && countOf(lot) !== "1" && effect.token_id !== ANY_ITEM && (
        <Fact label="Items">{numbersOf(lot)}</Fact>
      )}
      {!verified && token && (
        <Fact label={ofItems ? "Unverified collection" : "Unverified token"}>
          <Address value={token} />
        </Fact>
      )}
      {recipient && (
        <Fact
          label="To"
          note={
            delivered && (
              <>
                Gets <Quantity figure={exactAmount(delivered)} of={effect} />
              </>
            )
          }
        >
          {recipient_name && <Name>{recipient_name}</Name>}
          <Address value={recipient} />
        </Fact>
      )}
    </>
  );
}
