//! Asks the client to put a signing link before the person (URL elicitation).

use axum::{http::header::CONTENT_LENGTH, response::Response};
use countersign_capabilities::Queued;
use countersign_rules::refusal::Refusal;
use rmcp::model::{
    ClientCapabilities, ElicitRequest, ElicitRequestParams, InputRequest, InputRequests, InputResponses,
};

const KEY: &str = "sign";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The person agreed to open the link. That is no sign that they signed.
    Accept,
    Decline,
    /// They closed the prompt, and the link stays good until it expires.
    Dismiss,
}

impl Reply {
    pub fn among(responses: &InputResponses) -> Option<Self> {
        Some(match responses.get(KEY)?["action"].as_str()? {
            "accept" => Self::Accept,
            "decline" => Self::Decline,
            _ => Self::Dismiss,
        })
    }
}

/// A bare `elicitation: {}` means forms only.
pub fn is_declared(declared: &ClientCapabilities) -> bool {
    declared.elicitation.as_ref().is_some_and(|modes| modes.url.is_some())
}

/// `None` unless it waits for a signature.
pub fn request(queued: &Queued) -> Option<InputRequests> {
    let params = ElicitRequestParams::UrlElicitationParams {
        meta: None,
        message: format!("Review and sign in your browser. {}", queued.summary()),
        url: queued.signing_url()?.to_owned(),
        elicitation_id: String::new(),
    };
    Some([(KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(params)))].into())
}

/// Revision 2026-07-28, the only one under which we prompt, has no `elicitationId`. rmcp writes one all the same.
pub async fn without_id(response: Response) -> Result<Response, Refusal> {
    let (mut parts, body) = response.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.map_err(Refusal::internal)?;
    parts.headers.remove(CONTENT_LENGTH);
    // Within a JSON string these quotation marks would be escaped, so nobody's text can match.
    let body = String::from_utf8_lossy(&body).replace(r#","elicitationId":"""#, "");
    Ok(Response::from_parts(parts, body.into()))
}
