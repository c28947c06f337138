import "./account.css";
import type { ReactNode } from "react";
import { AccountProvider, useAccount } from "../../account/AccountProvider";
import { SignIn } from "../../account/SignIn";
import { api } from "../../api/client";
import { useRead } from "../../lib/useRead";
import { FailurePage } from "../../ui/FailurePage";
import { LoadingPage } from "../../ui/LoadingPage";
import { MessagePage } from "../../ui/MessagePage";
import { DashboardContext } from "./flow/dashboard";
import { type Section, useOrderId, useSection } from "./flow/sections";
import { Frame } from "./view/Frame";
import { OrderPage } from "./view/orders/OrderPage";

const REFRESH_MS = 10_000;

export default function AccountPage(): ReactNode {
  return (
    <AccountProvider>
      <SignInGate />
    </AccountProvider>
  );
}

function SignInGate(): ReactNode {
  const { address } = useAccount();
  const [section, order] = [useSection(), useOrderId()];
  if (!section && !order) {
    return (
      <MessagePage icon="search" title="Page not found">
        <p>Check that you copied the whole link.</p>
        <a className="button" href="/account">
          Go to your account
        </a>
      </MessagePage>
    );
  }
  if (address) return <LiveDashboard key={address} section={section} order={order} />;
  if (order) {
    return (
      <MessagePage icon="lock" title="Sign in to see this order">
        <p>Only the account that it was made for can see it.</p>
        <SignIn />
      </MessagePage>
    );
  }
  return (
    <MessagePage icon="lock" title="Sign in to your account">
      <p>See what your AI clients have done, set their limits, and manage your wallets.</p>
      <SignIn />
    </MessagePage>
  );
}

function LiveDashboard({ section, order }: { section?: Section; order?: string }): ReactNode {
  const {
    value: account,
    error,
    update,
  } = useRead({ queryKey: ["account"], queryFn: api.account, refetchInterval: REFRESH_MS });
  if (!account) return error ? <FailurePage message={error.message} /> : <LoadingPage />;
  return (
    <DashboardContext value={{ account, update }}>
      {order && <OrderPage key={order} id={order} />}
      {section && <Frame section={section} stale={error !== null} />}
    </DashboardContext>
  );
}
