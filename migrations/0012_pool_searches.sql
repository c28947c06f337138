-- How far the logs have been searched for the pools of a token that the index knew no good pool of.
create table pool_searches (
    chain text not null,
    token text not null,
    -- From the first up to, and not including, the end.
    first_block bigint not null,
    end_block bigint not null,
    attempts integer not null default 1,
    searched_at timestamptz not null default now(),
    primary key (chain, token)
);

-- A token's partners, on whichever side of its pools it is.
drop index v4_pools_by_pair;
create index pools_by_pair on pools (chain, token0, token1) where token0 is not null;
create index pools_by_second_token on pools (chain, token1) where token1 is not null;
create index v4_pools_by_age on pools (chain, seen_block) where v4_key is not null;
