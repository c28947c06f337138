//! Client ID Metadata Documents: the client's id is an https URL, at which it describes itself.

use std::time::Duration;

use countersign_store::oauth::clients::{self, Client};
use url::Url;

use super::{
    metadata::{Metadata, PRIVATE_KEY_JWT, invalid},
    protocol::{OAuthError, count_new_client, error},
    redirects::AppSchemes,
};
use crate::{App, client_address::ClientAddress};

pub const MAX_DOCUMENT_BYTES: usize = 64 * 1024;
const SHORTEST_KEEPING: Duration = Duration::from_secs(5 * 60);
const LONGEST_KEEPING: Duration = Duration::from_secs(24 * 60 * 60);
const BAD_URL: &str =
    "client_id must be an https URL with a path, and no dot segment, user name or fragment.";

pub fn is_document_url(client_id: &str) -> bool {
    client_id.starts_with("https://")
}

/// A parser tidies dot segments and the like away, so the id must already be what it would become.
fn parse_url(client_id: &str) -> Option<Url> {
    let url: Url = client_id.parse().ok().filter(|_| client_id.len() <= 512 && is_document_url(client_id))?;
    let is_plain = url.path() != "/"
        && url.fragment().is_none()
        && url.username().is_empty()
        && url.password().is_none();
    (is_plain && url.as_str() == client_id).then_some(url)
}

/// For the start of a connection. Later steps use the stored copy, so a refresh never waits on the client's host.
pub async fn current(app: &App, from: ClientAddress, client_id: &str) -> Result<Option<Client>, OAuthError> {
    let stored = clients::find(&app.services.pool, client_id).await?.filter(|client| !client.is_stale);
    if stored.is_some() || !is_document_url(client_id) || !app.settings.fetches_client_documents {
        return Ok(stored);
    }
    let unusable =
        |why: &str| error("invalid_client", format!("Its metadata document cannot be used. {why}"));
    let url = parse_url(client_id).ok_or_else(|| unusable(BAD_URL))?;
    count_new_client(app, from)?;
    let fetched =
        (app.services.settings.fetcher.get_json(&url, MAX_DOCUMENT_BYTES).await).map_err(|cause| {
            error("invalid_client", format!("Its metadata document cannot be used: {cause}."))
        })?;
    let client = read_document(&fetched.body, &app.settings.app_schemes).map_err(|why| unusable(&why))?;
    if client.id != client_id {
        return Err(unusable("Its client_id is not the URL that it was fetched from."));
    }
    let keep_for = fetched.max_age.unwrap_or_default().clamp(SHORTEST_KEEPING, LONGEST_KEEPING);
    clients::save(&app.services.pool, &client, Some(keep_for)).await?;
    Ok(Some(client))
}

/// The error is a sentence that repeats nothing of the document.
pub fn read_document(json: &[u8], schemes: &AppSchemes) -> Result<Client, String> {
    let read = || {
        let metadata = Metadata::parse(json)?;
        let url = metadata.client_id.as_deref().and_then(parse_url).ok_or_else(|| invalid(BAD_URL))?;
        let method = metadata.token_endpoint_auth_method.as_deref().unwrap_or("none");
        if metadata.client_secret.is_some() || !["none", PRIVATE_KEY_JWT].contains(&method) {
            return Err(invalid(
                "A public document can hold no secret, so its method must be none or private_key_jwt.",
            ));
        }
        // One hosted client names private_key_jwt, lists none as well, and has been seen to use either.
        let offers_none =
            metadata.token_endpoint_auth_methods_supported.iter().flatten().any(|other| other == "none");
        let (must_sign, host) =
            (method == PRIVATE_KEY_JWT && !offers_none, url.host_str().map(str::to_owned));
        metadata.into_client(url.into(), host, must_sign, schemes)
    };
    read().map_err(|refused| refused.description)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_one_spelling() {
        assert!(parse_url("https://app.example/oauth/client.json?v=2").is_some());
        let refused = "https://app.example https://app.example/ https://app.example/a/../c https://app.example/%2e/c \
            https://u@app.example/c https://app.example/c#x https://APP.example/c https://app.example\\c http://app.example/c";
        for id in refused.split_whitespace() {
            assert!(parse_url(id).is_none(), "{id}");
        }
    }
}
