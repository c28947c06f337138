import { useEffect, useRef, useState } from "react";
import { useAccount } from "../../../../account/AccountProvider";
import { api } from "../../../../api/client";
import type { GrantPlace } from "../../../../api/types";
import { sameAddress } from "../../../../format/address";
import { type Task, useTask } from "../../../../lib/useTask";
import { ensureChain, providerOf } from "../../../../wallet/connection";
import { useConnection } from "../../../../wallet/hooks";
import type { Provider } from "../../../../wallet/provider";
import { useDashboard } from "../dashboard";
import type { Means } from "./errands";
import { send, signPermission } from "./prompts";
import type { Spenders } from "./useSpenders";

type Work = (means: Means) => Promise<void>;

export type Errand = Pick<Task, "busy" | "error"> & {
  /** What it waits for. */
  words: string | null;
  /** Work that is held until the wallet of its place is connected. */
  held: { place: GrantPlace; work: Work } | null;
  /** For work that prompts the wallet. */
  start: (place: GrantPlace, work: Work) => void;
  startWithoutWallet: (place: GrantPlace, work: Work) => void;
  /** Forgets work that is held or has failed. */
  drop: () => void;
};

/** Runs one errand at a time, and keeps the list of grants and the account up to date with it. */
export function useErrand(spenders: Spenders): Errand {
  const { site, wallets } = useAccount();
  const dashboard = useDashboard();
  const connection = useConnection(wallets);
  const { busy, error, run, clear } = useTask();
  const [words, setWords] = useState<string | null>(null);
  const [held, setHeld] = useState<Errand["held"]>(null);
  const [isRunning, isShown] = [useRef(false), useRef(false)];
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, [isShown]);

  function meansAt({ wallet, chain: key }: GrantPlace): Means {
    async function onChain<Answer>(
      ask: (provider: Provider, chainId: number) => Promise<Answer>,
    ): Promise<Answer> {
      const chain = site.chains.find((one) => one.key === key);
      if (!connection || !chain) throw new Error("Your wallet has disconnected. Connect it again.");
      await ensureChain(connection.connector, chain);
      return ask(await providerOf(connection.connector), chain.chain_id);
    }
    return {
      place: { wallet, chain: key },
      sign: (permission) => onChain((provider) => signPermission(provider, permission)),
      send: (call) => onChain((provider, chainId) => send(provider, wallet, chainId, call)),
      say: setWords,
      show: (latest) => spenders.update(async () => latest),
      isLeft: () => !isShown.current,
    };
  }

  function startWithoutWallet(place: GrantPlace, work: Work): void {
    if (isRunning.current) return;
    isRunning.current = true;
    setHeld(null);
    run(async () => {
      try {
        await work(meansAt(place));
      } finally {
        // A grant can turn unattended trading on. The page's own refresh shows that later if this fails.
        await dashboard.update(api.account).catch(() => {});
        isRunning.current = false;
        setWords(null);
      }
    });
  }

  return {
    busy,
    error,
    words,
    held,
    startWithoutWallet,
    start(place, work): void {
      if (connection && sameAddress(connection.accounts[0], place.wallet)) startWithoutWallet(place, work);
      else setHeld({ place, work });
    },
    drop(): void {
      setHeld(null);
      clear();
    },
  };
}
