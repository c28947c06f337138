// A past for the database: customers, each with a wallet, a key and an alias, and finished transfers. The rows are copies of
// one real transfer's, from the month before yesterday.
import { withDatabase } from "./support.js";

export const [CUSTOMERS, ACTIONS] = [100_000, 1_000_000];

const idOf = (kind, number) => `md5('${kind}' || ${number})::uuid`;
const addressOf = (kind, number) => `'0x' || md5('${kind}' || ${number}) || '00000000'`;
const HASH = "'0x' || md5('t' || n) || md5('h' || n)";
const WHEN = "now() - interval '31 days' + place * interval '30 days' / total";
/** Ordered by time and older than any new one, as real ids are. */
const ownId = (kind) => `(lpad(to_hex(n), 12, '0') || left(md5('${kind}' || n), 20))::uuid`;
const OWNER = `n % ${CUSTOMERS} + 1`;
const [CUSTOMER, CONNECTION, WALLET] = [
  idOf("customer", OWNER),
  idOf("connection", OWNER),
  addressOf("wallet", OWNER),
];
const [RUN, ACTION, QUOTE, STEP] = ["run", "action", "quote", "step"].map(ownId);

const OF_A_CUSTOMER = {
  customers: { id: CUSTOMER },
  wallets: {
    customer_id: CUSTOMER,
    address: WALLET,
    is_canonical: "true",
    linked_at: "now() - interval '32 days'",
  },
  connections: { id: CONNECTION, customer_id: CUSTOMER },
  credentials: { secret_hash: "sha256(n::text::bytea)", connection_id: CONNECTION },
  address_book: { customer_id: CUSTOMER },
  paid_recipients: { customer_id: CUSTOMER },
};
const OF_A_STRANGER = { customer_id: CUSTOMER, connection_id: CONNECTION, wallet: WALLET, sender: WALLET };
/** Each table's model rows, given the action as `$1`, and what differs in a copy. */
const OF_AN_ACTION = {
  runs: [
    "id = (select run_id from actions where id = $1)",
    { id: RUN, client_request_id: "md5(n::text)", created_at: WHEN },
  ],
  actions: [
    "id = $1",
    {
      id: ACTION,
      run_id: RUN,
      quote_id: QUOTE,
      state: "'finalized'",
      created_at: WHEN,
      completed_at: WHEN,
    },
  ],
  quotes: ["action_id = $1 limit 1", { id: QUOTE, action_id: ACTION }],
  steps: [
    "action_id = $1",
    { id: STEP, action_id: ACTION, quote_id: QUOTE, nonce: "place", tx_hash: HASH, finalized: "true" },
  ],
  attempts: ["step_id in (select id from steps where action_id = $1) limit 1", { hash: HASH, step_id: STEP }],
  reservations: ["action_id = $1", { action_id: ACTION, settled_at: WHEN }],
  audit_events: ["action_id = $1", { action_id: ACTION, at: WHEN }],
};

/** `changes` are SQL, in which `place` counts the copies from 1 to `total`, and `n` is `place` plus `skip`. */
export async function copyRows(query, table, changes, { count, skip = 0, model = "true limit 1", values }) {
  const listing =
    "select column_name from information_schema.columns where is_generated = 'NEVER' and table_name = $1 and table_schema = 'public' and is_identity = 'NO'";
  const columns = (await query(listing, [table])).map((row) => row.column_name);
  await query(
    `insert into ${table} (${columns}) select ${columns.map((column) => changes[column] ?? `model.${column}`)}
     from (select place, place + ${skip} as n, ${count} as total from generate_series(1, ${count}) place) numbers,
     (select * from ${table} where ${model}) model`,
    values,
  );
}

/** For copies, which are consistent: checking that would take longer than all the rest. */
export function withoutChecks(database, work) {
  return withDatabase(database, async (query) => {
    await query("set session_replication_role = replica; set synchronous_commit = off");
    return work(query);
  });
}

/** Of the wallet's one completed transfer. The copies take the nonces from 1 to `count`. */
export async function copyTransfer(query, wallet, { count, skip, owner }) {
  const finding = "select id from actions where wallet = $1 and completed_at is not null order by id limit 1";
  const [{ id }] = await query(finding, [wallet]);
  for (const [table, [model, changes]] of Object.entries(OF_AN_ACTION)) {
    await copyRows(query, table, { ...owner, ...changes }, { count, skip, model, values: [id] });
  }
}

/** The wallet must have completed one transfer. */
export function addCrowd(database, wallet) {
  return withoutChecks(database, async (query) => {
    for (const [table, changes] of Object.entries(OF_A_CUSTOMER)) {
      await copyRows(query, table, changes, { count: CUSTOMERS });
    }
    await copyTransfer(query, wallet, { count: ACTIONS, owner: OF_A_STRANGER });
    await query("vacuum analyze");
    await query("checkpoint");
  });
}
