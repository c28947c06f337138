import type { Trace } from "../api/types";
import { badge, name } from "../views/parts/blocks";
import { button, el, svg, withAttributes } from "../views/parts/dom";
import { arrow, labelLines } from "./arrows";
import { flowOf, type Stop } from "./flow";
import { type Box, layOut } from "./layout";
import type { Parties } from "./parties";
import { units, viewport } from "./viewport";

export type Graph = {
  element: HTMLElement;
  /** Brings out an address and its arrows. */
  highlight(address: string | null): void;
  focus(address: string): void;
};

/** These agree with trace.css. */
const STOP = { padding: 34, mark: 20 };
const LABEL = { padding: 4, line: 14 };

export function graph(trace: Trace, parties: Parties, onPick: (address: string) => void): Graph {
  const { width, height, boxes, routes } = layOut(flowOf(trace.address, trace.edges), {
    ofStop: ({ address }) => STOP.padding + STOP.mark * parties(address).marks.length,
    ofLabel: (link) => LABEL.padding + LABEL.line * labelLines(link).length,
  });
  const stops = [...boxes].map(([stop, box]) => {
    const { name: called, marks, role, blocked } = parties(stop.address);
    const content = [name(called), marks.map(({ text, tone }) => badge(text, tone))];
    const selector = `button.stop.${role === "address" ? "" : role}.${blocked === null ? "" : "blocked"}`;
    const element = placed(
      button(selector, content, () => onPick(stop.address)),
      box,
    );
    element.tabIndex = stop.column === 0 ? 0 : -1;
    return { ...stop, box, element: withAttributes(element, { "aria-pressed": "false" }) };
  });
  const arrows = routes.map((route) => ({
    ends: [route.link.from.address, route.link.to.address],
    line: arrow(route),
    label: placed(el("div.carried", labelLines(route.link)), route.label),
  }));

  // The list of transfers says the same to a screen reader, and says who sent each amount.
  const drawing = el(
    "div",
    svg("svg", { viewBox: `0 0 ${width} ${height}` }, ...arrows.map(({ line }) => line)),
    arrows.map(({ label }) => label),
  );
  const canvas = el(
    "div.canvas",
    withAttributes(drawing, { "aria-hidden": "true" }),
    stops.map(({ element }) => element),
  );
  walkWithArrowKeys(stops);

  return {
    element: viewport(canvas, { width, height }, stops[0]?.element ?? canvas),
    highlight(address) {
      for (const stop of stops) stop.element.setAttribute("aria-pressed", String(stop.address === address));
      for (const { ends, line, label } of arrows) {
        const isLit = address !== null && ends.includes(address);
        for (const { classList } of [line, label]) classList.toggle("lit", isLit);
        // The last is drawn on top.
        if (isLit) line.parentNode?.append(line);
      }
    },
    focus: (address) => stops.find((stop) => stop.address === address)?.element.focus(),
  };
}

/** By the element's properties, since the pages' policy forbids a style attribute. */
function placed(element: HTMLElement, { x, y, width, height }: Box): HTMLElement {
  Object.assign(element.style, { left: units(x), top: units(y), width: units(width), height: units(height) });
  return element;
}

type Drawn = Stop & { box: Box; element: HTMLElement };

/** Tab stops once in the graph, which can have hundreds of addresses. */
function walkWithArrowKeys(stops: Drawn[]): void {
  for (const here of stops) {
    const drop = ({ box }: Drawn): number => box.y - here.box.y;
    const ways: Record<string, (stop: Drawn) => boolean> = {
      ArrowLeft: (stop) => stop.column === here.column - 1,
      ArrowRight: (stop) => stop.column === here.column + 1,
      ArrowUp: (stop) => stop.column === here.column && drop(stop) < 0,
      ArrowDown: (stop) => stop.column === here.column && drop(stop) > 0,
    };
    here.element.addEventListener("keydown", (event) => {
      const liesThatWay = ways[event.key];
      if (!liesThatWay || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [nearest] = stops
        .filter(liesThatWay)
        .sort((one, other) => Math.abs(drop(one)) - Math.abs(drop(other)));
      nearest?.element.focus();
    });
    here.element.addEventListener("focus", () => {
      for (const stop of stops) stop.element.tabIndex = stop === here ? 0 : -1;
    });
  }
}
