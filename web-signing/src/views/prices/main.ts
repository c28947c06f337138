import type { PriceHistory } from "../../api/types";
import { priceChart } from "../../chart/prices";
import { Host } from "../host/Host";
import { address, banner, hint, name, notice, section } from "../parts/blocks";
import type { Child } from "../parts/dom";
import { show, showNoHost } from "../parts/stage";
import { plainState, refused } from "../parts/states";
import { chainName } from "../parts/words";

function prices(history: PriceHistory, isLaterPage: boolean): Child {
  const { token } = history;
  return [
    banner(null, name(token.symbol), hint(name(token.name), ` · ${chainName(token.chain)}`)),
    !token.verified &&
      token.address &&
      notice("caution", "Anyone can use this name, so check the contract.", address(token.address)),
    section("Price", priceChart(history, isLaterPage)),
  ];
}

show(() => plainState("Reading the prices…"));
new Host()
  .connect("countersign-price-chart", {
    onOutcome: (outcome, input) =>
      show(() =>
        "value" in outcome
          ? prices((outcome.value as { result: PriceHistory }).result, Boolean(input.cursor))
          : refused(outcome.refusal),
      ),
    onCancelled: () => show(() => plainState("The request was cancelled")),
    onTeardown: () => show(() => null),
  })
  .catch(showNoHost);
