import type { ReactNode } from "react";
import type { Signing } from "../../../api/types";
import { stepsOf } from "../flow/progress";
import type { Batching } from "../flow/useBatching";

/** How often the wallet will ask, and how long it may take over it. */
export function Prompts({ signing, batching }: { signing: Signing; batching: Batching }): ReactNode {
  if (signing.embedded) return null;
  const ahead = stepsOf(signing).filter(({ transaction }) => transaction === null).length;
  const sentences = [
    howOften(ahead, batching),
    signing.is_contract_wallet &&
      "This is a contract wallet, so its owners may take hours to sign. You can close this page once you have answered.",
  ].filter(Boolean);
  return sentences.length > 0 && <p className="hint">{sentences.join(" ")}</p>;
}

function howOften(ahead: number, { isOn, stepsInNextPrompt }: Batching): string | null {
  if (ahead < 2 || stepsInNextPrompt === null) return null;
  const prompts = ahead - stepsInNextPrompt + 1;
  if (prompts === 1)
    return "Your wallet asks you once. The steps are one transaction, so they happen together or not at all.";
  const times = prompts === 2 ? "twice" : `${prompts} times`;
  // Later steps may turn out to share a prompt too.
  if (isOn) return `Your wallet asks you ${prompts > 2 ? "up to " : ""}${times}.`;
  return `Your wallet asks you ${times}, once for each step.`;
}
