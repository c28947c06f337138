import type { ReactNode } from "react";
import { Link } from "wouter";
import { AccountBadge } from "../../../../account/AccountBadge";
import { useAccount } from "../../../../account/AccountProvider";
import { SignedInAs } from "../../../../account/SignedInAs";
import type { MandateStatus } from "../../../../api/types";
import { isLive, isSnipe, type Mandate } from "../../../../mandate/mandate";
import { FailurePage } from "../../../../ui/FailurePage";
import { LoadingPage } from "../../../../ui/LoadingPage";
import { MessagePage } from "../../../../ui/MessagePage";
import { Name } from "../../../../ui/Name";
import { Notice } from "../../../../ui/Notice";
import { Page } from "../../../../ui/Page";
import { termsOf, wordsFor } from "../../flow/orders";
import { pathOf } from "../../flow/sections";
import { useOrder } from "../../flow/useOrder";
import { ReadProgress } from "../ReadProgress";
import { SectionLink } from "../SectionLink";
import { SingleClicks } from "../SingleClicks";
import { OrderControls } from "./OrderControls";
import { OrderDetails } from "./OrderDetails";
import { OrderNeeds } from "./OrderNeeds";
import { OrderTitle } from "./OrderTitle";
import { StatusTag } from "./StatusTag";
import { Unverified } from "./Unverified";

const ENDINGS: Partial<Record<MandateStatus, string>> = {
  completed: "is complete",
  cancelled: "was cancelled",
  expired: "has expired",
  exhausted: "was stopped, because too many of its tries failed",
};

/** One mandate alone, for somebody who has come from a notice or a chat. */
export function OrderPage({ id }: { id: string }): ReactNode {
  const live = useOrder(id);
  const { value: order, error } = live;
  if (order === null) return <NoSuchOrder />;
  if (!order) return error ? <FailurePage message={error.message} /> : <LoadingPage />;
  const { mandate } = order;
  const { terms, rule } = termsOf(mandate);

  return (
    <Page title={wordsFor(mandate).title} account={<AccountBadge />}>
      <div className="heading">
        <div className="spread">
          <p className="hint">
            Made by{" "}
            <strong>
              <Name>{mandate.made_by}</Name>
            </strong>
          </p>
          <StatusTag mandate={mandate} large />
        </div>
        <h1>
          <OrderTitle mandate={mandate} />
        </h1>
      </div>
      <ReadProgress of={live} />
      <SingleClicks className="card">
        <section className="stack">
          <div className="stack tight">
            <p className="order-terms">
              <bdi dir="ltr">{terms}</bdi>
            </p>
            {rule && <p className="hint">{rule}</p>}
          </div>
          <Unverified mandate={mandate} />
          {isLive(mandate) ? <OrderNeeds order={order} live={live} /> : <Ending mandate={mandate} />}
        </section>
        {isLive(mandate) && (
          <section>
            <OrderControls mandate={mandate} live={live} />
          </section>
        )}
      </SingleClicks>
      <OrderDetails mandate={mandate} />
      <Link className="button" href={pathOf(isSnipe(mandate) ? "nfts" : "orders")}>
        {isSnipe(mandate) ? "All your snipes" : "All your orders"}
      </Link>
    </Page>
  );
}

function Ending({ mandate }: { mandate: Mandate }): ReactNode {
  return (
    <Notice tone={mandate.status === "exhausted" ? "danger" : "info"}>
      <strong>
        This {wordsFor(mandate).noun} {ENDINGS[mandate.status]}.
      </strong>{" "}
      For another, ask your AI client. Whatever it moved is in your{" "}
      <SectionLink to="history">history</SectionLink>.
    </Notice>
  );
}

function NoSuchOrder(): ReactNode {
  const { address } = useAccount();
  return (
    <MessagePage icon="search" title="This account has no such order">
      <p>It belongs to another account, or the link was not copied whole.</p>
      {address && <SignedInAs address={address} />}
      <Link className="button" href={pathOf("orders")}>
        All your orders
      </Link>
    </MessagePage>
  );
}
