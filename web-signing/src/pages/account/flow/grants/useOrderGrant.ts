import { skipToken } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { accountApi } from "../../../../api/account";
import type { GrantNeeded, GrantOffer, GrantRequest, OwnGrant, SpenderView } from "../../../../api/types";
import { sameAddress } from "../../../../format/address";
import { type Read, useRead } from "../../../../lib/useRead";
import { type Means, makeGrant, topUp } from "./errands";
import { isInForce, spenderAt } from "./places";
import { undeliveredAt } from "./undelivered";
import { type Errand, useErrand } from "./useErrand";
import { useGrantKind } from "./useGrantKind";
import { type Spenders, useSpenders } from "./useSpenders";

/** An offer's expiry counts from when it was made. */
const REFRESH_MS = 60_000;

/** What stands between an order and a grant that covers it. */
export type Lack = "unknown" | "delivery" | "float" | "usable grant" | "better wallet" | "grant";

export type OrderGrant = {
  lack: Lack;
  spenders: Spenders;
  offer: Read<GrantOffer>;
  errand: Errand;
  /** Prompts the wallet for the offer that is on screen, if there is one. */
  ask: () => void;
  fillFloat: () => void;
};

export function useOrderGrant(needed: GrantNeeded | null, rereadOrder: () => Promise<void>): OrderGrant {
  const spenders = useSpenders(needed !== null);
  const [kind, errand] = [useGrantKind(needed), useErrand(spenders)];
  const lack =
    needed && spenders.value
      ? lackOf(needed, spenderAt(spenders.value, needed), kind === "allowance")
      : "unknown";

  const request: GrantRequest | null =
    needed && kind && lack === "grant"
      ? {
          wallet: needed.wallet,
          chain: needed.chain,
          kind,
          token: needed.token,
          amount: kind === "periodic" ? needed.amount : needed.total,
          period_seconds: needed.period_seconds,
          days: needed.days,
        }
      : null;
  const offer = useRead<GrantOffer>({
    queryKey: ["grant offer", request],
    queryFn: request ? () => accountApi.offerGrant(request) : skipToken,
    refetchInterval: REFRESH_MS,
    refetchOnWindowFocus: false,
  });

  // `ask` can be called long after its click, and by then the grant may have been made.
  const isStillWanted = useRef(false);
  useEffect(() => {
    isStillWanted.current = lack === "grant";
  }, [lack]);

  function start(work: (means: Means) => Promise<void>): void {
    if (needed) errand.start(needed, (means) => work(means).finally(rereadOrder));
  }

  function ask(): void {
    const shown = offer.value;
    if (shown && isStillWanted.current) start((means) => makeGrant(means, shown));
  }
  return { lack, spenders, offer, errand, ask, fillFloat: () => start(topUp) };
}

/** A grant that is only half made is finished, and not asked for again. */
function lackOf(needed: GrantNeeded, spender: SpenderView | undefined, isAllowanceOnly: boolean): Lack {
  const isOfToken = ({ token }: OwnGrant): boolean =>
    token === null ? needed.is_coin : sameAddress(token, needed.token);
  const states = (spender?.grants ?? [])
    .filter(isOfToken)
    .filter(isInForce)
    .map(({ state }) => state);
  if (undeliveredAt(needed)) return "delivery";
  if (states.includes("needs_float")) return "float";
  if (states.length > 0 && !states.includes("live")) return "usable grant";
  return needed.is_coin && isAllowanceOnly ? "better wallet" : "grant";
}
