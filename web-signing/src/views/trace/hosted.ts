import type { Trace } from "../../api/types";
import { report } from "../../trace/report";
import { follow } from "../action/follow";
import { link } from "../action/links";
import type { Run } from "../action/subject";
import { Host } from "../host/Host";
import { notice } from "../parts/blocks";
import { button, type Child } from "../parts/dom";
import { show, showNoHost } from "../parts/stage";
import { plainState, refused } from "../parts/states";
import { count, counted } from "../parts/words";
import { withAllPages } from "./pages";

/** Shows the trace of the tool call that a chat hands over, once its run has ended. */
export function showFromHost(): void {
  const host = new Host();
  let following = new AbortController();
  let hasRun = false;

  function restart(): AbortSignal {
    following.abort();
    following = new AbortController();
    return following.signal;
  }

  function end(draw: () => Child): void {
    restart();
    show(draw);
  }

  async function track(first: Run<Trace>): Promise<void> {
    const signal = restart();
    let run = first;
    hasRun = true;
    if (!run.terminal && host.offersTools) {
      show(() => plainState("Tracing", "This takes a few seconds."));
      await follow(host, first, signal, (next) => {
        run = next;
      });
      if (signal.aborted) return;
    }
    if (run.result) return complete({ ...run.result, summary: run.summary });
    if (run.terminal) return show(() => refused({ error: run.error, message: run.message ?? run.summary }));
    show(() => [
      plainState("The trace has begun", "It does not update here. Ask in the chat for the result."),
      host.offersTools && button("button.plain", "Check again", () => track(run)),
    ]);
  }

  async function complete(first: Trace): Promise<void> {
    const signal = restart();
    if (first.next_cursor === null || !host.offersTools) return draw(first);
    draw(first, "The rest is on its way.");
    const trace = await withAllPages(host, first, signal);
    if (!signal.aborted)
      draw(
        trace,
        button("button.plain", "Load the rest", () => complete(trace)),
      );
  }

  function draw(trace: Trace, remedy: Child = "The full report has them all."): void {
    show(() => {
      const { edges, total_edges, facts, total_facts, next_cursor, report_url } = trace;
      const shown = `${count(edges.length)} of ${counted(total_edges, "transfer")} and ${count(facts.length)} of ${counted(total_facts, "finding")}`;
      const note = [
        next_cursor !== null && notice("caution", `This shows only ${shown}. `, remedy),
        link(host, "button.plain", "Open the full report", report_url),
      ];
      return report(trace, { linksOut: false, note });
    });
  }

  show(() => plainState("Being prepared"));
  host
    .connect("countersign-trace-graph", {
      onOutcome: (outcome) =>
        "value" in outcome ? track(outcome.value as Run<Trace>) : end(() => refused(outcome.refusal)),
      onCancelled: () => hasRun || end(() => plainState("The request was cancelled")),
      onTeardown: () => end(() => null),
    })
    .catch(showNoHost);
}
