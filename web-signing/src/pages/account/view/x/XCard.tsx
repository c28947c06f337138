import { type ReactNode, useState } from "react";
import { accountApi } from "../../../../api/account";
import { useRead } from "../../../../lib/useRead";
import { useTask } from "../../../../lib/useTask";
import { Button } from "../../../../ui/Button";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { useDashboard } from "../../flow/dashboard";
import { allows } from "../../flow/permissions";
import { useChange } from "../../flow/useChange";
import { useReturnFromX } from "../../flow/useReturnFromX";
import { signingWallets } from "../../flow/wallets";
import { Card } from "../Card";
import { Confirmation } from "../Confirmation";
import { ReadProgress } from "../ReadProgress";
import { BuysFromX } from "./BuysFromX";
import { Replies } from "./Replies";
import { ReturnNotice } from "./ReturnNotice";

const REFRESH_MS = 10_000;

export function XCard(): ReactNode {
  const { account } = useDashboard();
  const live = useRead({ queryKey: ["x"], queryFn: accountApi.x, refetchInterval: REFRESH_MS });
  const outcome = useReturnFromX();
  const [username, link] = [account.x_username, live.value];
  if (username === null && !link?.can_link) return null;
  const mayBuyUnattended = link?.buys_enabled && signingWallets(account).length > 0;

  const lead = (
    <>
      {outcome === "failed" && <ReturnNotice isLinked={false} />}
      {outcome === "linked" && username !== null && <ReturnNotice isLinked />}
      {link && (
        <p className="hint">
          {link.buys_enabled
            ? "Under a post that names a token, mention this server’s bot and say “buy $20”. The buy waits here for your signature, unless you allow it to run unattended."
            : "Buys from X are switched off for your account, so your replies buy nothing."}
        </p>
      )}
      <ReadProgress of={live} />
      {username === null && <LinkButton />}
    </>
  );
  return (
    <Card title="Account on X" lead={lead}>
      {username !== null && <Linked username={username} />}
      {username !== null && (mayBuyUnattended || allows(account, "buy_from_x")) && (
        <section>
          <BuysFromX username={username} />
        </section>
      )}
      {link && link.replies.length > 0 && <Replies replies={link.replies} />}
    </Card>
  );
}

function LinkButton(): ReactNode {
  const { busy, error, run } = useTask();
  return (
    <>
      <Button busy={busy} onClick={() => run(async () => location.assign((await accountApi.linkX()).url))}>
        Link your account on X
      </Button>
      <p className="hint">Countersign learns only who you are there. It cannot post as you.</p>
      {error && <Notice tone="danger">{error}</Notice>}
    </>
  );
}

function Linked({ username }: { username: string }): ReactNode {
  const change = useChange();
  const [asking, setAsking] = useState(false);
  return (
    <section className="stack tight">
      <div className="spread">
        <h3>
          <Name>{`@${username}`}</Name>
        </h3>
        <Button look="link" onClick={() => setAsking(true)}>
          Unlink
        </Button>
      </div>
      {asking && (
        <Confirmation
          question="Unlink this account?"
          yes="Yes, unlink it"
          change={change}
          onYes={() => change.submit({ kind: "unlink_x" })}
          onNo={() => setAsking(false)}
        >
          <p className="hint">Its replies stop buying at once, and its unsigned buys are cancelled.</p>
        </Confirmation>
      )}
    </section>
  );
}
