import type { ReactNode } from "react";
import type { Blocker } from "../../../api/types";
import { minutesAndSeconds } from "../../../format/time";
import { Notice } from "../../../ui/Notice";
import { useSecondsLeft } from "../flow/useSecondsLeft";

type Props = { blocker: Blocker; clockOffsetMs: number };

export function BlockerNotice({ blocker, clockOffsetMs }: Props): ReactNode {
  const { title, locator, is_identical, until } = blocker;
  const secondsLeft = useSecondsLeft(until, clockOffsetMs);
  return (
    <Notice tone="caution" alert>
      <strong>Another request is with this wallet</strong>
      <p>
        <a href={locator === null ? "/account/history" : `/sign/${locator}`}>
          <bdi dir="ltr">{title}</bdi>
        </a>
      </p>
      {is_identical ? (
        <p>
          It is the same transaction as this one, and may still be sent. This one waits until you answer it in
          your wallet, or open it and stop waiting for it.
        </p>
      ) : secondsLeft === null ? (
        <p>This one can be signed as soon as that one is in a block.</p>
      ) : (
        <p>
          Answer it in your wallet, or open it and stop waiting for it. Otherwise this one can be signed in{" "}
          <span role="timer" aria-live="off">
            {minutesAndSeconds(secondsLeft)}
          </span>{" "}
          at the latest.
        </p>
      )}
    </Notice>
  );
}
