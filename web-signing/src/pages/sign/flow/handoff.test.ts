import { describe, expect, test, vi } from "vitest";
import type { Provider } from "../../../wallet/provider";
import { followBatch } from "./batch";
import { Feed } from "./feed";
import { handOff } from "./handoff";
import { Outbox } from "./outbox";
import {
  dropped,
  fakeBrowser,
  finish,
  type Reply,
  refused,
  scriptServer,
  signingAt,
  WALLET,
} from "./server.fixture";

const OTHER = `0x${"22".repeat(20)}`;
const HASH = `0x${"ab".repeat(32)}`;
const BATCH_ID = `0x${"ef".repeat(32)}`;
const RELEASED = {
  kind: "transaction",
  from: WALLET,
  to: OTHER,
  value: "1000000000000000001",
  data: "0x1234",
  chain_id: 31337,
};

const stored = fakeBrowser();

function setUp(script: Record<string, Reply[]> = {}, asBatch = false) {
  const calls = scriptServer({
    claim: [RELEASED],
    report: [signingAt(3, "submitted")],
    decline: [signingAt(3, "awaiting_wallet")],
    ...script,
  });
  const wallet = {
    account: WALLET.toLowerCase(),
    chain: "0x7a69",
    send: vi.fn(async (_: unknown): Promise<unknown> => HASH),
    sign: vi.fn<(params: unknown) => Promise<unknown>>(),
    capabilities: vi.fn(async (): Promise<unknown> => ({ "0x7a69": { atomic: { status: "supported" } } })),
    sendCalls: vi.fn(async (_: unknown): Promise<unknown> => ({ id: BATCH_ID })),
    callsStatus: vi.fn<(params: unknown) => Promise<unknown>>(),
  };
  const provider = {
    async request({ method, params }: { method: string; params?: unknown }) {
      if (method === "eth_accounts") return [wallet.account];
      if (method === "eth_chainId") return wallet.chain;
      if (method === "eth_signTypedData_v4") return wallet.sign(params);
      if (method === "wallet_getCapabilities") return wallet.capabilities();
      if (method === "wallet_sendCalls") return wallet.sendCalls(params);
      if (method === "wallet_getCallsStatus") return wallet.callsStatus(params);
      expect(method).toBe("eth_sendTransaction");
      return wallet.send(params);
    },
  } as Provider;
  const feed = new Feed("link");
  feed.accept(signingAt(1, "awaiting_wallet"));
  const outbox = new Outbox(feed);
  const approved = { locator: "link", quoteId: "quote", wallet: WALLET, chainId: 31337, asBatch };
  return {
    calls,
    wallet,
    feed,
    outbox,
    endpoints: () => calls.map(({ endpoint }) => endpoint),
    click: () => finish(handOff(approved, provider, outbox, () => {})),
  };
}

test("a click claims, prompts once with exactly what was released, and reports the hash", async () => {
  const { click, calls, wallet, feed } = setUp();
  expect(await click()).toEqual({ phase: "sent" });
  const claim_id = calls[0]?.body.claim_id;
  expect(calls.map(({ body }) => body)).toEqual([
    { claim_id, quote_id: "quote", wallet: wallet.account, chain_id: 31337 },
    { claim_id, hash: HASH },
  ]);
  expect(wallet.send.mock.calls).toEqual([
    [[{ from: WALLET, to: OTHER, value: "0xde0b6b3a7640001", data: "0x1234", chainId: "0x7a69" }]],
  ]);
  expect(feed.state.signing?.action.status).toBe("submitted");
  expect(stored.size).toBe(0);
});

test("a lost claim is repeated under the same id", async () => {
  const badGateway = () => new Response("<html>", { status: 502 });
  const { click, calls, wallet, endpoints } = setUp({
    claim: [dropped, refused("timeout"), badGateway, RELEASED],
  });
  expect(await click()).toEqual({ phase: "sent" });
  expect(endpoints()).toEqual(["claim", "claim", "claim", "claim", "report"]);
  expect(new Set(calls.map(({ body }) => body.claim_id)).size).toBe(1);
  expect(wallet.send).toHaveBeenCalledOnce();
});

