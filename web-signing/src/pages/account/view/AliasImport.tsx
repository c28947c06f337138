import { type ReactNode, useState } from "react";
import { accountApi } from "../../../api/account";
import { api } from "../../../api/client";
import type { Imported } from "../../../api/types";
import { useTask } from "../../../lib/useTask";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import { Card } from "./Card";
import { CsvPicker } from "./CsvPicker";

export function AliasImport(): ReactNode {
  const { update } = useDashboard();
  const task = useTask();
  const [imported, setImported] = useState<Imported | null>(null);

  async function send(file: File): Promise<void> {
    setImported(await accountApi.importAliases(file));
    await update(api.account);
  }

  const lead = (
    <>
      <p className="hint">
        A CSV file with the columns <strong>name</strong> and <strong>address</strong>, and perhaps{" "}
        <strong>chainId</strong>, as Safe exports it. If any row is wrong, nothing is imported.
      </p>
      <CsvPicker task={task} onChoose={() => setImported(null)} onFile={send} />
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
