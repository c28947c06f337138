import type { ReactNode } from "react";
import { useChainName } from "../../../account/useChainName";
import type { ActionView, Sequel as Purchase } from "../../../api/types";
import { isItem } from "../../../nft/items";
import { Fact } from "../../../ui/Fact";
import { Movements } from "./Effects";

/** The purchase that the bridged funds are for. */
export function Sequel({ action, sequel }: { action: ActionView; sequel: Purchase }): ReactNode {
  const chainName = useChainName(sequel.chain);
  return (
    <>
      <section className="stack tight">
        <h2>Then, on {chainName}</h2>
        <p className="hint">
          The funds that arrive pay for the purchase. You see its final figures before you sign for it.
        </p>
        <dl className="facts">
          <Fact label={sequel.effects.some(isItem) ? "Listed at" : "To spend"}>{sequel.price}</Fact>
        </dl>
      </section>
      <Movements effects={sequel.effects} action={action} isOrder={false} setbacks={[]} />
    </>
  );
}
