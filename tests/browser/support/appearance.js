import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";

export const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1100, height: 720 };
const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/**
 * Checks that the page, as it stands, fits a phone and breaks no accessibility rule.
 * With SCREENSHOTS set to a folder, it also saves the page there in both sizes and both colour schemes.
 */
export async function expectPresentable(page, name) {
  await expectPlainWords(page, name);
  const viewport = page.viewportSize();
  if (process.env.SCREENSHOTS) await photograph(page, join(process.env.SCREENSHOTS, name));

  await page.setViewportSize(PHONE);
  expect(await page.evaluate(textPastTheEdge), `${name}: text that runs off a phone's screen`).toEqual([]);
  await Promise.all(page.frames().map(loadAxe));
  expect(await page.evaluate(brokenRules), `${name}: accessibility`).toEqual([]);
  await page.setViewportSize(viewport);
}

/** The check is slow, so a state made of parts that are checked elsewhere gets it only when it is photographed. */
export async function photographOnRequest(page, name) {
  await (process.env.SCREENSHOTS ? expectPresentable(page, name) : expectPlainWords(page, name));
}

/** Tools, fields, codes and ids all have an underscore. */
const FOR_CLIENTS = /\b[a-z]+_\w+|\b(?:robinhood|bnb)\b/g;

/** A signing page has no words that are meant for an AI client, whether they are folded away or not. */
async function expectPlainWords(page, name) {
  const text = await page.evaluate(ownWords);
  expect(text.match(FOR_CLIENTS), `${name}: words for an AI client`).toBeNull();
}

/** Runs in the page. The names in a contract's call are that contract's. */
function ownWords() {
  if (!location.pathname.startsWith("/sign/")) return "";
  return [...document.querySelectorAll("main *:not(.call *)")]
    .flatMap((element) => [...element.childNodes])
    .flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.textContent : []))
    .join(" ");
}

/** Once for each document, since loading it takes longer than most scans. */
async function loadAxe(frame) {
  if (!(await frame.evaluate(() => "axe" in window))) await frame.evaluate(`${AXE};undefined`);
}

/** Runs in the page, and describes only violations: a description of all that passed is most of a scan's cost. */
async function brokenRules() {
  // To preload a stylesheet, axe copies it inline, which the pages' policy forbids.
  const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Cards clip their content, so the page's own width would not show it. A graph scrolls inside its own frame. */
function textPastTheEdge() {
  return [...document.querySelectorAll("main *:not(.scrolling *)")]
    .filter((element) => element.getBoundingClientRect().right > window.innerWidth)
    .map((element) => element.textContent);
}

async function photograph(page, stem) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    for (const [size, viewport] of Object.entries({ wide: DESKTOP, phone: PHONE })) {
      await page.setViewportSize(viewport);
      await page.screenshot({ path: `${stem}-${size}-${colorScheme}.png`, fullPage: true });
    }
  }
}
