import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

// The headless shell is the same engine, and opens a page sooner.
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

function findOnPath() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const launchOptions = {
  // Left undefined, it means the browser that `npx playwright install chromium` fetched.
  executablePath: process.env.CHROMIUM || findOnPath(),
  args: [
    "--disable-gpu",
    // A page lives for a second or two, which is too short for optimised code to repay its compiling.
    "--js-flags=--max-opt=1",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
  ],
};
