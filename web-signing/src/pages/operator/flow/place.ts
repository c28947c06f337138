import { useParams } from "wouter";
import { goTo as goToHref, useSearchParams, withQuery } from "../../../lib/navigation";

export const SECTIONS = {
  overview: "Overview",
  flags: "Flags",
  outcomes: "Outcomes",
  customers: "Customers",
  clients: "Clients",
  screening: "Screening",
  audit: "Audit trail",
} as const;

export type Section = keyof typeof SECTIONS;

/** All of this is part of the address, so that it can be reloaded, gone back to and sent to a colleague. */
export type Place = {
  section: Section;
  find?: string;
  /** The section's own choice: a range of time, a state of reports, or a number of pages. */
  show?: string;
  /** The cursors that lead from the first page to the one on screen. */
  after?: string[];
};

export function hrefOf({ section, find, show, after = [] }: Place): string {
  const path = section === "overview" ? "/operator" : `/operator/${section}`;
  return withQuery(path, { find, show, after });
}

export function goTo(place: Place): void {
  goToHref(hrefOf(place));
}

export function usePlace(): Required<Place> {
  const searchParams = useSearchParams();
  return {
    section: oneOf(SECTIONS, useParams().section ?? "", "overview"),
    find: searchParams.get("find")?.trim() ?? "",
    show: searchParams.get("show") ?? "",
    after: searchParams.getAll("after"),
  };
}

/** Reads a word of the address, where anything can be typed. */
export function oneOf<Key extends string>(
  options: Record<Key, string>,
  word: string,
  usual: NoInfer<Key>,
): Key {
  return Object.hasOwn(options, word) ? (word as Key) : usual;
}
