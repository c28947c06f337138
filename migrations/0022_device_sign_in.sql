-- Sign-in from a machine with no browser (RFC 8628).

alter table oauth_clients add column may_use_device_grant boolean not null default false;

create table device_requests (
    device_code_hash bytea primary key,
    user_code_hash bytea not null unique,
    client_id text not null references oauth_clients on delete cascade,
    scopes text[] not null,
    resource text not null,
    -- Null until the customer has answered.
    is_allowed boolean,
    poll_interval interval not null,
    polled_at timestamptz,
    expires_at timestamptz not null
);
create index device_requests_by_client on device_requests (client_id);

-- The answer to a request goes either to a callback or to a machine that polls.
alter table consent_requests
    add column device_code_hash bytea references device_requests on delete cascade,
    alter column redirect_uri drop not null,
    alter column code_challenge drop not null,
    add check ((device_code_hash is null) = (redirect_uri is not null and code_challenge is not null));
create index consent_requests_by_device on consent_requests (device_code_hash) where device_code_hash is not null;

alter table credentials
    drop constraint credentials_kind_check,
    add constraint credentials_kind_check check (kind in ('api_key', 'code', 'device_code', 'access', 'refresh'));
