import type { AllowedCustomer, FlagView } from "../../../api/types";
import { counted } from "./figures";

export const SAFE_MODE = "SAFE_MODE";

/** A stored allow-list counts only while the stored value does. */
export function allowedInForce({ source, stored }: FlagView): AllowedCustomer[] {
  return source === "stored" ? (stored?.allowed ?? []) : [];
}

export function isOnForAnyone(flag: FlagView): boolean {
  return flag.rollout !== "off" || allowedInForce(flag).length > 0;
}

/** Who has a flag, in words that follow "is". */
export function reach(rollout: string, allowed: unknown[]): string {
  const listed = counted(allowed.length, "listed customer");
  if (rollout === "on") return "on for everybody";
  if (rollout === "off") return allowed.length === 0 ? "off for everybody" : `on for ${listed} only`;
  return `on for ${rollout} of customers${allowed.length === 0 ? "" : ` and ${listed}`}`;
}

export function reachInForce(flag: FlagView): string {
  return reach(flag.rollout, allowedInForce(flag));
}

/** The rollout that a typed percentage means, as the server would name it; null if it is not one. */
export function readPercentage(text: string): string | null {
  const percent = Number(/^\s*(\d{1,3})\s*%?\s*$/.exec(text)?.[1]);
  if (percent === 0) return "off";
  if (percent === 100) return "on";
  return percent < 100 ? `${percent}%` : null;
}

/**
 * Splits a pasted list of wallets and customers' ids, and keeps one name for each customer that it knows.
 * The server checks each checksum, and that the customer exists.
 */
export function readAllowList(
  text: string,
  known: AllowedCustomer[] = [],
): { names: string[]; strays: string[] } {
  const owners = new Map(
    known.flatMap(({ id, wallets }) => wallets.map((wallet) => [wallet.toLowerCase(), id])),
  );
  const words = text.split(/[\s,;"'[\]]+/).filter(Boolean);
  const whose = (word: string): string => owners.get(word.toLowerCase()) ?? word.toLowerCase();
  const distinct = [...new Map(words.map((word) => [whose(word), word])).values()];
  return { names: distinct.filter(namesCustomer), strays: distinct.filter((word) => !namesCustomer(word)) };
}

function namesCustomer(word: string): boolean {
  return /^(0x[0-9a-f]{40}|cus_[0-9a-f]{32})$/i.test(word);
}
