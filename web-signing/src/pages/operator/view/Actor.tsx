import type { ReactNode } from "react";
import { Address } from "../../../ui/Address";
import { IdLink } from "./IdLink";
import { Link } from "./Link";

const NAMES = new Map([
  ["owner", "The customer"],
  ["worker", "The server"],
  ["operator", "An operator, at the command line"],
]);

/** Who did something, from the audit trail's name for them. */
export function Actor({ name }: { name: string }): ReactNode {
  const wallet = /^operator (0x\w+)$/.exec(name)?.[1];
  if (wallet) {
    return (
      <>
        <Link to={{ section: "audit", find: name }}>The admin</Link> <Address value={wallet} />
      </>
    );
  }
  return (
    NAMES.get(name) ?? (
      <>
        The client or key <IdLink section="actions" id={name} />
      </>
    )
  );
}
