import { hint } from "../views/parts/blocks";
import { button, el, withAttributes } from "../views/parts/dom";

/** Down to this, the text stays easy to read, so the graph is shrunk without being asked. */
const LEGIBLE_ZOOM = 0.75;
/** In pixels, of the graph's smallest text at the usual size. It agrees with trace.css. */
const USUAL_TEXT = 11;
const GUIDE =
  "Funds move from left to right, and dashed arrows lead back. Select an address for its details.";

type Size = { width: number; height: number };

/** A length of the layout, which grows with the text. */
export function units(length: number): string {
  return `calc(${length} * var(--unit))`;
}

/** The frame in which a graph scrolls. It opens on `start`. */
export function viewport(canvas: HTMLElement, { width, height }: Size, start: HTMLElement): HTMLElement {
  // A browser's minimum font size and its text zoom enlarge text but no length, so the text is measured.
  const gauge = withAttributes(el("div.gauge", "0"), { "aria-hidden": "true" });
  const sheet = el("div.sheet", canvas);
  const frame = withAttributes(el("div.scrolling", sheet), { role: "group", "aria-label": "Addresses" });
  const overflow = el("strong");
  let isFitted = false;
  let drawnFor = "";
  const toggle = button("button.plain", "", () => {
    isFitted = !isFitted;
    resize();
  });

  function resize(): void {
    const unit = Math.max(1, gauge.getBoundingClientRect().height / USUAL_TEXT);
    const fitting = Math.min(1, (frame.clientWidth - 1) / (width * unit));
    const zoom = isFitted || fitting >= LEGIBLE_ZOOM ? fitting : 1;
    canvas.style.setProperty("--unit", `${unit}px`);
    // With `zoom`, a minimum font size would keep the text from shrinking with its boxes.
    canvas.style.transform = `scale(${zoom})`;
    Object.assign(sheet.style, { width: `${width * unit * zoom}px`, height: `${height * unit * zoom}px` });
    toggle.textContent = isFitted ? "Show at full size" : "Fit to width";
    toggle.hidden = fitting >= LEGIBLE_ZOOM;
    const overflows = frame.scrollWidth > frame.clientWidth || frame.scrollHeight > frame.clientHeight;
    overflow.textContent = overflows ? " Scroll for more." : "";
    // `scrollIntoView` would move the chat around the view too.
    const [inner, outer] = [start.getBoundingClientRect(), frame.getBoundingClientRect()];
    frame.scrollBy(
      inner.x - outer.x - (outer.width - inner.width) / 2,
      inner.y - outer.y - (outer.height - inner.height) / 2,
    );
  }
  const observer = new ResizeObserver(() => {
    const room = `${frame.offsetWidth} ${gauge.offsetHeight}`;
    if (room === drawnFor) return;
    drawnFor = room;
    // A size that changes inside an observer is reported as an error.
    requestAnimationFrame(resize);
  });
  observer.observe(frame);
  observer.observe(gauge);
  Object.assign(canvas.style, { width: units(width), height: units(height) });
  toggle.hidden = true;
  return el("div.graph", gauge, frame, el("div.guide", hint(GUIDE, overflow), toggle));
}
