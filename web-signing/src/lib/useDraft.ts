import { useEffect, useEffectEvent, useState } from "react";

const TYPING_PAUSE_MS = 250;

export type Draft<Value> = {
  value: Value;
  edit: (value: Value) => void;
  flush: () => void;
  /** Forgets what has not been saved. */
  drop: () => void;
};

/**
 * What is being typed, which is saved after a pause: Safari refuses a page that changes its address at every key.
 * Call `flush` when the field loses the focus, since a link may be about to leave the place.
 */
export function useDraft<Value>(saved: Value, save: (value: Value) => void): Draft<Value> {
  const [draft, setDraft] = useState<Value>();

  function flush(): void {
    if (draft === undefined) return;
    save(draft);
    setDraft(undefined);
  }

  const onPause = useEffectEvent(flush);
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => onPause(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  return { value: draft ?? saved, edit: setDraft, flush, drop: () => setDraft(undefined) };
}
