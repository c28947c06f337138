import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOf, type Section, useSection } from "../flow/sections";

export function SectionLink({ to, children }: { to: Section; children: ReactNode }): ReactNode {
  return (
    <Link href={pathOf(to)} aria-current={useSection() === to ? "page" : undefined}>
      {children}
    </Link>
  );
}
