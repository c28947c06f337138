const TO_THE_MINUTE = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;

export function minutesAndSeconds(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** An RFC 3339 time in the reader's time zone, which is named. */
export function dateAndTime(time: string): string {
  const moment = new Date(time);
  const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return moment.toLocaleString("en-US", { ...TO_THE_MINUTE, year, timeZoneName: "short" });
}

export function date(time: string): string {
  return new Date(time).toLocaleDateString("en-US", { dateStyle: "medium" });
}

/** For the events of one action, which are often seconds apart. */
export function timeToTheSecond(time: string): string {
  return new Date(time).toLocaleString("en-US", { ...TO_THE_MINUTE, second: "2-digit" });
}

/** For evidence, which is passed on and compared with block explorers. */
export function timeInUtc(time: string): string {
  return new Date(time).toLocaleString("en-US", {
    dateStyle: "medium",
    timeStyle: "long",
    timeZone: "UTC",
    hourCycle: "h23",
  });
}

/** A day such as 2026-03-08, which is the same day in every time zone. */
export function monthAndDay(day: string): string {
  return new Date(day).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
}

/** When a day such as 2026-03-08, or a later one, begins in the reader's time zone. Not every day has 24 hours. */
export function startOfDay(day: string, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  start.setHours(0);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

/** In its largest whole unit. A clock that is behind the server's gives no time in the future. */
export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "less than a minute ago";
  const words = new Intl.RelativeTimeFormat("en-US");
  if (minutes < 60) return words.format(-minutes, "minute");
  if (minutes < 24 * 60) return words.format(-Math.floor(minutes / 60), "hour");
  return words.format(-Math.floor(minutes / (24 * 60)), "day");
}