test("a claim that was never answered is declined when it turns out to have succeeded", async () => {
  const { click, calls, wallet, feed, outbox, endpoints } = setUp({ claim: [dropped] });
  expect((await click()).phase).toBe("not_asked");
  expect(endpoints()).not.toContain("decline");

  feed.accept(signingAt(2, "signing"));
  await finish(outbox.flush());
  expect(calls.at(-1)).toMatchObject({ endpoint: "decline", body: { claim_id: calls[0]?.body.claim_id } });
  expect(wallet.send).not.toHaveBeenCalled();
});

test.each([
  ["price_moved", { phase: "price_moved" }],
  ["wallet_busy", { phase: "wallet_busy", message: "Refused: wallet_busy" }],
  ["already_claimed", { phase: "claimed_elsewhere" }],
] as const)("a claim refused with %s is not repeated and never reaches the wallet", async (code, outcome) => {
  const { click, wallet, endpoints } = setUp({ claim: [refused(code)] });
  expect(await click()).toEqual(outcome);
  expect(endpoints()).toEqual(["claim"]);
  expect(wallet.send).not.toHaveBeenCalled();
});

test.each([{ account: OTHER }, { chain: "0x1" }])("a wallet on %o claims nothing", async (change) => {
  const { click, wallet, endpoints } = setUp();
  Object.assign(wallet, change);
  expect((await click()).phase).toBe("not_asked");
  expect(endpoints()).toEqual([]);
});

test("a wallet that changes network during the claim is not prompted", async () => {
  function switchAndRelease(): Response {
    wallet.chain = "0x1";
    return Response.json(RELEASED);
  }
  const { click, wallet, endpoints } = setUp({ claim: [switchAndRelease] });
  expect((await click()).phase).toBe("not_asked");
  expect(endpoints()).toEqual(["claim", "decline"]);
  expect(wallet.send).not.toHaveBeenCalled();
});

test.each([{ from: OTHER }, { chain_id: 1 }])("a release with %o is declined unsent", async (change) => {
  const { click, wallet, endpoints } = setUp({ claim: [{ ...RELEASED, ...change }] });
  expect((await click()).phase).toBe("not_asked");
  expect(endpoints()).toEqual(["claim", "decline"]);
  expect(wallet.send).not.toHaveBeenCalled();
});

test("a rejection in the wallet reopens the link, and the next click is a new claim", async () => {
  const { click, calls, wallet, endpoints } = setUp();
  wallet.send.mockRejectedValueOnce({ code: 4001 });
  expect(await click()).toEqual({ phase: "declined" });
  expect(await click()).toEqual({ phase: "sent" });
  expect(endpoints()).toEqual(["claim", "decline", "claim", "report"]);
  expect(calls[2]?.body.claim_id).not.toBe(calls[0]?.body.claim_id);
});

test.each([{ code: 4100 }, { code: 4200 }, { code: 3 }, { code: -32603, data: { code: 3 } }])(
  "the wallet error %o promises that nothing was sent, and reopens the link",
  async (error) => {
    const { click, wallet, endpoints } = setUp();
    wallet.send.mockRejectedValue(error);
    expect((await click()).phase).toBe("not_asked");
    expect(endpoints()).toEqual(["claim", "decline"]);
  },
);

test("a no to one prompt does not lose the undelivered signature from another", async () => {
  const { outbox, endpoints } = setUp({ signature: [dropped] });
  await finish(outbox.handIn("claim", "0x12"));
  await finish(outbox.decline("claim"));
  expect([endpoints().includes("decline"), ...stored.values()]).toEqual([false, "signed:0x12"]);
});

test.each([
  { code: -32603 },
  { code: -32601 },
  { code: -32002 },
  new Error("Unsent", { cause: { code: 3 } }),
  new Error("User rejected the request"),
  null,
])("the wallet error %o means possibly sent: no decline and no second prompt", async (error) => {
  const { click, wallet, feed, outbox, endpoints } = setUp();
  wallet.send.mockRejectedValue(error);
  expect(await click()).toEqual({ phase: "possibly_sent" });
  feed.accept(signingAt(2, "signing"));
  await finish(outbox.flush());
  expect(endpoints()).toEqual(["claim"]);
  expect(wallet.send).toHaveBeenCalledOnce();
});

