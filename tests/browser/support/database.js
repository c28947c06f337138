import pg from "pg";

export async function execute({ database_url }, statement, ...values) {
  const database = new pg.Client({ connectionString: database_url });
  await database.connect();
  return database.query(statement, values).finally(() => database.end());
}

/** Puts one row in a state that would take days to reach: a test cannot move the database's clock. */
export async function changeRow(manifest, statement, ...values) {
  const { rowCount } = await execute(manifest, statement, ...values);
  if (rowCount !== 1) throw new Error(`Expected to change one row, not ${rowCount}.`);
}

const locatorOf = (action) => action.signing_url.split("/").at(-1);

export function expireLink(manifest, action) {
  return changeRow(
    manifest,
    "update actions set link_expires_at = now() where locator = $1",
    locatorOf(action),
  );
}

export function expireConsentRequest(manifest, app) {
  const statement = "update consent_requests set expires_at = now() where client_id = $1";
  return changeRow(manifest, statement, app.clientInformation().client_id);
}

/** As if the wallet had held the action's transaction for five minutes without a word. */
export function expireClaim(manifest, action) {
  const statement =
    "update steps set state_since = state_since - interval '5 minutes' where state = 'released' and action_id = (select id from actions where locator = $1)";
  return changeRow(manifest, statement, locatorOf(action));
}

/** As if the action had been in its present state for three minutes more. */
export function ageAction(manifest, { action_id }) {
  const statement = "update actions set state_since = state_since - interval '3 minutes' where id = $1";
  return changeRow(manifest, statement, action_id.replace("act_", ""));
}

/** As if this browser had signed in `interval` ago. */
export async function ageSignIn(manifest, page, interval) {
  const cookies = await page.context().cookies();
  const token = cookies.find(({ name }) => name === "countersign").value;
  const statement = "update sessions set created_at = now() - $2::interval where token_hash = sha256($1)";
  return changeRow(manifest, statement, Buffer.from(token), interval);
}
