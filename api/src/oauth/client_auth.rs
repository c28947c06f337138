//! Who is calling the token, device and revocation endpoints.

use axum::http::HeaderMap;
use base64::{Engine, engine::general_purpose::STANDARD};
use countersign_store::{
    oauth::{
        clients::{self, Client},
        credentials::Credential,
    },
    secret::SecretHash,
};

use super::{
    assertions::Assertion,
    protocol::{OAuthError, Params, error},
};
use crate::{App, authentication::authorization, client_address::ClientAddress};

pub struct Authenticated {
    pub client: Client,
    pub has_signed: bool,
}

/// A client that was given a secret must present it, in the header or in the form. An assertion is always checked.
pub async fn authenticate(
    app: &App,
    from: ClientAddress,
    headers: &HeaderMap,
    params: &Params,
) -> Result<Authenticated, OAuthError> {
    let (basic, assertion) = (basic(headers), Assertion::among(params)?);
    let (id, secret) = match &basic {
        Some(pair) => (pair.optional("id")?, pair.optional("secret")?),
        None => (params.optional("client_id")?, params.optional("client_secret")?),
    };
    let id = id.or(assertion.as_ref().map(Assertion::client_id)).unwrap_or_default();
    let client = clients::find(&app.services.pool, id)
        .await?
        .filter(|client| client.secret_hash.is_none() || client.secret_hash == secret.map(SecretHash::of))
        .ok_or_else(|| {
            error("invalid_client", "The client is unknown, or its secret is wrong. Register again.")
        })?;
    match &assertion {
        Some(assertion) => assertion.verify(app, from, &client).await?,
        None if client.must_sign => return Err(must_sign()),
        None => {}
    }
    Ok(Authenticated { client, has_signed: assertion.is_some() })
}

impl Authenticated {
    /// A grant that began with a signature keeps needing one, whatever the client's document says later.
    pub fn require_as_strong_as(&self, grant: &Credential) -> Result<(), OAuthError> {
        if grant.client_signs && !self.has_signed { Err(must_sign()) } else { Ok(()) }
    }
}

fn must_sign() -> OAuthError {
    error("invalid_client", "This client must authenticate with a client_assertion (private_key_jwt).")
}

/// Both halves are form-encoded (RFC 6749, 2.3.1), which matters for an id that is a URL.
fn basic(headers: &HeaderMap) -> Option<Params> {
    let pair = String::from_utf8(STANDARD.decode(authorization(headers, "Basic")?).ok()?).ok()?;
    let (id, secret) = pair.rsplit_once(':')?;
    Some(Params::parse(format!("id={id}&secret={secret}").as_bytes()))
}
