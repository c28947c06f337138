-- A new embedded wallet's key is computed from this seed, the operator's key and its owner's address. Every backup
-- holds the seed, so it can give back a wallet that was made after it.
create table wallet_seed (
    is_the_one boolean primary key default true check (is_the_one),
    seed bytea not null
);
-- The oldest sealed key is random and secret too. Starting from it gives the same seed again when a backup from
-- before this migration is restored and migrated.
insert into wallet_seed (seed) select sha256(coalesce(
    (select sealed from sealed_keys join wallets using (address, customer_id) order by linked_at, address limit 1),
    uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
));

create index unlinked_wallets on audit_events ((detail ->> 'wallet')) where event = 'wallet_unlinked';

-- Each time that the operator reconciled a restored backup.
create table restores (
    reconciled_at timestamptz not null default now(),
    -- Until it is set, nobody can withdraw.
    withdrawals_resumed_at timestamptz
);

-- What the API seals a new webhook to. Only a worker has the private half.
create table webhook_key (
    is_the_one boolean primary key default true check (is_the_one),
    public_key bytea not null
);

-- `url` and `secret` are left only in rows that no worker has sealed yet, which it does as it starts.
alter table webhooks
    alter url drop not null,
    alter secret drop not null,
    add origin text,
    add sealed_to bytea,
    add sealed bytea,
    add check (num_nulls(url, secret) + num_nulls(sealed_to, sealed) = 2 and (url is null) = (secret is null));
update webhooks set origin = substring(url from '^[^/]*//[^/]*');
alter table webhooks alter origin set not null;

-- The URL comes back in the signed message.
update pending_changes set change = change || '{"url": ""}' where change ->> 'kind' = 'set_webhook';

-- An action can wait for a second signature, and complete again after a reorg. Two messages of one commit keep their order.
alter table webhook_messages
    drop constraint webhook_messages_action_id_event_key,
    alter created_at set default clock_timestamp();

-- Privy renews a login's token for weeks, so a new token does not show that anybody has just logged in.
create table privy_logins (
    user_id text not null references privy_users,
    session_hash bytea not null,
    logged_in_at timestamptz not null,
    primary key (user_id, session_hash)
);

-- For a sign-in that Privy vouched for: when the person logged in there.
alter table sessions add privy_login_at timestamptz;
update sessions set privy_login_at = 'epoch' where not is_signed;
