import type { ReactNode } from "react";
import { Link as RouterLink } from "wouter";
import { hrefOf, type Place } from "../flow/place";

type Props = { to: Place; current?: boolean; children: ReactNode };

/** A link to a place in the console. */
export function Link({ to, current = false, children }: Props): ReactNode {
  return (
    <RouterLink href={hrefOf(to)} aria-current={current ? "page" : undefined}>
      {children}
    </RouterLink>
  );
}
