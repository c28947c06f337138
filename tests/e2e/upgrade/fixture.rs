//! The files that the release wrote, and how its database is brought to the present.

use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::harness::*;

/// Their times are those of blocks, which are replayed when they were first mined.
const TABLES_ON_THE_CHAINS_CLOCK: [&str; 3] = ["nft_events", "nft_candles", "token_volume"];

pub struct Fixture {
    pub manifest: Value,
    /// How far its times are moved, so that the release seems to have stopped just now.
    pub age: TimeDelta,
    /// The host and port of the server and of the site at the capture, each with what stands in its place.
    hosts: [(String, String); 2],
}

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/18ab343").join(name)
}

pub fn read_json(name: &str) -> Value {
    std::fs::read_to_string(path(name)).unwrap().parse().unwrap()
}

impl Fixture {
    /// `origin` is the server's, and `site_origin` that of the webhook and the subscribed list.
    pub fn moved_to(origin: &str, site_origin: &str) -> Self {
        let manifest = read_json("manifest.json");
        let age = Utc::now() - parse::<DateTime<Utc>>(&manifest["captured_at"]);
        let host = |origin: &str| origin.split_once("://").unwrap().1.to_owned();
        let hosts = [("origin", origin), ("site_origin", site_origin)]
            .map(|(name, now)| (host(text(&manifest[name])), host(now)));
        Self { manifest, age: TimeDelta::seconds(age.num_seconds()), hosts }
    }

    pub fn read(&self, name: &str) -> String {
        let captured = std::fs::read_to_string(path(name)).unwrap();
        let [(server_then, server), (site_then, site)] = &self.hosts;
        // In one pass, since either may now have the port that the other had.
        captured.split(server_then).map(|part| part.replace(site_then, site)).collect::<Vec<_>>().join(server)
    }

    /// Into an empty database. The statements here meet only the release's schema, so they never need to change.
    pub async fn restore(&self, deployment: &Deployment) {
        // Not one of the pool's, since the dump changes its connection's settings.
        let mut db = PgConnection::connect(deployment.database_url().as_str()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(self.read("database.sql"))).execute(&mut db).await.unwrap();
        // With triggers off, the audit trail can be dated anew and no action's revision moves.
        sqlx::raw_sql("reset all; set session_replication_role = replica").execute(&mut db).await.unwrap();
        self.move_times(&mut db).await;
        self.move_end_of_unsigned_listing(&mut db).await;
        adopt_block_hashes(&mut db, &deployment.world).await;
    }

    async fn move_times(&self, db: &mut PgConnection) {
        let updates = sqlx::query_scalar::<_, String>(
            "select string_agg(format('update %I.%I set %3$I = %3$I + interval ''%4$s seconds''', table_schema, table_name, column_name, $1::bigint), ';')
             from information_schema.columns join information_schema.tables using (table_schema, table_name)
             where table_schema in ('public', 'apalis') and table_type = 'BASE TABLE'
             and data_type = 'timestamp with time zone' and table_name::text <> all($2)",
        );
        let updates = updates.bind(self.age.num_seconds()).bind(TABLES_ON_THE_CHAINS_CLOCK);
        let updates = updates.fetch_one(&mut *db).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(updates)).execute(db).await.unwrap();
    }

    /// An order's end is fixed in seconds when it is planned, and one that is not yet signed can still be moved.
    async fn move_end_of_unsigned_listing(&self, db: &mut PgConnection) {
        let update = sqlx::query(
            "with listing as (
                 select id, (intent -> 'draft' ->> 'ends_at')::bigint as ends from actions
                 where state = 'awaiting_wallet' and intent ? 'draft'
             ), plans as (
                 update quotes set plan = replace(plan::text, ends::text, (ends + $1)::text)::jsonb
                 from listing where action_id = listing.id
             )
             update actions set intent = jsonb_set(intent, '{draft,ends_at}', to_jsonb(ends + $1))
             from listing where actions.id = listing.id",
        );
        assert_eq!(update.bind(self.age.num_seconds()).execute(db).await.unwrap().rows_affected(), 1);
    }
}

/// A replayed block has its old number and transactions but another hash, which would look like a reorg.
async fn adopt_block_hashes(db: &mut PgConnection, world: &World) {
    let named = "select chain, block_number from claims where block_hash is not null
        union select destination, seen_block from crossings where seen_hash is not null
        union select chain, number from index_checkpoints";
    for (chain, number) in sqlx::query_as::<_, (String, i64)>(named).fetch_all(&mut *db).await.unwrap() {
        let asked = serde_json::json!([format!("{number:#x}"), false]);
        let block = world.node(&chain).rpc("eth_getBlockByNumber", asked).await;
        let update = sqlx::query(
            "with steps as (update claims set block_hash = $3 where chain = $1 and block_number = $2),
             fills as (update crossings set seen_hash = $3 where destination = $1 and seen_block = $2)
             update index_checkpoints set hash = $3, time = to_timestamp($4::bigint) where chain = $1 and number = $2",
        );
        let time: i64 = parse::<alloy::primitives::U64>(&block["timestamp"]).to();
        update
            .bind(chain)
            .bind(number)
            .bind(text(&block["hash"]))
            .bind(time)
            .execute(&mut *db)
            .await
            .unwrap();
    }
}
