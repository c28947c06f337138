import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import type { Payment } from "../../../../api/types";
import { useTask } from "../../../../lib/useTask";
import { Form } from "../../../../ui/Form";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { signingLink } from "../../flow/signingLink";
import { Card } from "../Card";
import "./payments.css";

type Props = { name: string; payments: Payment[]; chain: string; wallet: string };

/** What a file was understood to say, before any action is made of it. */
export function ReadPayments({ name, payments, chain, wallet }: Props): ReactNode {
  const task = useTask();

  // Each click may have a fresh id, since nothing moves before its link is signed.
  async function review(): Promise<void> {
    const request = { client_request_id: crypto.randomUUID(), chain, wallet, transfers: payments };
    location.assign(await signingLink(() => accountApi.pay(request)));
  }

  const lead = (
    <Form action="Review payments" busy={task.busy} ready onSubmit={() => task.run(review)}>
      <p className="hint" role="status">
        Read from <Name>{name}</Name>. Nothing is paid until you have reviewed and signed.
      </p>
      <ol className="payments" aria-label="Payments">
        {payments.map(({ amount, token, recipient, memo }, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two rows can be alike, and their order never changes.
          <li key={position}>
            <strong>
              {amount} {/^\$|%$|^all$/.test(amount) && "of "}
              <bdi>{token}</bdi>
            </strong>{" "}
            to <bdi>{recipient}</bdi>
            {memo && (
              <p className="hint">
                <bdi>{memo}</bdi>
              </p>
            )}
          </li>
        ))}
      </ol>
      {task.error && <Notice tone="danger">{task.error}</Notice>}
    </Form>
  );
  return <Card title={payments.length === 1 ? "1 payment" : `${payments.length} payments`} lead={lead} />;
}
