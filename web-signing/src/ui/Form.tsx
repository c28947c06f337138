import { type ReactNode, useEffect, useRef } from "react";
import { Icon } from "./Icon";

type Props = { action: string; busy: boolean; ready: boolean; onSubmit: () => void; children: ReactNode };

/** Fields and the one button that submits them, as Enter also does. */
export function Form({ action, busy, ready, onSubmit, children }: Props): ReactNode {
  const blocked = busy || !ready;
  const element = useRef<HTMLFormElement>(null);
  // On a phone, the field at fault can be a screen above the button.
  useEffect(() => {
    if (!busy) element.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [busy]);
  return (
    <form
      ref={element}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!blocked) onSubmit();
      }}
    >
      {children}
      <button type="submit" className="button" aria-disabled={blocked}>
        {busy && <Icon name="spinner" />}
        {action}
      </button>
    </form>
  );
}
