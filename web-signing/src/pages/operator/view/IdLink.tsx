import type { ReactNode } from "react";
import type { Section } from "../flow/place";
import { Link } from "./Link";

/** An id that leads to what a section finds for it. */
export function IdLink({ section, id }: { section: Section; id: string }): ReactNode {
  return (
    <Link to={{ section, find: id }}>
      <code>{id}</code>
    </Link>
  );
}