test("an answer that is not a hash means possibly sent", async () => {
  const { click, wallet, endpoints } = setUp();
  wallet.send.mockResolvedValue("0x01");
  expect(await click()).toEqual({ phase: "possibly_sent" });
  expect(endpoints()).toEqual(["claim"]);
});

test.each([dropped, refused("unauthorized")])(
  "a hash that could not be reported is reported after a reload",
  async (failure) => {
    const before = setUp({ report: [failure] });
    expect(await before.click()).toEqual({ phase: "sent" });

    const after = setUp();
    await finish(after.outbox.flush());
    expect(after.calls).toMatchObject([
      { endpoint: "report", body: { claim_id: before.calls[0]?.body.claim_id, hash: HASH } },
    ]);
    expect(stored.size).toBe(0);
  },
);

test("blocked storage does not stop the report", async () => {
  vi.stubGlobal("localStorage", undefined);
  const { click, endpoints } = setUp();
  expect(await click()).toEqual({ phase: "sent" });
  expect(endpoints()).toEqual(["claim", "report"]);
});

describe("batches", () => {
  const CALLS = [
    { to: OTHER, value: "0", data: "0x01" },
    { to: OTHER, value: "16", data: "0x02" },
  ];
  const BATCH = { kind: "batch", from: WALLET, chain_id: 31337, calls: CALLS };

  function setUpBatch() {
    const made = setUp({ claim: [BATCH] }, true);
    async function clickAndFollow(): Promise<string> {
      const outcome = await made.click();
      if (outcome.phase !== "sent" || !outcome.batch) return outcome.phase;
      return finish(followBatch(outcome.batch, made.outbox, new AbortController().signal));
    }
    return { ...made, clickAndFollow };
  }

  test("the wallet is asked once for all of the calls or none, and the hash is reported, not the id", async () => {
    const { clickAndFollow, calls, wallet } = setUpBatch();
    wallet.callsStatus
      .mockResolvedValueOnce({ status: 100 })
      .mockRejectedValueOnce({ code: 4100 })
      .mockResolvedValue({ status: 200, receipts: [{ transactionHash: HASH }] });
    expect(await clickAndFollow()).toBe("reported");
    const sent = [
      { to: OTHER, value: "0x0", data: "0x01" },
      { to: OTHER, value: "0x10", data: "0x02" },
    ];
    expect(wallet.sendCalls.mock.calls).toEqual([
      [[{ version: "2.0.0", from: WALLET, chainId: "0x7a69", atomicRequired: true, calls: sent }]],
    ]);
    expect(wallet.callsStatus).toHaveBeenLastCalledWith([BATCH_ID]);
    expect(calls).toMatchObject([
      { endpoint: "claim", body: { takes_batch: true } },
      { endpoint: "report", body: { claim_id: calls[0]?.body.claim_id, hash: HASH } },
    ]);
  });

  test.each([
    ["needs an upgrade", async () => ({ "0x7a69": { atomic: { status: "ready" } } })],
    ["batches on another chain", async () => ({ "0x1": { atomic: { status: "supported" } } })],
    ["gives an error", () => Promise.reject({ code: 4200 })],
    ["gives nothing", async () => null],
    ["never answers", () => new Promise(() => {})],
  ])("a wallet that %s claims no batch", async (_, answer) => {
    const { click, calls, wallet } = setUp({}, true);
    wallet.capabilities.mockImplementation(answer);
    expect(await click()).toEqual({ phase: "sent" });
    expect(calls[0]?.body).not.toHaveProperty("takes_batch");
  });

  test.each([4200, 5700, 5710, 5740, 5750, 5760])("the refusal %i reopens the link", async (code) => {
    const { click, wallet, endpoints } = setUpBatch();
    wallet.sendCalls.mockRejectedValue({ code });
    expect(await click()).toMatchObject({ phase: "not_asked", refusedBatch: true });
    expect(endpoints()).toEqual(["claim", "decline"]);
    expect(wallet.send).not.toHaveBeenCalled();
  });

  test.each([
    ["an unclear error", () => Promise.reject({ code: -32603 })],
    ["a complaint that it has these calls already", () => Promise.reject({ code: 5720 })],
    ["no id", async () => null],
  ])("%s from the wallet means possibly sent, with no second prompt", async (_, answer) => {
    const { click, wallet, endpoints } = setUpBatch();
    wallet.sendCalls.mockImplementation(answer);
    expect(await click()).toEqual({ phase: "possibly_sent" });
    expect(endpoints()).toEqual(["claim"]);
    expect(wallet.send).not.toHaveBeenCalled();
  });

  test("a batch that the wallet gives up on, with no transaction, leaves the link shut", async () => {
    const { clickAndFollow, wallet, endpoints } = setUpBatch();
    wallet.callsStatus.mockResolvedValue({ status: 400 });
    expect(await clickAndFollow()).toBe("failed");
    expect(endpoints()).toEqual(["claim"]);
  });
});

