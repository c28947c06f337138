import { useEffect, useEffectEvent } from "react";
import { flushSync } from "react-dom";

/**
 * Follows the address's #fragment, which the browser looked for before there was anything to find.
 * Gives the function that goes to an anchor, even one that the filter hides.
 */
export function useAnchors(clearFilter: () => void): (anchor: string) => void {
  function jump(anchor: string): void {
    if (anchor && !document.getElementById(anchor)) flushSync(clearFilter);
    reveal(anchor);
  }

  const onHashChange = useEffectEvent(() => jump(location.hash.slice(1)));
  useEffect(() => {
    const follow = (): void => onHashChange();
    reveal(location.hash.slice(1));
    window.addEventListener("hashchange", follow);
    return () => window.removeEventListener("hashchange", follow);
  }, []);
  return jump;
}

function reveal(anchor: string): void {
  const target = document.getElementById(anchor);
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
}
