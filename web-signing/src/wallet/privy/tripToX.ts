/** Not in session storage, because a phone's X app may come back to a new tab. */
const LEFT_FROM = "countersign.left-for-x";

/** Either part is null when the person declined at X. */
export type AnswerFromX = { code: string | null; state: string | null };

/** Privy matches its allowed redirect URLs exactly, so every page comes back by way of this one. */
export function returnUrl(): string {
  return `${location.origin}/account`;
}

export function leaveForX(url: string): void {
  localStorage.setItem(LEFT_FROM, location.pathname + location.search);
  location.assign(url);
}

/** If this is the way back from X, also puts the page that the person left in the address bar. */
export function takeAnswerFromX(): AnswerFromX | null {
  const query = new URLSearchParams(location.search);
  if (![...query.keys()].some((name) => name.startsWith("privy_oauth_"))) return null;
  const leftFrom = localStorage.getItem(LEFT_FROM);
  localStorage.removeItem(LEFT_FROM);
  history.replaceState(null, "", leftFrom ?? location.pathname);
  // A link that somebody else made must not sign anybody in or out.
  if (!leftFrom) return null;
  return { code: query.get("privy_oauth_code"), state: query.get("privy_oauth_state") };
}
