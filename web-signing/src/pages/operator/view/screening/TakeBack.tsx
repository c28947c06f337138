import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { Listing, Mark } from "../../../../api/types";
import { Opener } from "../Opener";
import { ReasonForm } from "../ReasonForm";
import { LONGEST_LISTED_REASON } from "./standing";

const REMOVALS: Record<Mark, { label: string; action: string; effect: string }> = {
  blocked: {
    label: "Take the block back",
    action: "Lift the block",
    effect: "It is no longer blocked, unless a list or an accepted report blocks it too. A label stays.",
  },
  allowed: {
    label: "Stop allowing it",
    action: "Remove this entry",
    effect: "Lists and accepted reports that block it count again. A label stays.",
  },
  service: {
    label: "Take the label back",
    action: "Remove the label",
    effect: "Traces no longer stop here. Whether it is blocked does not change.",
  },
};

type Props = { listing: Listing; onChanged: () => Promise<void> };

/** Removes one of the operator's own entries, and no other. */
export function TakeBack({ listing: { asset, status }, onChanged }: Props): ReactNode {
  const { label, action, effect } = REMOVALS[status];

  async function save(reason: string): Promise<void> {
    await operatorApi.setListing({ asset, status, take_back: true, reason });
    await onChanged();
  }

  return (
    <Opener label={label}>
      {(close) => (
        <ReasonForm action={action} longest={LONGEST_LISTED_REASON} save={save} close={close}>
          <p>{effect}</p>
        </ReasonForm>
      )}
    </Opener>
  );
}
