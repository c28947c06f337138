import { useQuery } from "@tanstack/react-query";
import type { Config, Connector } from "@wagmi/core";
import { createContext, type ReactNode, use } from "react";
import { api } from "../api/client";
import type { Session, Site } from "../api/types";
import { messageOf } from "../lib/messageOf";
import { queryClient, SESSION_KEY, show } from "../lib/queryClient";
import { ONCE, ReaderContext, useRead } from "../lib/useRead";
import { FailurePage } from "../ui/FailurePage";
import { LoadingPage } from "../ui/LoadingPage";
import { createWalletConfig } from "../wallet/config";
import { disconnectWallets } from "../wallet/connection";
import { privy } from "../wallet/privy/connector";
import { walletConnect } from "../wallet/walletconnect/connector";
import { finishSignInWithX, signIn } from "./signIn";

export type Account = {
  site: Site;
  wallets: Config;
  /** Who is signed in. The wallet that is connected may be another. */
  address: string | null;
  signInWith: (connector: Connector) => Promise<void>;
  signOut: () => Promise<void>;
  /** Call when the server answers `unauthorized`. */
  sessionEnded: () => void;
  /** Asks the server who is signed in, since another tab can switch accounts. */
  recheck: () => Promise<void>;
};

type Start = { site: Site; session: Session; wallets: Config };

const AccountContext = createContext<Account | null>(null);

export function useAccount(): Account {
  const account = use(AccountContext);
  if (!account) throw new Error("useAccount needs an AccountProvider above it.");
  return account;
}

export function AccountProvider({ children }: { children: ReactNode }): ReactNode {
  // Kept, because the way back from X changes the page while this is being read.
  const start = useRead({ queryKey: ["start"], queryFn: loadStart, ...ONCE, gcTime: Infinity });
  if (start.error) return <FailurePage message={messageOf(start.error)} />;
  if (!start.value) return <LoadingPage />;
  return <LiveAccount {...start.value}>{children}</LiveAccount>;
}

async function loadStart(): Promise<Start> {
  const [site, session] = await Promise.all([api.site(), api.session()]);
  const wallets = createWalletConfig(site.chains, [...walletConnect(site), ...privy(site)]);
  await finishSignInWithX(wallets);
  return { site, session, wallets };
}

function LiveAccount({ site, session, wallets, children }: Start & { children: ReactNode }): ReactNode {
  // Asked again whenever the window gets the focus, since another tab can switch accounts.
  const { wallet: address } = useQuery(
    {
      queryKey: SESSION_KEY,
      queryFn: api.session,
      initialData: session,
      refetchOnMount: false,
      refetchInterval: false,
      gcTime: Infinity,
    },
    queryClient,
  ).data;

  async function signInWith(connector: Connector): Promise<void> {
    await show(SESSION_KEY, await signIn(wallets, connector));
  }

  async function signOut(): Promise<void> {
    const ended = await api.signOut();
    await disconnectWallets(wallets).finally(() => show(SESSION_KEY, ended));
  }

  return (
    <AccountContext value={{ site, wallets, address, signInWith, signOut, sessionEnded, recheck }}>
      <ReaderContext value={address}>{children}</ReaderContext>
    </AccountContext>
  );
}

function sessionEnded(): void {
  void show(SESSION_KEY, { wallet: null } satisfies Session);
}

function recheck(): Promise<void> {
  return queryClient.refetchQueries({ queryKey: SESSION_KEY });
}
