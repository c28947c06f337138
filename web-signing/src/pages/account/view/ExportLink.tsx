import type { MouseEvent, ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { download } from "../../../api/account";
import { hasCode } from "../../../api/errors";
import type { Task } from "../../../lib/useTask";
import { Icon } from "../../../ui/Icon";

/** Long enough for a browser that asks where to save it. */
const FILE_LIFETIME_MS = 10 * 60_000;

type Props = { href: string; fileName: string; task: Task };

/** It fetches the file itself, since a browser that follows the link would save a refusal as if it were the file. */
export function ExportLink({ href, fileName, task }: Props): ReactNode {
  const { sessionEnded } = useAccount();

  async function save(): Promise<void> {
    const file = await download(href).catch((failure: unknown) => {
      if (hasCode(failure, "unauthorized")) sessionEnded();
      throw failure;
    });
    const url = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href: url, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(url), FILE_LIFETIME_MS);
  }

  function start(event: MouseEvent): void {
    event.preventDefault();
    if (!task.busy) task.run(save);
  }

  return (
    <a className="link" href={href} aria-busy={task.busy} onClick={start}>
      <Icon name={task.busy ? "spinner" : "arrowDown"} />
      Export CSV
    </a>
  );
}
