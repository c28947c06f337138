import { type ReactNode, useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { ADDRESS_BOOK_FILE_URL } from "../../../api/account";
import type { AliasView } from "../../../api/types";
import { dateAndTime } from "../../../format/time";
import { useTask } from "../../../lib/useTask";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { Name } from "../../../ui/Name";
import { Notice } from "../../../ui/Notice";
import { TextField } from "../../../ui/TextField";
import { useDashboard } from "../flow/dashboard";
import { useChange } from "../flow/useChange";
import { AddedByClient } from "./AliasEdits";
import { Card } from "./Card";
import { ChangeProgress } from "./ChangeProgress";
import { ExportLink } from "./ExportLink";
import { SingleClicks } from "./SingleClicks";

const SEARCHABLE_FROM = 10;

export function AddressBook(): ReactNode {
  const { aliases } = useDashboard().account;
  const [typed, setTyped] = useState("");
  const exporting = useTask();
  // The server spells a name with hyphens, however it was written.
  const sought = typed
    .trim()
    .toLowerCase()
    .normalize("NFKC")
    .replace(/[’‘]/g, "'")
    .replace(/[\s_]+/g, "-");
  const found = aliases.filter(({ alias, address }) => `${alias} ${address.toLowerCase()}`.includes(sought));
  const lead = (
    <>
      <p className="hint">
        {aliases.length === 0 && <strong>No names yet. </strong>}
        Funds go to a name unattended only once you have confirmed its address and 24 hours have passed.
      </p>
      {exporting.error && <Notice tone="danger">{exporting.error}</Notice>}
      {(aliases.length >= SEARCHABLE_FROM || typed !== "") && (
        <TextField
          label="Find a name or address"
          value={typed}
          onChange={setTyped}
          hint={`Showing ${found.length} of ${aliases.length}.`}
        />
      )}
    </>
  );
  const download = aliases.length > 0 && (
    <ExportLink href={ADDRESS_BOOK_FILE_URL} fileName="countersign-address-book.csv" task={exporting} />
  );
  return (
    <Card title="Address book" tag={download} lead={lead}>
      {found.map((entry) => (
        <Entry key={`${entry.alias} ${entry.address} ${entry.chain_id}`} entry={entry} />
      ))}
    </Card>
  );
}

function Entry({ entry }: { entry: AliasView }): ReactNode {
  const { alias, address, chain_id, trusted, trusted_from, added_by } = entry;
  const chain = useAccount().site.chains.find((own) => own.chain_id === chain_id);
  const where = chain_id === undefined ? "" : ` on ${chain?.name ?? `chain ${chain_id}`}`;
  const change = useChange();
  const [asking, setAsking] = useState(false);
  const unconfirmed = !trusted && trusted_from === null;
  const remove = (): void => change.submit({ kind: "remove_alias", alias, chain_id });
  return (
    <section className="stack tight">
      <div className="spread">
        <h3>
          <Name>{alias}</Name>
        </h3>
        <span className={`tag ${trusted ? "good" : unconfirmed ? "caution" : ""}`} aria-live="polite">
          {trusted ? "Trusted" : unconfirmed ? "Not confirmed" : "Confirmed"}
        </span>
      </div>
      <Address value={address} />
      {added_by && <AddedByClient addition={added_by} isTrusted={trusted} />}
      {where !== "" && (
        <p className="hint">
          <strong>Only{where}.</strong> {chain ? "" : "This server does not have that chain. "}A payment on
          another chain needs your signature.
        </p>
      )}
      {!trusted && trusted_from !== null && (
        <p className="hint">
          Trusted from <time dateTime={trusted_from}>{dateAndTime(trusted_from)}</time>.
        </p>
      )}
      {unconfirmed && <p className="hint">Check every character against a source of your own.</p>}
      {asking && (
        <Notice tone="caution" alert>
          {unconfirmed
            ? "Removing it cannot be undone."
            : "If you add it again, it takes another signature and 24 hours to be trusted."}
        </Notice>
      )}
      <SingleClicks className="controls">
        {unconfirmed && (
          <Button
            look="link"
            busy={change.busy}
            onClick={() => change.submit({ kind: "confirm_alias", alias, address })}
          >
            Confirm<span className="unseen"> {alias + where}</span>
          </Button>
        )}
        <Button look="link" busy={change.busy} onClick={() => setAsking(!asking)}>
          {asking ? "Keep" : "Remove"}
          <span className="unseen"> {alias + where}</span>
        </Button>
        {asking && (
          <Button look="link" busy={change.busy} onClick={remove}>
            Remove anyway
          </Button>
        )}
      </SingleClicks>
      <ChangeProgress change={change} />
    </section>
  );
}
