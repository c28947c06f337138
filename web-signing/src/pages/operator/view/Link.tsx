import type { ReactNode } from "react";
import { Link as RouterLink } from "wouter";
import { hrefOf, type Place } from "../flow/place";

type Props = { to: Place; current?: boolean; label?: string; children: ReactNode };

/** A link to a place in the console. */
export function Link({ to, current = false, label, children }: Props): ReactNode {
  return (
    <RouterLink href={hrefOf(to)} aria-label={label} aria-current={current ? "page" : undefined}>
      {children}
    </RouterLink>
  );
}
