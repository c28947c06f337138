import type { Requester } from "../../api/types";
import type { Elsewhere } from "../../wallet/NoWallet";

/** The client's callback opens in whichever browser answers the request, not in the one that began it. */
export function answeringElsewhere({ callback_host, callback_is_local }: Requester): Elsewhere {
  if (!callback_host) {
    return {
      sameDevice: false,
      caveat: "You can answer in any browser. The machine that shows the code will notice by itself.",
    };
  }
  if (callback_is_local) {
    return {
      sameDevice: true,
      caveat:
        "Answer on this device, because access goes to a program on it. A wallet’s browser may not be able to open that program.",
    };
  }
  return {
    sameDevice: false,
    caveat:
      "Your AI client’s website will open in the browser that you answer in. If it asks you to sign in, do so there. If it refuses, start connecting again from that browser.",
  };
}
