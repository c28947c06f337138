-- A spender's key is sealed like an embedded wallet's, so that one rotation covers both.
alter table sealed_keys
    -- Set for a spender: the customer's own wallet that it acts for.
    add spends_for text,
    drop constraint sealed_keys_customer_id_key,
    add constraint one_key_per_purpose unique nulls not distinct (customer_id, spends_for);

-- What an owner lets their spender take. The chain decides; `state` and `amount_left` are what was last read there.
create table grants (
    id text not null,
    chain text not null,
    customer_id uuid not null references customers,
    wallet text not null,
    spender text not null references sealed_keys,
    asset jsonb not null,
    -- Null for a plain allowance.
    periodic jsonb,
    state text not null,
    amount_left text not null,
    -- No older block may be read for it, or a node that lags would take a new grant for a revoked one.
    seen_block bigint not null default 0,
    created_at timestamptz not null default now(),
    -- Null while it is in force.
    idle_since timestamptz,
    primary key (chain, id)
);
create index grants_by_wallet on grants (customer_id, wallet);
create index grants_to_watch on grants (chain, idle_since);
create trigger announce_new after insert on grants for each row execute function announce('credentials');
create trigger announce after update on grants
    for each row when ((old.idle_since is null) <> (new.idle_since is null)) execute function announce('credentials');

alter table actions
    -- Why an action that the server could have signed was left to the owner's own wallet.
    add left_because jsonb,
    add is_contract_wallet boolean not null default false;

-- Of a click at a link: the wallet can make an approval and what needs it in one transaction.
alter table steps add takes_batch boolean;

-- One bundle of ERC-4337 operations can carry the steps of several wallets.
drop index one_step_per_transaction;
create unique index one_step_per_transaction on steps (chain, tx_hash, wallet) where state in ('confirmed', 'reverted');

-- Once set, the owner has the embedded wallet's key too.
alter table wallets add exported_at timestamptz;

create table key_exports (
    customer_id uuid primary key references customers,
    wallet text not null,
    -- An uncompressed P-256 point.
    browser_key bytea not null,
    -- What the owner signed. The worker checks it again.
    message text not null,
    signature bytea not null,
    due_at timestamptz not null,
    is_reminded boolean not null default false,
    -- The wallet's key, encrypted to the browser's.
    sealed bytea,
    sealed_at timestamptz
);

-- Whoever hears of a held order also hears of a grant that has stopped. A webhook gets new kinds only on request.
update channels set kinds = kinds || '{grant.stopped}' where medium <> 'webhook' and 'mandate.held' = any(kinds);
update inbox_choices set kinds = kinds || '{grant.stopped}' where 'mandate.held' = any(kinds);
