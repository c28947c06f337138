import { formatUnits, parseUnits } from "viem";

/**
 * Amounts are cut `down`, as the server cuts them for the AI client, so the digits agree with the chat and the wallet.
 * A ceiling goes `up`, so that no more can leave than was shown.
 */
export type Rounding = "down" | "up";

const SIGNIFICANT_DIGITS = 6;
const MIN_DECIMALS = 2;
const USD_DECIMALS = 6;
const CENT = 10_000n;

export function exactAmount(amount: string): string {
  if (isUnlimited(amount)) return amount;
  const [whole = "0", fraction = ""] = amount.split(".");
  const decimals = fraction.replace(/0+$/, "");
  return decimals ? `${groupThousands(whole)}.${decimals}` : groupThousands(whole);
}

/** Six significant digits, but always the whole part and cents. */
export function shortAmount(amount: string, rounding: Rounding = "down"): string {
  if (isUnlimited(amount)) return amount;
  const [whole = "0", fraction = ""] = amount.split(".");
  const decimals =
    BigInt(whole) > 0n
      ? Math.max(SIGNIFICANT_DIGITS - whole.length, MIN_DECIMALS)
      : fraction.search(/[1-9]/) + SIGNIFICANT_DIGITS;
  const kept = BigInt(whole + fraction.slice(0, decimals).padEnd(decimals, "0"));
  const roundsUp = rounding === "up" && /[1-9]/.test(fraction.slice(decimals));
  return exactAmount(formatUnits(roundsUp ? kept + 1n : kept, decimals));
}

/** The digits that the server writes, with a mark where more follow, so that a ceiling is not understated. */
export function elidedAmount(amount: string): string {
  const short = shortAmount(amount);
  return short === exactAmount(amount) ? short : `${short}…`;
}

export function isLess(left: string, right: string): boolean {
  if (isUnlimited(left) || isUnlimited(right)) return !isUnlimited(left);
  const decimals = Math.max(left.length, right.length);
  return parseUnits(left, decimals) < parseUnits(right, decimals);
}

/** Less by more than 0.01%. */
export function isNotablyLess(left: string, right: string): boolean {
  if (isUnlimited(left) || isUnlimited(right)) return isLess(left, right);
  const decimals = Math.max(left.length, right.length);
  return parseUnits(left, decimals) * 10_000n < parseUnits(right, decimals) * 9_999n;
}

/** An approval's amount is a word when it has no limit. */
export function isUnlimited(amount: string): boolean {
  return amount === "unlimited" || amount === "all";
}

export function dollars(usd: string): string {
  return isLess("0", usd) ? exactDollars(usd) : "< $0.01";
}

/** For a limit or a total, where zero means zero and not a value too small to show. */
export function exactDollars(usd: string): string {
  const [whole = "0", fraction = ""] = usd.split(".");
  return `$${groupThousands(whole)}.${fraction.padEnd(2, "0")}`;
}

/** For a gain, which can be a loss. */
export function signedDollars(usd: string): string {
  return usd.startsWith("-") ? `−${exactDollars(usd.slice(1))}` : exactDollars(usd);
}

export function microdollars(usd: string): bigint {
  return parseUnits(usd, USD_DECIMALS);
}

/** To the cent, as the server writes a value, except that a fraction of a cent keeps its digits. */
export function usdSum(values: string[]): string {
  const sum = values.reduce((total, usd) => total + microdollars(usd), 0n);
  return formatUnits(sum < CENT ? sum : ((sum + CENT / 2n) / CENT) * CENT, USD_DECIMALS);
}

export function amountSum(amounts: string[]): string {
  const decimals = Math.max(...amounts.map(({ length }) => length));
  return formatUnits(
    amounts.reduce((total, amount) => total + parseUnits(amount, decimals), 0n),
    decimals,
  );
}

/** A whole percentage for a gauge, rounded up so that any use shows. */
export function percentUsed(used: string, limit: string): number {
  const decimals = Math.max(used.length, limit.length);
  const [part, whole] = [parseUnits(used, decimals), parseUnits(limit, decimals)];
  if (part === 0n) return 0;
  return part >= whole ? 100 : Number((part * 100n + whole - 1n) / whole);
}

export function percent(basisPoints: number): string {
  return `${formatUnits(BigInt(basisPoints), 2)}%`;
}

/** A sentence of the server's, with its sums of dollars written as the page writes its own. */
export function withGroupedDollars(sentence: string): string {
  return sentence.replace(/(?<=\$)[1-9]\d{3,}\b/g, groupThousands);
}

function groupThousands(digits: string): string {
  return BigInt(digits).toLocaleString("en-US");
}
