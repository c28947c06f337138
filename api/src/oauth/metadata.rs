//! What a client says of itself (RFC 7591), in a registration or in its own document. Unknown fields and grant types
//! are ignored, since real clients list many.

use countersign_rules::text::clean;
use countersign_store::{
    Json,
    oauth::clients::{Client, Keys},
};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{
    assertions::usable_keys,
    device,
    protocol::{OAuthError, error},
    redirects::{AppSchemes, Redirect},
};

pub const PRIVATE_KEY_JWT: &str = "private_key_jwt";
pub const AUTH_METHODS: [&str; 4] = ["none", PRIVATE_KEY_JWT, "client_secret_basic", "client_secret_post"];
const MAX_REDIRECTS: usize = 20;

#[derive(Deserialize)]
pub struct Metadata {
    pub client_id: Option<String>,
    pub client_secret: Option<Value>,
    pub client_uri: Option<String>,
    pub token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    jwks: Option<Value>,
    jwks_uri: Option<String>,
}

pub fn invalid(why: impl Into<String>) -> OAuthError {
    error("invalid_client_metadata", why)
}

impl Metadata {
    pub fn parse(json: &[u8]) -> Result<Self, OAuthError> {
        serde_json::from_slice(json).map_err(|cause| {
            invalid(format!("It is not a JSON object of client metadata (line {}).", cause.line()))
        })
    }

    /// A public client, unless it `must_sign`.
    pub fn into_client(
        self,
        id: String,
        host: Option<String>,
        must_sign: bool,
        schemes: &AppSchemes,
    ) -> Result<Client, OAuthError> {
        // Some clients list a callback that we cannot take beside the one that they will use.
        let is_usable =
            |uri: &String| Redirect::parse(uri).is_some_and(|redirect| redirect.is_allowed(schemes));
        let redirect_uris: Vec<String> =
            self.redirect_uris.into_iter().flatten().filter(is_usable).take(MAX_REDIRECTS).collect();
        let may_use_device_grant = self.grant_types.iter().flatten().any(|kind| kind == device::GRANT_TYPE);
        if redirect_uris.is_empty() && !may_use_device_grant {
            return Err(error(
                "invalid_redirect_uri",
                "It needs a redirect URI that is https, or http on loopback, with no fragment.",
            ));
        }
        let listed =
            self.jwks.filter(|set| !usable_keys(set).is_empty() && !set.to_string().contains("\\u0000"));
        let published =
            self.jwks_uri.and_then(|uri| uri.parse::<Url>().ok()).filter(|url| url.scheme() == "https");
        let keys = listed.map(Keys::Listed).or(published.map(|url| Keys::At(url.into())));
        if must_sign && keys.is_none() {
            return Err(invalid("private_key_jwt needs jwks, or an https jwks_uri."));
        }
        let name = self.client_name.map(|name| clean(&name, 64)).filter(|name| !name.is_empty());
        Ok(Client {
            id,
            name: name.unwrap_or_else(|| "Unnamed client".to_owned()),
            host,
            redirect_uris,
            secret_hash: None,
            keys: keys.map(Json),
            must_sign,
            may_refresh: self
                .grant_types
                .is_none_or(|types| types.iter().any(|kind| kind == "refresh_token")),
            may_use_device_grant,
            is_stale: false,
        })
    }
}
