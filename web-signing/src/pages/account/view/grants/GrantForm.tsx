import type { ReactNode } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { accountApi } from "../../../../api/account";
import type { GrantKind, GrantOffer, GrantPlace } from "../../../../api/types";
import { useTask } from "../../../../lib/useTask";
import { Form } from "../../../../ui/Form";
import { Notice } from "../../../../ui/Notice";
import { SelectField } from "../../../../ui/SelectField";
import { TextField } from "../../../../ui/TextField";
import { PERIODS, periodInWords } from "../../flow/grants/words";

/** What the person has chosen. The rest follows from the wallet and the chain. */
export type Choices = { kind?: GrantKind; token?: string; amount?: string; period?: string; days?: string };

type Props = {
  place: GrantPlace;
  bestKind: GrantKind;
  choices: Choices;
  onChoose: (choices: Choices) => void;
  onOffer: (offer: GrantOffer) => void;
};

const KINDS = [
  { key: "periodic", label: "An amount for each period" },
  { key: "allowance", label: "A plain allowance" },
];
const PERIOD_OPTIONS = PERIODS.map((seconds) => ({
  key: `${seconds}`,
  label: `Every ${periodInWords(seconds)}`,
}));
const DAY_OPTIONS = [1, 7, 30, 90, 365].map((days) => ({
  key: `${days}`,
  label: days === 1 ? "1 day" : `${days} days`,
}));

export function GrantForm({ place, bestKind, choices, onChoose, onOffer }: Props): ReactNode {
  const chain = useAccount().site.chains.find(({ key }) => key === place.chain);
  const task = useTask(["token", "amount"]);
  const kind = bestKind === "periodic" ? (choices.kind ?? bestKind) : bestKind;
  const [isPeriodic, coin] = [kind === "periodic", chain?.native_symbol ?? ""];
  // A purchase pays with the coin unless it names a token, and a grant of the coin also keeps the gas float filled.
  const usualToken = isPeriodic ? coin : (chain?.stablecoin ?? "");
  const { token = usualToken, amount = "$100", period = "86400", days = "30" } = choices;

  function choose(chosen: Choices): void {
    if (task.busy) return;
    onChoose({ ...choices, ...chosen });
    task.clear();
  }

  async function review(): Promise<void> {
    const terms = { kind, token, amount, period_seconds: Number(period), days: Number(days) };
    onOffer(await accountApi.offerGrant({ ...place, ...terms }));
  }

  return (
    <>
      <Form
        action="Review the grant"
        busy={task.busy}
        ready={token.trim() !== "" && amount.trim() !== ""}
        onSubmit={() => task.run(review)}
      >
        {bestKind === "periodic" && (
          <SelectField
            label="Kind of grant"
            value={kind}
            options={KINDS}
            onChange={(key) => choose({ kind: key as GrantKind })}
          />
        )}
        {!isPeriodic && (
          <p className="hint">
            {bestKind === "allowance" &&
              "Your wallet cannot cap each period on this network, so this grant is a plain allowance. "}
            An allowance is one total, which never refills and never expires.
          </p>
        )}
        <TextField
          label="Token"
          value={token}
          error={task.faults.token}
          onChange={(text) => choose({ token: text })}
          hint={
            isPeriodic
              ? "The symbol or address of what your clients may pay with or sell."
              : `The symbol or address of what your clients may pay with or sell. An allowance cannot cover ${coin}, so tell them to pay with this token.`
          }
        />
        <TextField
          label={isPeriodic ? "Amount for each period" : "Amount in all"}
          value={amount}
          error={task.faults.amount}
          onChange={(text) => choose({ amount: text })}
          hint="A number of tokens, or dollars’ worth at today’s price."
        />
        {isPeriodic && (
          <div className="pair">
            <SelectField
              label="Period"
              value={period}
              options={PERIOD_OPTIONS}
              onChange={(key) => choose({ period: key })}
            />
            <SelectField
              label="Expires after"
              value={days}
              options={DAY_OPTIONS}
              onChange={(key) => choose({ days: key })}
            />
          </div>
        )}
      </Form>
      {task.error && <Notice tone="danger">{task.error}</Notice>}
    </>
  );
}
