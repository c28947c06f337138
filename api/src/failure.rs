//! Refusals as HTTP responses.

use axum::{
    Json,
    http::{HeaderName, HeaderValue, StatusCode, header::CONTENT_LENGTH},
    response::{IntoResponse, Response},
};
use countersign_app::request::request_id;
use countersign_rules::{
    reader::Reader,
    refusal::{ErrorCode, Refusal, Refused},
};
use serde_json::{Value, json};

pub fn status_of(error: ErrorCode) -> StatusCode {
    use ErrorCode::*;
    match error {
        InvalidInput | NeedsClarification => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        InsufficientScope | Forbidden | ClientsPaused | Suspended | WrongWallet | CredentialRevoked => {
            StatusCode::FORBIDDEN
        }
        NotFound => StatusCode::NOT_FOUND,
        IdempotencyConflict | AlreadyClaimed | WrongChain | WalletBusy | WalletSilent | PriceMoved
        | Declined => StatusCode::CONFLICT,
        LinkExpired | StaleRequest | Restored => StatusCode::GONE,
        PayloadTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        InsufficientFunds
        | NoRoute
        | NoPrice
        | Unsupported
        | SimulationFailed
        | UnexpectedEffects
        | PolicyRejected
        | NeedsCountersignature
        | Reverted
        | UnexpectedOutcome
        | SafeMode
        | Replaced
        | BridgeUnfilled
        | Cancelled => StatusCode::UNPROCESSABLE_ENTITY,
        RateLimited => StatusCode::TOO_MANY_REQUESTS,
        InternalError => StatusCode::INTERNAL_SERVER_ERROR,
        ProviderReadFailed => StatusCode::BAD_GATEWAY,
        NotConfigured | McpDisabled | HandoffDisabled => StatusCode::SERVICE_UNAVAILABLE,
        Timeout => StatusCode::GATEWAY_TIMEOUT,
    }
}

/// A refusal, and the header that tells a client what to do about it.
pub struct Failure {
    pub refusal: Refusal,
    pub header: Option<Box<(HeaderName, HeaderValue)>>,
}

impl Failure {
    pub fn with_header(refusal: Refusal, name: HeaderName, value: HeaderValue) -> Self {
        Self { refusal, header: Some(Box::new((name, value))) }
    }

    /// With `wrap`'s body in place of the bare refusal.
    pub fn respond(self, wrap: impl FnOnce(Refused) -> Value) -> Response {
        let status = status_of(self.refusal.error);
        let mut response = (status, Json(wrap(self.refusal.answering(request_id())))).into_response();
        response.headers_mut().extend(self.header.map(|header| *header));
        response
    }
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { refusal: error.into(), header: None }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let field = self.refusal.field;
        let mut for_people = self.refusal.clone().told_to(Reader::Person).answering(request_id());
        for_people.field = field;
        let mut response = self.respond(|refused| json!(refused));
        response.extensions_mut().insert(for_people);
        response
    }
}

/// For the routes that only pages call.
pub async fn reword_for_people(mut response: Response) -> Response {
    let Some(refused) = response.extensions_mut().remove::<Refused>() else { return response };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(CONTENT_LENGTH);
    (parts, Json(refused)).into_response()
}
