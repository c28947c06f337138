-- Why an operator has taken it off the leaderboard. Its owner cannot change this.
alter table paper_agents add hidden_because text;

create view listed_paper_agents as
select a.customer_id from paper_agents a join customers c on c.id = a.customer_id
where a.is_public and a.hidden_because is null and c.suspended_because is null;

-- From a count or an id in the console to its actions. Each leaves out the many that have ended well.
create index unsuccessful_actions on actions (state, id) where failure is not null;
create index actions_by_error on actions ((failure ->> 'error'), id) where failure is not null;
create index bridging_actions on actions (state_since) where state = 'bridging';
create index dry_runs on actions (id) where asked_in_dry_run or state = 'dry_run';
create index runs_by_request on runs (request_id);
create index runs_by_connection on runs (connection_id);

-- Cut to what an index entry can hold.
create function audit_term(word text) returns text language sql immutable strict parallel safe
return left(lower(word), 500);

-- What an entry is found by: who made it, and every text in its detail. The cost keeps the planner from working
-- this out row by row when it could use the index.
create function audit_terms(actor text, detail jsonb) returns text[] language sql immutable parallel safe cost 10000
return array(
    select audit_term(word #>> '{}') from jsonb_path_query(detail, 'strict $.** ? (@.type() == "string")') word
) || audit_term(actor);

create index audit_events_by_term on audit_events using gin (audit_terms(actor, detail)) where action_id is null;
create index audit_events_of_operators on audit_events (id) where actor like 'operator%';
