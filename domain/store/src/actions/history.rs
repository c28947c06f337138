//! A customer's past actions: finding them, and adding up what they spent.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use countersign_rules::{
    action_state::{ActionState, ActionStatus},
    address::{Address, Hash},
    asset::ChainKey,
    ids::{ActionId, ConnectionId, CustomerId},
};
use sqlx::{Postgres, QueryBuilder};

use super::{Record, first_id_since, records};
use crate::{Db, Pool, Result};

#[derive(Clone, Default)]
pub struct HistoryFilter {
    /// A bridge is on both of its chains.
    pub chain: Option<ChainKey>,
    pub wallet: Option<Address>,
    pub status: Option<ActionStatus>,
    pub connection: Option<ConnectionId>,
    pub search: Option<Search>,
    /// An action is in the period if it was asked for in it, or if one of its orders was filled in it.
    pub period: Period,
    pub before: Option<ActionId>,
    pub limit: u16,
}

#[derive(Clone, Copy, Default)]
pub struct Period {
    pub from: Option<DateTime<Utc>>,
    /// The first moment that is left out.
    pub until: Option<DateTime<Utc>>,
}

#[derive(Clone)]
pub enum Search {
    Actions(Vec<ActionId>),
    /// An action is found by any one of these.
    Text {
        /// In its title, or in the name of a token or a recipient, in any letter case.
        words: String,
        /// Whole or begun, in lower case.
        addresses: Vec<String>,
        connections: Vec<ConnectionId>,
    },
}

impl Period {
    pub fn contains(self, time: DateTime<Utc>) -> bool {
        self.from.is_none_or(|from| from <= time) && self.until.is_none_or(|until| time < until)
    }

    fn require(self, query: &mut QueryBuilder<Postgres>, column: &'static str) {
        query.push(column).push(" >= coalesce(").push_bind(self.from).push(", '-infinity') and ");
        query.push(column).push(" < coalesce(").push_bind(self.until).push(", 'infinity')");
    }
}

/// A join would be made for every action of the customer's, before any other condition is tried.
const CONNECTION: &str = "(select connection_id from runs where id = a.run_id)";

impl Search {
    fn require(&self, query: &mut QueryBuilder<Postgres>) {
        match self {
            Self::Actions(ids) => query.push(" and a.id = any(").push_bind(ids).push(")"),
            Self::Text { words, addresses, connections } => {
                // The page groups the digits of a title that has them ungrouped.
                query
                    .push(" and (strpos(replace(lower(a.title), ',', ''), lower(")
                    .push_bind(words.replace(',', ""))
                    .push(")) > 0");
                query.push(" or strpos(a.search_names, lower(").push_bind(words).push(")) > 0");
                for address in addresses {
                    query.push(" or strpos(a.search_addresses, ").push_bind(address).push(") > 0");
                }
                if !connections.is_empty() {
                    query.push(" or ").push(CONNECTION).push(" = any(").push_bind(connections).push(")");
                }
                query.push(")")
            }
        };
    }
}

/// Newest first. Only the conditions in use are written, and only the actions that meet them are read whole.
pub async fn history(pool: &Pool, customer: CustomerId, filter: &HistoryFilter) -> Result<Vec<Record>> {
    let HistoryFilter { chain, wallet, status, connection, search, period, before, limit } = filter;
    let mut query = QueryBuilder::<Postgres>::new("select a.id from actions a where a.customer_id = ");
    query.push_bind(customer);
    if let Some(before) = before {
        query.push(" and a.id < ").push_bind(before);
    }
    if let Some(chain) = chain {
        query.push(" and (a.chain = ").push_bind(chain);
        query.push(" or (select ").push_bind(chain);
        query.push(" in (origin, destination) from crossings where action_id = a.id))");
    }
    if let Some(wallet) = wallet {
        query.push(" and a.wallet = ").push_bind(wallet);
    }
    if let Some(status) = status {
        query.push(" and a.state = any(").push_bind(ActionState::all_of(*status)).push(")");
    }
    if let Some(connection) = connection {
        query.push(" and ").push(CONNECTION).push(" = ").push_bind(connection);
    }
    if let Some(search) = search {
        search.require(&mut query);
    }
    if period.from.or(period.until).is_some() {
        period.require(query.push(" and ("), "a.created_at");
        period.require(
            query.push(" or exists (select from order_fills where action_id = a.id and "),
            "filled_at",
        );
        query.push("))");
    }
    query.push(" order by a.id desc limit ").push_bind(i32::from(*limit));
    let ids: Vec<ActionId> = query.build_query_scalar().persistent(false).fetch_all(pool).await?;
    let mut found = records(pool, &ids).await?;
    found.sort_by_key(|record| std::cmp::Reverse(record.action.id.0));
    Ok(found)
}

/// Whoever's they are, those with that transaction: a step's or one that was signed for it, a bridge's delivery or
/// refund, or the fill of an order.
pub async fn with_transaction(db: impl Db<'_>, hash: Hash) -> Result<Vec<ActionId>> {
    sqlx::query_scalar(
        "select action_id from steps where tx_hash = $1
         union select action_id from steps where state in ('released', 'submitted', 'unresolved') and reported_hash = $1
         union select action_id from steps where repeat_hashes <> '{}' and $1 = any(repeat_hashes)
         union select s.action_id from attempts t join steps s on s.id = t.step_id where t.hash = $1
         union select action_id from crossings where tx_hash = $1
         union select action_id from order_fills where tx_hash = $1",
    )
    .bind(hash)
    .fetch_all(db)
    .await
}

#[derive(sqlx::FromRow)]
pub struct DaySpent {
    pub day: NaiveDate,
    pub unattended_micros: i64,
    pub signed_micros: i64,
}

/// What left the customer's wallets on each of the last UTC days, fees included, as it was valued then. An order counts
/// on the day of its fill. The coin that was wrapped for an offer had not left yet, and would count twice.
pub async fn spending(db: impl Db<'_>, customer: CustomerId, days: u16) -> Result<Vec<DaySpent>> {
    sqlx::query_as(
        "with moved as (
             select a.created_at as at, a.locator, a.outcome -> 'network_fee' as fee,
                 case when not exists (select from nft_orders where action_id = a.id) then a.outcome -> 'effects' end as effects
             from actions a where a.customer_id = $1 and a.id >= $3 and a.outcome is not null and a.origin <> 'owner'
             union all
             select f.filled_at, a.locator, null, f.effects from order_fills f join actions a on a.id = f.action_id
             where a.customer_id = $1 and f.filled_at > now() - $2 * interval '24 hours'
         ), spent as (
             select (at at time zone 'UTC')::date as day, locator is null as is_unattended,
                 1e6 * (coalesce((fee ->> 'usd_value')::numeric, 0) + (
                     select coalesce(sum((e ->> 'usd_value')::numeric), 0)
                     from jsonb_array_elements(effects) e where e ->> 'direction' = 'out'
                 )) as micros
             from moved
         )
         select day, least(coalesce(sum(micros) filter (where is_unattended), 0), 9e18)::bigint as unattended_micros,
             least(coalesce(sum(micros) filter (where not is_unattended), 0), 9e18)::bigint as signed_micros
         from (select (now() at time zone 'UTC')::date - ago as day from generate_series(0, $2 - 1) ago) days
         left join spent using (day) group by day order by day",
    )
    .bind(customer)
    .bind(i32::from(days))
    .bind(first_id_since(TimeDelta::days(days.into())))
    .fetch_all(db)
    .await
}