describe("orders", () => {
  const SIGNATURE = `0x${"cd".repeat(65)}`;
  const documentOn = (chainId: number) => JSON.stringify({ domain: { name: "Seaport", chainId } });
  const ORDERS = { kind: "typed_data", from: WALLET, chain_id: 31337, document: documentOn(31337) };

  function setUpOrders(script: Record<string, Reply[]> = {}) {
    const made = setUp({ claim: [ORDERS], signature: [signingAt(3, "completed")], ...script });
    made.wallet.sign.mockResolvedValue(SIGNATURE);
    return made;
  }

  test("the wallet is asked once for exactly the released document, and its signature is handed in", async () => {
    const { click, calls, wallet, feed } = setUpOrders();
    expect(await click()).toEqual({ phase: "signed" });
    expect(wallet.sign.mock.calls).toEqual([[[WALLET, ORDERS.document]]]);
    expect(wallet.send).not.toHaveBeenCalled();
    expect(calls.slice(1)).toMatchObject([
      { endpoint: "signature", body: { claim_id: calls[0]?.body.claim_id, signature: SIGNATURE } },
    ]);
    expect(feed.state.signing?.action.status).toBe("completed");
    expect(stored.size).toBe(0);
  });

  test.each([documentOn(1), "{}", "not JSON"])("the document %s is declined unsigned", async (document) => {
    const { click, wallet, endpoints } = setUpOrders({ claim: [{ ...ORDERS, document }] });
    expect((await click()).phase).toBe("not_asked");
    expect(endpoints()).toEqual(["claim", "decline"]);
    expect(wallet.sign).not.toHaveBeenCalled();
  });

  test("a rejection in the wallet reopens the link", async () => {
    const { click, wallet, endpoints } = setUpOrders();
    wallet.sign.mockRejectedValue({ code: 4001 });
    expect(await click()).toEqual({ phase: "declined" });
    expect(endpoints()).toEqual(["claim", "decline"]);
  });

  test.each([
    ["an error", () => Promise.reject({ code: -32603, message: "User rejected" })],
    ["an empty answer", async () => "0x"],
    ["no answer", async () => undefined],
  ])("%s from the wallet means possibly signed, and the link stays shut", async (_, answer) => {
    const { click, wallet, feed, outbox, endpoints } = setUpOrders();
    wallet.sign.mockImplementation(answer);
    expect(await click()).toEqual({ phase: "possibly_signed" });
    feed.accept(signingAt(2, "signing"));
    await finish(outbox.flush());
    expect(endpoints()).toEqual(["claim"]);
  });

  test.each([dropped, refused("unauthorized"), refused("internal_error")])(
    "a signature that could not be delivered is delivered after a reload",
    async (failure) => {
      const before = setUpOrders({ signature: [failure] });
      expect(await before.click()).toEqual({ phase: "signed" });

      const after = setUpOrders();
      await finish(after.outbox.flush());
      expect(after.calls).toMatchObject([
        { endpoint: "signature", body: { claim_id: before.calls[0]?.body.claim_id, signature: SIGNATURE } },
      ]);
      expect(stored.size).toBe(0);
    },
  );

  test("a signature that the server refuses is explained, and the link stays shut", async () => {
    const { click, endpoints } = setUpOrders({ signature: [refused("wrong_wallet")] });
    expect(await click()).toEqual({ phase: "possibly_signed", refusal: "Refused: wrong_wallet" });
    expect(endpoints()).toEqual(["claim", "signature"]);
    expect(stored.size).toBe(0);
  });
});
