const [HOUR, DAY] = [3_600, 86_400];

/** MetaMask moves any other period to the nearest of these. */
export const PERIODS = [HOUR, DAY, 7 * DAY, 14 * DAY, 30 * DAY, 365 * DAY];

const UNITS = [
  [365 * DAY, "year"],
  [7 * DAY, "week"],
  [DAY, "day"],
  [HOUR, "hour"],
] as const;

/** Such as "day" or "2 weeks", to follow "every". */
export function periodInWords(seconds: number): string {
  const [length, name] = UNITS.find(([unit]) => seconds % unit === 0) ?? [1, "second"];
  return seconds === length ? name : `${seconds / length} ${name}s`;
}
