//! What was stored while a trait had one value and a price one currency.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection};

use crate::harness::*;

const EARLIER_ROWS: &str = r#"
    set session_replication_role = replica;
    insert into nft_collections (chain, contract, standard, own_slug) values ('robinhood', '0x1', 'erc721', 'cats');
    insert into nft_items (collection_id, token_id, traits, folded_traits, due_at)
    values (1, 1, '{"Hat": "Cap"}', '{"hat": "cap"}', null), (1, 2, '{}', '{}', null), (1, 3, null, null, null);
    insert into snipes (id, customer_id, connection_id, chain, wallet, collection_id, trigger, traits, max_price, budget, max_items, expires_at)
    select id, id, id, 'robinhood', '0x2', 1, 'on_listing', '{"level": ["2.50", "5", "5.0", "100"], "name": ["v1.0"]}', 1, 1, 1, now()
    from gen_random_uuid() id;
    insert into nft_events (chain, block, position, collection_id, kind, time, quantity, sender, price, tx_hash)
    values ('robinhood', 1, 0, 1, 'sale', now(), 1, '0x2', 5, 'priced'), ('robinhood', 2, 0, 1, 'sale', now(), 1, '0x2', null, 'unpriced'),
        ('robinhood', 3, 0, 1, 'transfer', now(), 1, '0x2', null, 'transfer');
"#;

#[tokio::test]
async fn stored_items_and_unpriced_sales_are_read_again_and_a_snipes_numbers_get_one_spelling() {
    let deployment = Deployment::prepare(&[]).await;
    let mut db = deployment.world.db.acquire().await.unwrap().detach();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../migrations");
    let migrator = sqlx::migrate::Migrator::new(folder).await.unwrap();
    for migration in migrator.iter().filter(|migration| migration.version <= 7 || migration.version == 10) {
        if migration.version == 10 {
            sqlx::raw_sql(EARLIER_ROWS).execute(&mut db).await.unwrap();
        }
        sqlx::raw_sql(AssertSqlSafe(migration.sql.as_str())).execute(&mut db).await.unwrap();
    }
    let reading = "select jsonb_build_array(
        (select jsonb_agg(jsonb_build_array(traits, folded_traits, due_at is not null) order by token_id) from nft_items),
        (select traits from snipes),
        (select jsonb_agg(tx_hash) from nft_unpriced_sales)
    )";
    assert_eq!(
        sqlx::query_scalar::<_, Value>(reading).fetch_one(&mut db).await.unwrap(),
        json!([
            [[{ "Hat": ["Cap"] }, { "hat": ["cap"] }, true], [{}, {}, true], [null, null, false]],
            { "level": ["100", "2.5", "5"], "name": ["v1.0"] },
            ["unpriced"],
        ])
    );
    db.close().await.unwrap();
}
