//! Compares every table before and after the upgrade.

use std::collections::BTreeMap;

use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool};

/// The tables and columns that a migration drops or rewrites on purpose. Add one only when another check of this
/// test reads its data through the product, or when the product works it out again.
const REWRITTEN: &[&str] = &[
    // Counts every update.
    "actions.revision",
    // A webhook's URL is no longer kept here. The test confirms both of the fixture's changes.
    "pending_changes.change",
    // How far the index has read back. It reads a chain with no NFT market again, for the items that wallets hold there.
    "index_backlog",
    // A trait can have several values, so the metadata is read again. The test's snipe buys by the rank that it gives.
    "nft_items.traits",
    "nft_items.folded_traits",
    "nft_items.due_at",
    // These became `custody`, by which the test's open actions are signed or not.
    "actions.is_embedded",
    "claims.is_own",
    // An unfinished action has its run's status. The test follows each of those to its end.
    "runs.status",
    // A wallet no longer runs one action at a time, and the worker remembers what a node has accepted.
    "lanes.action_id",
    "attempts.accepted_at",
    // These became a mandate's terms. The test's orders and snipes read as they did, and fire by them.
    "standing_orders.terms",
    "standing_orders.most_fills",
    "snipes.trigger",
    "snipes.max_rank",
    "snipes.traits",
    "snipes.max_price",
    "snipes.budget",
    "snipes.max_items",
];

/// Tables and columns, with the names that they have now.
const RENAMED: &[(&str, &str)] = &[
    ("claims", "steps"),
    ("claims.step", "ordinal"),
    ("claims.released_step", "planned"),
    ("claims.holds_lane", "holds_wallet"),
    ("claims.floor", "search_start"),
    ("attempts.claim_id", "step_id"),
    ("positions.claim_id", "step_id"),
    ("crossings.claim_id", "step_id"),
    ("lanes", "senders"),
    ("lanes.wallet", "address"),
    ("lanes.next_nonce", "least_nonce"),
    ("listings", "blocklist"),
    ("standing_orders", "mandates"),
    ("snipes", "mandates"),
    ("order_firings", "firings"),
    ("order_firings.order_id", "mandate_id"),
    ("snipe_purchases", "firings"),
    ("snipe_purchases.snipe_id", "mandate_id"),
    ("snipe_purchases.price", "amount"),
    ("webhooks", "channels"),
    ("webhook_messages", "notices"),
    ("webhook_messages.event", "kind"),
];

fn renamed(name: &str) -> Option<&'static str> {
    RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new)
}

/// By table.
pub struct Rows(BTreeMap<String, Vec<Value>>);

impl Rows {
    pub async fn read(db: &PgPool) -> Self {
        let list = "select (quote_ident(schemaname) || '.' || quote_ident(tablename))::regclass::text
            from pg_tables where schemaname in ('public', 'apalis')";
        let mut tables = BTreeMap::new();
        for table in sqlx::query_scalar::<_, String>(list).fetch_all(db).await.unwrap() {
            // Each value as text, since a large number would be rounded.
            let all = format!(
                "select (select jsonb_object_agg(key, value) from jsonb_each_text(to_jsonb(t))) from {table} t"
            );
            let rows = sqlx::query_scalar::<_, Value>(AssertSqlSafe(all));
            tables.insert(table, rows.fetch_all(db).await.unwrap());
        }
        Self(tables)
    }

    pub fn of(&self, table: &str) -> &[Value] {
        &self.0[table]
    }

    pub fn empty_tables(&self) -> Vec<&str> {
        self.0.iter().filter(|(_, rows)| rows.is_empty()).map(|(table, _)| table.as_str()).collect()
    }

    /// The first row of each table that `later` lacks, or has with another value.
    pub fn lost_in(&self, later: &Self) -> Vec<String> {
        let lost = self.0.iter().filter(|(table, _)| !REWRITTEN.contains(&table.as_str())).filter_map(
            |(table, rows)| {
                let is_rewritten = |column: &str| REWRITTEN.contains(&format!("{table}.{column}").as_str());
                let is_kept = |row: &Value| {
                    later.0.get(renamed(table).unwrap_or(table)).into_iter().flatten().any(|now| {
                        let mut columns = row.as_object().unwrap().iter();
                        columns.all(|(column, value)| {
                            now[renamed(&format!("{table}.{column}")).unwrap_or(column)] == *value
                                || is_rewritten(column)
                        })
                    })
                };
                rows.iter().find(|row| !is_kept(row)).map(|row| format!("{table}: {row}"))
            },
        );
        lost.collect()
    }
}
