import { useState } from "react";
import { useAccount } from "../../../account/AccountProvider";
import { api } from "../../../api/client";
import { hasCode } from "../../../api/errors";
import type { Account, AccountChange } from "../../../api/types";
import { sameAddress } from "../../../format/address";
import { type Task, useTask } from "../../../lib/useTask";
import { providerOf } from "../../../wallet/connection";
import { useConnection } from "../../../wallet/hooks";
import { signMessage } from "../../../wallet/signatures";
import { useDashboard } from "./dashboard";

export type Change = Pick<Task, "busy" | "error" | "faults"> & {
  /** The error is the server's refusal of what was typed. */
  isBadInput: boolean;
  /** The wallet is showing the message. */
  prompting: boolean;
  /** A change that needs a signature, held until the sign-in wallet is connected. */
  held: AccountChange | null;
  submit: (change: AccountChange) => void;
  /** Forgets a change that is held or has failed. */
  drop: () => void;
};

type OnApplied = (newSecret: string | null) => void | Promise<void>;

const ANSWER_LOST =
  "No answer came from Countersign, so the change may have been made. Check this page before you try again.";

/** For a form, which shows the faults of those fields itself. */
export function useFormChange(fields: readonly string[], onApplied?: OnApplied): Change {
  return useChangeAs(useTask(fields), onApplied);
}

/**
 * Changes a setting. The server decides whether that takes the owner's signature.
 * `beforeSigning` runs once the message is fixed, and keeps it from the wallet by failing.
 */
export function useChange(onApplied?: OnApplied, beforeSigning?: () => Promise<void>): Change {
  return useChangeAs(useTask(), onApplied, beforeSigning);
}

function useChangeAs(task: Task, onApplied?: OnApplied, beforeSigning?: () => Promise<void>): Change {
  const { account, update } = useDashboard();
  const connection = useConnection(useAccount().wallets);
  const { busy, error, faults, run, clear } = task;
  const [isBadInput, setBadInput] = useState(false);
  const [prompting, setPrompting] = useState(false);
  const [held, setHeld] = useState<AccountChange | null>(null);
  const owner = account.sign_in_wallet;

  async function apply(change: AccountChange): Promise<void> {
    setHeld(null);
    setBadInput(false);
    let newSecret: string | null = null;
    const { message_to_sign: message } = await api.changeAccount(change).catch((refusal: unknown) => {
      setBadInput(hasCode(refusal, "invalid_input", "needs_clarification"));
      throw refusal;
    });
    if (message === null) {
      await update(api.account);
    } else if (connection && sameAddress(connection.accounts[0], owner)) {
      await beforeSigning?.();
      await update(async (): Promise<Account> => {
        const provider = await providerOf(connection.connector);
        setPrompting(true);
        const signature = await signMessage(provider, owner, message).finally(() => setPrompting(false));
        const changed = await api.confirmChange({ message, signature }).catch((failure: unknown) => {
          if (!hasCode(failure, "network")) throw failure;
          // The page's own refresh shows it later if this fails too.
          update(api.account).catch(() => {});
          throw new Error(ANSWER_LOST);
        });
        newSecret = changed.new_secret;
        return changed;
      });
    } else {
      return setHeld(change);
    }
    await onApplied?.(newSecret);
  }

  return {
    busy,
    error,
    faults,
    isBadInput,
    prompting,
    held,
    submit: (change) => run(() => apply(change)),
    drop(): void {
      setHeld(null);
      clear();
    },
  };
}
