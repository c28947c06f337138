import type { ReactNode } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { useChainName } from "../../../account/useChainName";
import { accountApi } from "../../../api/account";
import type { OpenApproval, WalletApprovals } from "../../../api/types";
import { isUnlimited, shortAmount } from "../../../format/amount";
import { useRead } from "../../../lib/useRead";
import { useTask } from "../../../lib/useTask";
import { ApprovedQuantity } from "../../../nft/ApprovedQuantity";
import { Address } from "../../../ui/Address";
import { Button } from "../../../ui/Button";
import { Name } from "../../../ui/Name";
import { Notice } from "../../../ui/Notice";
import { useDashboard } from "../flow/dashboard";
import { signingLink } from "../flow/signingLink";
import { walletLabel } from "../flow/wallets";
import { Card } from "./Card";
import { ReadProgress } from "./ReadProgress";

/** Each reading asks every chain about every wallet. */
const REFRESH_MS = 60_000;

export function Approvals(): ReactNode {
  const { site } = useAccount();
  const live = useRead({
    queryKey: ["approvals"],
    queryFn: accountApi.approvals,
    refetchInterval: REFRESH_MS,
  });
  const places = live.value ?? [];
  const networksWhere = (test: (place: WalletApprovals) => boolean): string =>
    site.chains
      .filter(({ key }) => places.some((place) => place.chain === key && test(place)))
      .map(({ name }) => name)
      .join(" and ");
  const unread = networksWhere(({ approvals }) => approvals === null);
  const partial = networksWhere(({ approvals, partial }) => partial && approvals !== null);

  const lead = (
    <>
      <p className="hint">
        {live.value?.every(({ approvals }) => approvals?.length === 0) && <strong>None found. </strong>}
        An approval lets somebody take a token from your wallet, until you revoke it.
      </p>
      <ReadProgress of={live} />
      {unread && <Notice tone="caution">{unread} could not be read just now.</Notice>}
      {partial && (
        <Notice tone="info">
          There may be others on {partial}, which this server’s records do not cover in full.
        </Notice>
      )}
    </>
  );
  return (
    <Card title="Open approvals" lead={lead}>
      {places.flatMap((place) =>
        place.approvals?.map((approval) => (
          <Entry
            key={[place.wallet, place.chain, approval.token, approval.spender, approval.via_permit2].join()}
            place={place}
            approval={approval}
          />
        )),
      )}
    </Card>
  );
}

function Entry({ place, approval }: { place: WalletApprovals; approval: OpenApproval }): ReactNode {
  const { wallet, chain } = place;
  const { token, spender, spender_name, amount, verified, via_permit2 } = approval;
  const { account } = useDashboard();
  const chainName = useChainName(chain);
  const task = useTask();

  // Each click may have a fresh id, since nothing changes before its link is signed.
  async function review(): Promise<void> {
    const request = { client_request_id: crypto.randomUUID(), chain, wallet, token, spender };
    location.assign(await signingLink(() => accountApi.revoke(request)));
  }

  return (
    <section className="stack tight">
      <div className="spread">
        <h3>
          <ApprovedQuantity
            figure={isUnlimited(amount) ? "Unlimited" : shortAmount(amount, "up")}
            approval={approval}
          />
        </h3>
        <Button look="link" busy={task.busy} onClick={() => task.run(review)}>
          {task.busy ? "Preparing…" : "Revoke"}
        </Button>
      </div>
      <div>
        <p className="hint">
          For spending by {spender_name !== null && <Name>{spender_name}</Name>}
          {via_permit2 && " (through Permit2)"}
        </p>
        <Address value={spender} />
      </div>
      <p className="hint">
        {walletLabel(account, wallet)}, on {chainName}
      </p>
      {!verified && (
        <div className="inset caution">
          <p>Unverified token</p>
          <Address value={token} />
        </div>
      )}
      {task.error && <Notice tone="danger">{task.error}</Notice>}
    </section>
  );
}
