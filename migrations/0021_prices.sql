-- Volume becomes candles: by pool as well, and by the hour as well as by the minute. Earlier rows have no prices.
-- A price is in dollars for a token's smallest unit. A place is a block's number and a log's index in one number.
alter table token_volume
    add minutes smallint not null default 1,
    add pool text not null default '',
    add first_place bigint,
    add last_place bigint,
    add open numeric,
    add high numeric,
    add low numeric,
    add close numeric,
    drop constraint token_volume_pkey,
    add primary key (chain, minutes, minute, token, pool, block);
create index token_volume_by_token on token_volume (chain, token, minutes, minute);

-- Each token's latest swaps.
create table token_swaps (
    chain text not null references index_cursors on delete cascade,
    token text not null,
    place bigint not null,
    block bigint not null,
    time timestamptz not null,
    tx_hash text not null,
    pool text not null,
    is_buy boolean not null,
    amount numeric not null,
    micros bigint not null,
    -- The pool's price afterwards, in what it is quoted in.
    rate numeric,
    -- No swap's log names it, so it is read from the receipt when the swap is first shown.
    trader text,
    primary key (chain, token, place)
);
create index token_swaps_by_block on token_swaps (chain, block);

-- Null in earlier rows. A gain that was no trade has the value that a feed gave it, which is not what it cost.
alter table wallet_movements add time timestamptz, add tx_hash text, add is_trade boolean;

create index nft_sales_by_seller on nft_events (sender) where kind = 'sale';
create index nft_sales_by_buyer on nft_events (receiver) where kind = 'sale';
