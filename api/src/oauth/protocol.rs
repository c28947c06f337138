//! What the OAuth endpoints share: parameters and errors.

use axum::{
    Json,
    http::{
        HeaderValue, StatusCode,
        header::{CONTENT_SECURITY_POLICY, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{Html, IntoResponse, Response},
};
use countersign_app::usage::Bucket;
use countersign_rules::refusal::Refusal;
use serde_json::json;

use crate::{App, client_address::ClientAddress};

const MAX_VALUE_BYTES: usize = 2_048;
const ERROR_PAGE: &str = include_str!("error.html");
const ERROR_PAGE_POLICY: &str =
    "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'";

#[derive(Debug)]
pub struct OAuthError {
    pub error: &'static str,
    pub description: String,
    wait_seconds: Option<u64>,
}

pub fn error(error: &'static str, description: impl Into<String>) -> OAuthError {
    OAuthError { error, description: description.into(), wait_seconds: None }
}

/// Counts what makes the server keep a row or send a request on a stranger's word.
pub fn count_new_client(app: &App, ClientAddress(address): ClientAddress) -> Result<(), OAuthError> {
    let counted = app.services.count(Bucket::NewClients(address));
    counted.map_err(|too_fast| OAuthError { wait_seconds: Some(too_fast.wait_seconds), ..too_fast.into() })
}

/// Our own faults are never `invalid_grant`, which makes a client throw its credentials away.
impl<E: Into<Refusal>> From<E> for OAuthError {
    fn from(cause: E) -> Self {
        error("temporarily_unavailable", cause.into().message)
    }
}

impl OAuthError {
    /// For a person whose browser cannot be sent back to the client.
    pub fn into_page(self) -> Response {
        // The description can quote a stranger's document.
        let reason = self.description.replace('&', "&amp;").replace('<', "&lt;");
        let html = Html(ERROR_PAGE.replace("{reason}", &reason));
        let page = ([(CONTENT_SECURITY_POLICY, ERROR_PAGE_POLICY)], html);
        match self.wait_seconds {
            Some(seconds) => (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds)], page).into_response(),
            None => (StatusCode::BAD_REQUEST, page).into_response(),
        }
    }
}

impl IntoResponse for OAuthError {
    fn into_response(self) -> Response {
        let body = Json(json!({ "error": self.error, "error_description": self.description }));
        match (self.error, self.wait_seconds) {
            (_, Some(seconds)) => {
                (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds)], body).into_response()
            }
            ("invalid_client", _) => {
                let challenge = [(WWW_AUTHENTICATE, HeaderValue::from_static(r#"Basic realm="oauth""#))];
                (StatusCode::UNAUTHORIZED, challenge, body).into_response()
            }
            ("temporarily_unavailable", _) => (StatusCode::SERVICE_UNAVAILABLE, body).into_response(),
            _ => (StatusCode::BAD_REQUEST, body).into_response(),
        }
    }
}

/// A query or a form. An empty value counts as absent (RFC 6749, 3.1).
pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(
            url::form_urlencoded::parse(encoded)
                .into_owned()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn optional<'a>(&'a self, name: &'a str) -> Result<Option<&'a str>, OAuthError> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(error("invalid_request", format!("{name} is given twice."))),
            (Some(value), _) if value.len() > MAX_VALUE_BYTES || value.contains(char::is_control) => {
                Err(error("invalid_request", format!("{name} is too long or has control characters.")))
            }
            (value, _) => Ok(value),
        }
    }

    pub fn required<'a>(&'a self, name: &'a str) -> Result<&'a str, OAuthError> {
        self.optional(name)?.ok_or_else(|| error("invalid_request", format!("{name} is missing.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn markup_in_an_errors_description_stays_text_on_its_page() {
        let page = error("invalid_client", "<script>alert(1)</script> &lt;").into_page().into_body();
        let page = axum::body::to_bytes(page, usize::MAX).await.unwrap();
        let page = String::from_utf8_lossy(&page);
        assert!(
            !page.contains("<script") && page.contains("&lt;script") && page.contains("&amp;lt;"),
            "{page}"
        );
    }
}
