-- An order or a sale in the stablecoin keeps what it asks in `stated_price`, as {"amount": "30", "currency": "USDG"}.
-- Its `price` is what that is worth in the native coin, so one column still compares them all.

create table nft_rates (
    chain text primary key,
    -- Stablecoins for one of the native coin, with 18 decimals, by the last fresh feeds.
    rate numeric not null check (rate > 0)
);

create function nft_in_coin(of_chain text, stated_price jsonb) returns numeric language sql stable
return (select div((stated_price ->> 'amount')::numeric * 1e36, rate) from nft_rates where chain = of_chain);

-- An order's price follows the rate until it closes. A sale's stays as it was indexed.
alter table nft_orders add column stated_price jsonb;
alter table nft_events add column stated_price jsonb;
create index nft_orders_to_reprice on nft_orders (chain, collection_id) where stated_price is not null and closed_block is null;

-- Transactions whose sales were indexed with no price. A worker reads each receipt once.
create table nft_unpriced_sales (
    chain text not null references index_cursors on delete cascade,
    block bigint not null,
    tx_hash text not null,
    primary key (chain, block, tx_hash)
);
insert into nft_unpriced_sales select distinct chain, block, tx_hash from nft_events where kind = 'sale' and price is null;

-- A snipe sets aside more than a price in the stablecoin is worth, until the purchase knows what it costs.
create function purchase_cost(set_aside numeric, intent jsonb) returns numeric language sql immutable
return least(set_aside, (intent ->> 'cost')::numeric);

create or replace view counted_purchases as
select p.snipe_id, p.order_hash, p.token_id, purchase_cost(p.price, a.intent) as price, p.action_id, a.state
from snipe_purchases p join actions a on a.id = p.action_id
where a.state not in ('dry_run', 'rejected', 'failed', 'cancelled', 'expired') or a.failure ->> 'error' in ('unexpected_outcome', 'restored');

-- What OpenSea lists of a collection and the book does not take.
create table nft_omissions (
    collection_id bigint not null references nft_collections,
    side text not null check (side in ('listing', 'offer')),
    omission text not null,
    seen_at timestamptz not null default now(),
    primary key (collection_id, side, omission)
);

-- Where the reading of a collection's offers goes on at its next turn.
create table nft_offer_bookmarks (
    collection_id bigint primary key references nft_collections,
    next_page text not null,
    started_at timestamptz not null
);

-- A trait has a list of values. Those that were dropped are only in the metadata, so every item is read again.
update nft_items set
    traits = (select coalesce(jsonb_object_agg(key, jsonb_build_array(value)), '{}') from jsonb_each(traits)),
    folded_traits = (select coalesce(jsonb_object_agg(key, jsonb_build_array(value)), '{}') from jsonb_each(folded_traits)),
    due_at = now()
where traits is not null;

-- 5.0 is spelled 5.
update snipes set traits = (
    select jsonb_object_agg(key, (
        select jsonb_agg(distinct case when wanted ~ '^-?[0-9]+\.[0-9]+$' then rtrim(rtrim(wanted, '0'), '.') else wanted end)
        from jsonb_array_elements_text(value) wanted
    ))
    from jsonb_each(traits)
) where traits::text ~ '\.[0-9]*0"';
