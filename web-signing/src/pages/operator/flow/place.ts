import { useParams } from "wouter";
import { goTo as goToHref, useSearchParams, withQuery } from "../../../lib/navigation";

export const SECTIONS = {
  overview: "Overview",
  flags: "Flags",
  outcomes: "Outcomes",
  actions: "Actions",
  customers: "Customers",
  clients: "Clients",
  screening: "Screening",
  league: "League",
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
  /** These four narrow the list of actions. `period` is the start of one period of the range in `show`. */
  outcome?: string;
  error?: string;
  mode?: string;
  period?: string;
};

export function hrefOf({ section, ...query }: Place): string {
  const path = section === "overview" ? "/operator" : `/operator/${section}`;
  return withQuery(path, query);
}

export function goTo(place: Place): void {
  goToHref(hrefOf(place));
}

export function usePlace(): Required<Place> {
  const searchParams = useSearchParams();
  const word = (name: string): string => searchParams.get(name)?.trim() ?? "";
  return {
    section: oneOf(SECTIONS, useParams().section ?? "", "overview"),
    find: word("find"),
    show: word("show"),
    outcome: word("outcome"),
    error: word("error"),
    mode: word("mode"),
    period: word("period"),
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
