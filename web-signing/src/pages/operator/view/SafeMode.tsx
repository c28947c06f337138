import type { ReactNode } from "react";
import { Icon } from "../../../ui/Icon";
import { useConsole } from "../flow/console";
import { SAFE_MODE } from "../flow/rollout";
import { Opener } from "./Opener";
import { ReasonForm } from "./ReasonForm";

/** Above every section, so that in an incident it takes a click, a word and Enter. */
export function SafeMode(): ReactNode {
  const { isAdmin, flags, setFlag } = useConsole();
  const flag = flags.find(({ name }) => name === SAFE_MODE);
  if (flag?.rollout === "on") {
    return (
      <span className="tag large danger" role="status">
        <Icon name="shield" />
        Safe mode is on
      </span>
    );
  }
  if (!flag || !isAdmin) return null;

  return (
    <Opener label="Turn on safe mode" tone="danger">
      {(close) => (
        <ReasonForm
          action="Turn it on now"
          save={(reason) => setFlag({ name: SAFE_MODE, rollout: "on", reason, replaces: null })}
          close={close}
        >
          <p>
            <strong>Safe mode, for everybody, within a second.</strong> {flag.meaning} What is already signed
            is still followed. You turn it off under Flags.
          </p>
        </ReasonForm>
      )}
    </Opener>
  );
}
