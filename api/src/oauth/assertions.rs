//! `private_key_jwt` (RFC 7523): a client proves itself with a short-lived, single-use signed statement.

use std::{sync::Arc, time::Duration};

use countersign_store::oauth::clients::{self, Client, Keys};
use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation, jwk::Jwk};
use moka::future::Cache;
use serde::Deserialize;
use serde_json::Value;

use super::{
    documents::MAX_DOCUMENT_BYTES,
    protocol::{OAuthError, Params, count_new_client, error},
};
use crate::{App, client_address::ClientAddress};

pub const ALGORITHMS: [Algorithm; 3] = [Algorithm::RS256, Algorithm::PS256, Algorithm::ES256];
const TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const SKEW_SECONDS: u64 = 60;
/// Its id has to be remembered for as long as it lives.
const LONGEST_LIFE_SECONDS: u64 = 60 * 60;
const MAX_KEYS: usize = 20;

pub struct Assertion<'a> {
    token: &'a str,
    header: Header,
    /// Not to be believed until `verify` has passed.
    claims: Claims,
}

#[derive(Clone, Deserialize)]
struct Claims {
    sub: String,
    jti: String,
    exp: u64,
}

/// Fetched key sets, by URL.
pub struct KeySets {
    fetched: Cache<String, Arc<[Jwk]>>,
    /// An unknown key id means a new fetch, since keys rotate; but not again so soon.
    recently_missed: Cache<String, ()>,
}

impl Default for KeySets {
    fn default() -> Self {
        Self {
            fetched: Cache::builder().max_capacity(500).time_to_live(Duration::from_secs(10 * 60)).build(),
            recently_missed: Cache::builder().max_capacity(500).time_to_live(Duration::from_secs(30)).build(),
        }
    }
}

fn refused(why: &str) -> OAuthError {
    error("invalid_client", format!("The client_assertion is refused: {why}."))
}

impl<'a> Assertion<'a> {
    pub fn among(params: &'a Params) -> Result<Option<Self>, OAuthError> {
        let Some(token) = params.optional("client_assertion")? else { return Ok(None) };
        if params.optional("client_assertion_type")? != Some(TYPE) {
            return Err(refused("its type must be jwt-bearer"));
        }
        jsonwebtoken::dangerous::insecure_decode::<Claims>(token)
            .ok()
            .filter(|read| !read.claims.sub.contains(char::is_control))
            .map(|read| Some(Self { token, header: read.header, claims: read.claims }))
            .ok_or_else(|| refused("it must be a signed JWT with sub, jti and exp"))
    }

    pub fn client_id(&self) -> &str {
        &self.claims.sub
    }

    pub async fn verify(&self, app: &App, from: ClientAddress, client: &Client) -> Result<(), OAuthError> {
        if !ALGORITHMS.contains(&self.header.alg) {
            return Err(refused("its algorithm is not RS256, PS256 or ES256"));
        }
        let issuer = &app.settings.issuer;
        let mut expected = Validation::new(self.header.alg);
        expected.set_required_spec_claims(&["exp", "iss", "sub", "aud"]);
        expected.set_issuer(&[&client.id]);
        expected.set_audience(
            &["", "/", "/oauth/token", "/oauth/revoke", "/oauth/device"]
                .map(|path| format!("{issuer}{path}")),
        );
        (expected.sub, expected.leeway, expected.validate_nbf) =
            (Some(client.id.clone()), SKEW_SECONDS, true);

        let keys = self.keys_of(app, from, client).await?;
        let signed_it = |key: &Jwk| {
            DecodingKey::from_jwk(key)
                .and_then(|key| jsonwebtoken::decode::<Claims>(self.token, &key, &expected))
                .is_ok()
        };
        if !keys.iter().filter(|key| self.may_be_by(key)).any(signed_it) {
            return Err(refused("its signature, iss, sub, aud or time is wrong"));
        }
        let life = self.claims.exp.saturating_sub(jsonwebtoken::get_current_timestamp());
        if life > LONGEST_LIFE_SECONDS + SKEW_SECONDS {
            return Err(refused("it may live for an hour at most"));
        }
        let remember_for = Duration::from_secs(life + 2 * SKEW_SECONDS);
        let is_new =
            clients::use_assertion(&app.services.pool, &client.id, &self.claims.jti, remember_for).await?;
        if is_new { Ok(()) } else { Err(refused("its jti was used before")) }
    }

    fn may_be_by(&self, key: &Jwk) -> bool {
        self.header.kid.is_none() || key.common.key_id.is_none() || self.header.kid == key.common.key_id
    }

    async fn keys_of(
        &self,
        app: &App,
        from: ClientAddress,
        client: &Client,
    ) -> Result<Arc<[Jwk]>, OAuthError> {
        let url = match client.keys.as_deref() {
            None => return Err(refused("the client has published no keys")),
            Some(Keys::Listed(set)) => return Ok(usable_keys(set)),
            Some(Keys::At(url)) => url,
        };
        let KeySets { fetched, recently_missed } = &app.key_sets;
        if let Some(keys) = fetched.get(url).await
            && (keys.iter().any(|key| self.may_be_by(key))
                || !recently_missed.entry_by_ref(url).or_insert(()).await.is_fresh())
        {
            return Ok(keys);
        }
        count_new_client(app, from)?;
        // Not `invalid_client`: a client's host that is down for a moment must not cost it its connection.
        let unavailable = |why: &dyn std::fmt::Display| {
            error("temporarily_unavailable", format!("The client's jwks_uri cannot be used: {why}."))
        };
        let parsed = url.parse().map_err(|cause| unavailable(&cause))?;
        let answer = app
            .services
            .settings
            .fetcher
            .get_json(&parsed, MAX_DOCUMENT_BYTES)
            .await
            .map_err(|cause| unavailable(&cause))?;
        let keys =
            usable_keys(&serde_json::from_slice(&answer.body).map_err(|_| unavailable(&"it is not JSON"))?);
        fetched.insert(url.clone(), keys.clone()).await;
        Ok(keys)
    }
}

/// A key of a kind that we do not know must not spoil the others.
pub fn usable_keys(set: &Value) -> Arc<[Jwk]> {
    set["keys"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|key| Jwk::deserialize(key).ok())
        .take(MAX_KEYS)
        .collect()
}
