import { navigate, useSearch } from "wouter/use-browser-location";

/** Goes to another place, which Back leaves. With no reload, since that would drop the connection to a wallet app. */
export function goTo(href: string): void {
  if (href !== location.pathname + location.search) navigate(href);
  scrollTo(0, 0);
}

/** Records a change within the place on screen, such as a filter. Back passes over it. */
export function amendPlace(href: string): void {
  navigate(href, { replace: true });
}

/** Not wouter's hook of this name, which decodes twice and so turns a search for "%41" into one for "A". */
export function useSearchParams(): URLSearchParams {
  return new URLSearchParams(useSearch());
}

/** Leaves out what is empty, and repeats the name of a list. */
export function withQuery(path: string, query: Record<string, string | string[] | undefined>): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, value]] : [])),
  );
  return pairs.length === 0 ? path : `${path}?${new URLSearchParams(pairs)}`;
}

/** A count from the address, where anything can be typed. It is at least 1. */
export function countIn(word: string | null): number {
  return /^[1-9]\d{0,3}$/.test(word ?? "") ? Number(word) : 1;
}
