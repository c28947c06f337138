import type { ReactNode } from "react";
import { allowsUnattended } from "../../account/unattended";
import { api } from "../../api/client";
import type { Account } from "../../api/types";
import { exactDollars } from "../../format/amount";
import { useRead } from "../../lib/useRead";
import { Icon } from "../../ui/Icon";
import { Notice } from "../../ui/Notice";

/** True of every account, whatever its settings are now or later. */
export function Assurance({ readOnly }: { readOnly: boolean }): ReactNode {
  return (
    <p className="assurance">
      <Icon name="shield" />
      <span>
        {readOnly
          ? "This connection is read-only. The client never sees your keys, and cannot move funds or change anything."
          : "This client never sees your keys and cannot raise your limits. Each action needs your signature, unless you turn unattended trading on."}
      </span>
    </p>
  );
}

/** Tells a signed-in customer when what they allow here can spend without asking them. */
export function UnattendedNotice(): ReactNode {
  const { value: account } = useRead({ queryKey: ["account"], queryFn: api.account });
  if (!account || !allowsUnattended(account)) return null;
  const { per_action_limit_usd: perAction, daily_limit_usd: daily } = account.preferences;
  return (
    <Notice tone="caution" alert>
      <strong>Unattended trading is on.</strong> This client can spend {sources(account)} without asking you:
      up to {exactDollars(perAction)} an action and {exactDollars(daily)} in 24 hours.
    </Notice>
  );
}

function sources({ wallets }: Account): string {
  const each = wallets
    .filter(({ has_server_signer }) => has_server_signer)
    .map(({ has_grants }) =>
      has_grants ? "from your own wallet under its grants" : "from your embedded wallet",
    );
  return [...new Set(each)].join(" and ");
}
