import { type ReactNode, useRef, useState } from "react";
import { accountApi } from "../../../api/account";
import { api } from "../../../api/client";
import type { Imported } from "../../../api/types";
import { useTask } from "../../../lib/useTask";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import { Card } from "./Card";

/** The server's limit. It stops reading a larger file, which a browser can take for a lost connection. */
const MAX_KIB = 256;

export function AliasImport(): ReactNode {
  const { update } = useDashboard();
  const task = useTask();
  const picker = useRef<HTMLInputElement>(null);
  const [imported, setImported] = useState<Imported | null>(null);

  async function send(file: File): Promise<void> {
    setImported(null);
    if (file.size > MAX_KIB * 1024) throw new Error(`The file is over ${MAX_KIB} KiB.`);
    setImported(await accountApi.importAliases(file));
    await update(api.account);
  }

  const lead = (
    <>
      <p className="hint">
        A CSV file with the columns <strong>name</strong> and <strong>address</strong>, and perhaps{" "}
        <strong>chainId</strong>, as Safe exports it. If any row is wrong, nothing is imported.
      </p>
      <input
        ref={picker}
        type="file"
        accept=".csv,.tsv,.txt,text/csv"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) task.run(() => send(file));
          // So that the same file can be chosen again once it is corrected.
          target.value = "";
        }}
      />
      <Button busy={task.busy} onClick={() => picker.current?.click()}>
        Choose a CSV file
      </Button>
      {task.error && <Notice tone="danger">{task.error}</Notice>}
      {imported && (
        <Notice tone="info" alert>
          {inWords(imported)}
        </Notice>
      )}
    </>
  );
  return <Card title="Import names" lead={lead} />;
}

function inWords({ added, unchanged }: Imported): string {
  const news = added === 0 ? "Nothing was new." : `Added ${names(added)}, not yet confirmed.`;
  return unchanged === 0 ? news : `${news} The book had ${names(unchanged)} already.`;
}

function names(count: number): string {
  return count === 1 ? "1 name" : `${count} names`;
}
