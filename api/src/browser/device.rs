//! Takes a person from the code that a machine shows them to that machine's consent page.

use axum::{Json, extract::State};
use countersign_app::usage::Bucket;
use countersign_rules::refusal::ErrorCode;
use countersign_store::{oauth::consent_requests, secret::Secret};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Body};
use crate::{Shared, client_address::ClientAddress, oauth::user_code::UserCode};

#[derive(Deserialize, TS)]
pub struct CodeEntry {
    user_code: String,
}

#[derive(Serialize, TS)]
pub struct CodeAccepted {
    /// The consent request to open.
    request: String,
}

pub async fn enter_code(
    State(app): Shared,
    ClientAddress(from): ClientAddress,
    Body(entry): Body<CodeEntry>,
) -> Answer<CodeAccepted> {
    let code = UserCode::parse(&entry.user_code).ok_or_else(|| {
        ErrorCode::InvalidInput.because("A code has ten letters, with no vowels or digits.").at("user_code")
    })?;
    // Right codes count too, or a guesser past the limit could still tell them from wrong ones.
    app.count(Bucket::UserCodes(from))?;
    // The code is stored only as a hash, so the request's secret carries it to the consent page.
    let request = Secret::generate(&format!("{code}."));
    if !consent_requests::insert_for_device(&app.services.pool, &request.hash(), &code.hash()).await? {
        return Err(ErrorCode::NotFound
            .because("This code is wrong, has expired or was already used. Check it, or start again on the machine to get a new one.")
            .at("user_code")
            .into());
    }
    Ok(Json(CodeAccepted { request: request.expose().to_owned() }))
}

/// The code that was entered to get this request. Only a request that was found by its hash can be believed.
pub fn code_in(request: &str) -> Option<&str> {
    request.split_once('.').map(|(code, _)| code)
}
