import type { ReactNode } from "react";
import { operatorApi } from "../../../../api/operator";
import type { AssetStanding, Mark } from "../../../../api/types";
import { Opener } from "../Opener";
import { ReasonForm } from "../ReasonForm";
import { BuiltInWarning, isAddress, LONGEST_LISTED_REASON, SHOWN_TO_CUSTOMERS } from "./standing";

const CHANGES: { status: Mark; label: string; action: string; effect: string }[] = [
  {
    status: "blocked",
    label: "Block",
    action: "Block for everyone",
    effect: "It is blocked for every customer at once.",
  },
  {
    status: "allowed",
    label: "Allow",
    action: "Allow for everyone",
    effect: "This overrules every list and every report accepted so far.",
  },
  {
    status: "service",
    label: "Label as a service",
    action: "Save label",
    effect: "Traces stop here and show its name. It neither blocks nor allows.",
  },
];

type Props = { standing: AssetStanding; onChanged: () => Promise<void> };

export function ListingChanges({ standing, onChanged }: Props): ReactNode {
  const { asset } = standing;
  const offered = CHANGES.filter(({ status }) => status !== "service" || isAddress(asset));

  async function save(status: Mark, reason: string): Promise<void> {
    await operatorApi.setListing({ asset, status, reason });
    await onChanged();
  }

  return (
    <div className="controls openers">
      {offered.map(({ status, label, action, effect }) => (
        <Opener key={label} label={label} tone={status === "blocked" ? "danger" : undefined}>
          {(close) => (
            <ReasonForm
              action={action}
              label={status === "service" ? "Name" : undefined}
              hint={SHOWN_TO_CUSTOMERS}
              longest={LONGEST_LISTED_REASON}
              save={(reason) => save(status, reason)}
              close={close}
            >
              <p>{effect}</p>
              {status === "blocked" && <BuiltInWarning of={standing} />}
            </ReasonForm>
          )}
        </Opener>
      ))}
    </div>
  );
}
