-- The transaction in which somebody took an order that an action signed, and what that did to the order's maker.
-- A row is there for as long as the order is filled. It has no transaction until a worker has found it.
create table order_fills (
    chain text not null,
    order_hash text not null,
    action_id uuid not null references actions,
    -- The search goes backwards from this block.
    search_from bigint not null,
    tx_hash text,
    block_number bigint,
    filled_at timestamptz,
    effects jsonb,
    created_at timestamptz not null default now(),
    -- Null once a final block has the transaction.
    due_at timestamptz default now(),
    primary key (chain, order_hash),
    foreign key (chain, order_hash) references nft_orders,
    check (num_nulls(tx_hash, block_number, filled_at, effects) in (0, 4))
);
create index order_fills_by_action on order_fills (action_id);
create index order_fills_by_time on order_fills (filled_at);
create index order_fills_by_transaction on order_fills (tx_hash);
create index order_fills_due on order_fills (chain, due_at) where due_at is not null;
insert into order_fills (chain, order_hash, action_id, search_from)
select chain, hash, action_id, closed_block from nft_orders where state = 'filled' and action_id is not null;

-- On a chain with no NFT market, the index did not keep the items that reached customers' wallets. It reads them again.
delete from index_backlog where subject like '0x%' and chain not in (select chain from index_backlog where subject = 'nfts');

-- What a search of the history looks in besides the title, in lower case, so that it need not open each action's JSON.
-- The two are apart because a short number is found in almost any address.
alter table actions
    add search_addresses text generated always as (lower(
        jsonb_path_query_array(coalesce(intent, '{}'), 'strict $.** ? (@ starts with "0x") ? (@ like_regex "^.{42}$")')::text
        || jsonb_path_query_array(coalesce(outcome, '{}'), 'strict $.** ? (@ starts with "0x") ? (@ like_regex "^.{42}$")')::text
    )) stored,
    add search_names text generated always as (lower(translate(
        jsonb_path_query_array(coalesce(outcome, '{}'), '$.effects[*].symbol')::text
        || jsonb_path_query_array(coalesce(outcome, '{}'), '$.effects[*].recipient_name ? (@ != null)')::text,
        '[]",', '    '
    ))) stored;
create index steps_by_transaction on steps (tx_hash) where tx_hash is not null;
create index crossings_by_transaction on crossings (tx_hash) where tx_hash is not null;
drop index crossings_by_refund;

create index address_book_edits on audit_events (customer_id, (detail ->> 'alias'), id) where event = 'address_book_changed';
