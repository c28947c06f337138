import { useParams } from "wouter";

export const SECTION_TITLES = {
  overview: "Overview",
  notices: "Notices",
  history: "History",
  wallets: "Wallets",
  orders: "Orders",
  nfts: "NFTs",
  payments: "Payments",
  tax: "Tax",
  clients: "AI clients",
  limits: "Limits",
  "address-book": "Address book",
} as const;

export type Section = keyof typeof SECTION_TITLES;

export const SECTIONS = Object.keys(SECTION_TITLES) as Section[];

export function pathOf(section: Section): string {
  return section === "overview" ? "/account" : `/account/${section}`;
}

/** Undefined on the page of one order, and where the path names no section. */
export function useSection(): Section | undefined {
  const { section: name = "overview", order } = useParams();
  return order ? undefined : SECTIONS.find((section) => section === name);
}

export function orderPath(id: string): string {
  return `${pathOf("orders")}/${id}`;
}

/** On the page of one order, its id. */
export function useOrderId(): string | undefined {
  return useParams().order;
}
