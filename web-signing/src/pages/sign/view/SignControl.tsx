import type { Connection } from "@wagmi/core";
import type { ReactNode } from "react";
import type { Signing, SiteChain } from "../../../api/types";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/Notice";
import { isRemote } from "../../../wallet/remote";
import { stepsOf } from "../flow/progress";
import type { Sign } from "../flow/useAttempt";
import type { Batching } from "../flow/useBatching";
import { Prompts } from "./Prompts";
import { SignerGate } from "./SignerGate";

type Props = { signing: Signing; batching: Batching; busy: boolean; held: boolean; onSign: Sign };

/** The signing button, or whatever stands between the person and it. */
export function SignControl(props: Props): ReactNode {
  return (
    <SignerGate signing={props.signing}>
      {(connection, chain) => <SignButton {...props} connection={connection} chain={chain} />}
    </SignerGate>
  );
}

type ButtonProps = Props & { connection: Connection; chain: SiteChain };

function SignButton({ signing, batching, busy, held, onSign, connection, chain }: ButtonProps): ReactNode {
  const { quote, embedded, blocker } = signing;
  const steps = stepsOf(signing);
  const next = steps.find(({ transaction }) => transaction === null);
  if (!quote || !next)
    return <Notice tone="info">{quote?.obstacle?.message ?? "Getting a fresh quote…"}</Notice>;
  const asksToSwitch = !isRemote(connection.connector) && connection.chainId !== chain.chain_id;
  const together = batching.stepsInNextPrompt;

  return (
    <>
      {quote.obstacle && (
        <Notice tone="caution" alert>
          <strong>
            {quote.obstacle.is_lasting ? "This can no longer be signed" : "This cannot be signed just now"}
          </strong>
          <p>{quote.obstacle.message}</p>
          <p>
            {quote.obstacle.is_lasting
              ? "Reject this request, and ask again if you still want it."
              : "This page keeps checking."}
          </p>
        </Notice>
      )}
      {!embedded && !quote.obstacle && asksToSwitch && (
        <Notice tone="info">
          Your wallet is on another network. It will ask to switch to {chain.name} first.
        </Notice>
      )}
      {!quote.obstacle && <Prompts signing={signing} batching={batching} />}
      <Button
        look="primary"
        busy={busy}
        disabled={held || together === null || quote.obstacle !== null || blocker !== null}
        onClick={() => void onSign(connection, chain, quote, batching.isOn)}
      >
        {embedded ? (
          "Sign to approve"
        ) : together !== null && together > 1 ? (
          `Sign steps ${next.number} ${together === 2 ? "and" : "to"} ${next.number + together - 1} together`
        ) : steps.length > 1 ? (
          `Sign step ${next.number} of ${steps.length}`
        ) : (
          <>
            {!next.label.startsWith("Sign ") && "Sign: "}
            <bdi dir="ltr">{next.label}</bdi>
          </>
        )}
      </Button>
    </>
  );
}
