alter table actions
    -- A hash of what was asked, whatever its spelling. Actions that share one are the same request.
    add column essence bytea,
    -- The action that the caller meant to repeat.
    add column repeat_of uuid references actions;
create index actions_by_essence on actions (customer_id, essence, created_at);

-- The one chain on which the address is good, which need not be a chain of this server's. Null for any.
alter table address_book add column chain_id bigint check (chain_id > 0), drop constraint address_book_pkey;
create unique index one_address_per_alias on address_book (customer_id, alias, coalesce(chain_id, 0));
