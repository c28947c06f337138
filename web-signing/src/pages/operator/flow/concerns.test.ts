import { expect, test } from "vitest";
import type { ChainHealth, FlagView } from "../../../api/types";
import { chainStatus, concerns } from "./concerns";

function chain(headAge: number, lagSeconds: number, lagBlocks: number): ChainHealth {
  return {
    chain: "bnb",
    configured: true,
    rpc: { head_block: 900, head_age_seconds: headAge, answered_in_ms: 20 },
    index: {
      block: 900 - lagBlocks,
      lag_blocks: lagBlocks,
      lag_seconds: lagSeconds,
      indexed_at: "",
      backfill_blocks: 0,
    },
  };
}

test("an index is behind only when it has blocks left to read, and they are old", () => {
  expect(chainStatus(chain(1, 3, 20), [])).toBe("healthy");
  expect(chainStatus(chain(200, 200, 0), [])).toBe("healthy");
  expect(chainStatus(chain(1, 90, 200), [])).toBe("behind");
  expect(chainStatus(chain(400, 400, 0), [])).toBe("stalled");
});

test("a quiet chain counts as stalled sooner while a transaction waits for it", () => {
  expect(chainStatus(chain(90, 90, 0), [{ chain: "bnb", state: "submitted", awaits_blocks: false }])).toBe(
    "stalled",
  );
  expect(chainStatus(chain(3, 3, 0), [{ chain: "bnb", state: "submitted", awaits_blocks: false }])).toBe(
    "healthy",
  );
  expect(chainStatus(chain(90, 90, 0), [{ chain: "bnb", state: "bridging", awaits_blocks: false }])).toBe(
    "healthy",
  );
  expect(
    chainStatus(chain(90, 90, 0), [{ chain: "robinhood", state: "submitted", awaits_blocks: false }]),
  ).toBe("healthy");
});

test("a chain with no RPC set is not an outage", () => {
  expect(chainStatus({ ...chain(0, 0, 0), rpc: null }, [])).toBe("down");
  expect(chainStatus({ ...chain(0, 0, 0), rpc: null, configured: false }, [])).toBe("unset");
});

const backlog = {
  queued: 0,
  oldest_queued_seconds: 0,
  workers: 1,
  stuck: 0,
  unfunded: 0,
  slow_bridges: 0,
  unresolved: 0,
  webhooks_due: 0,
  push_due: 0,
  telegram_due: 0,
};

test("an action that waits for its customer's funds raises no alarm", () => {
  const told = (stuck: number, unfunded: number): string[] =>
    concerns(
      {
        health: { backlog: { ...backlog, stuck, unfunded }, chains: [], troubled: [] },
        flags: [],
        pendingReports: 0,
      },
      String,
    ).map(({ tone, title }) => `${tone}: ${title}`);
  expect(told(0, 1)).toEqual(["info: 1 unfunded action"]);
  expect(told(2, 1)).toEqual(["danger: 2 stuck actions", "info: 1 unfunded action"]);
});

test("an allow-list that the environment overrules lets nobody connect", () => {
  const stored = {
    rollout: "off",
    allowed: [{ id: "cus_1", wallets: ["0x1"] }],
    changed_by: "operator",
    changed_at: "",
    reason: null,
  };
  const titles = (source: FlagView["source"]): string[] => {
    const flag = { name: "ENABLE_CUSTOMER_MCP", meaning: "", restricts: false, rollout: "off", stored };
    const flags = [{ ...flag, source, pinned: source === "environment" }];
    return concerns({ health: { backlog, chains: [], troubled: [] }, flags, pendingReports: 0 }, String).map(
      ({ title }) => title,
    );
  };
  expect(titles("stored")).toEqual([]);
  expect(titles("environment")).toEqual(["No AI client can connect"]);
});
