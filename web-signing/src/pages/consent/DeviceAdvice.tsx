import type { ReactNode } from "react";
import { Notice } from "../../ui/Notice";

/** Anybody can get a code and pass it on, so only the person can know whose machine is asking. */
export function DeviceAdvice({ code }: { code: string }): ReactNode {
  return (
    <>
      <div className="stack tight centered">
        <p className="hint">Access goes to the machine that shows this code</p>
        <p className="user-code">{code}</p>
      </div>
      <Notice tone="caution">
        <strong>If somebody sent you this code or this link, choose Deny.</strong> Allowing it would give them
        access to your account. Any program can use this name, so continue only if you just started signing in
        yourself and your own machine shows the same code.
      </Notice>
    </>
  );
}
