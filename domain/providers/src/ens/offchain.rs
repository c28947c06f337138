//! Names that are kept off the chain (EIP-3668). Their owners choose the URLs, so each goes through the guarded fetcher.

use alloy::{
    primitives::Bytes,
    sol_types::{SolCall, SolError, SolValue},
};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::HttpError;
use crate::services::fetcher::{FetchError, Fetcher};

/// In place of a gateway's URL, it tells the Universal Resolver that we make a batch's requests ourselves.
pub const OWN_BATCHES: &str = "x-batch-gateway:true";

/// One name needs one, and has a spare URL at the most.
const MOST_REQUESTS: usize = 4;
const MOST_URLS: usize = 2;
const MOST_BYTES: usize = 256 * 1024;
const NO_ANSWER: u16 = 502;

alloy::sol! {
    error OffchainLookup(address sender, string[] urls, bytes request, bytes4 callback, bytes extra);

    struct Request { address sender; string[] urls; bytes data; }
    function query(Request[] requests) returns (bool[] failures, bytes[] answers);
}

/// The call that hands the gateways' answers to the resolver, which checks them. `None` if it asks for anything else
/// than a small batch.
pub async fn callback(lookup: OffchainLookup, fetcher: &Fetcher) -> Option<Bytes> {
    let batch =
        queryCall::abi_decode(&lookup.request).ok().filter(|batch| batch.requests.len() <= MOST_REQUESTS)?;
    let told = |answer: Result<Bytes, u16>| match answer {
        Ok(data) => (false, data),
        Err(status) => (true, HttpError { status, message: String::new() }.abi_encode().into()),
    };
    let (failures, answers) = join_all(batch.requests.iter().map(|request| ask(request, fetcher)))
        .await
        .into_iter()
        .map(told)
        .unzip();
    let answer = Bytes::from(queryCall::abi_encode_returns(&queryReturn { failures, answers }));
    Some([&lookup.callback[..], &(answer, lookup.extra).abi_encode_params()].concat().into())
}

/// The error is an HTTP status. Only a gateway's own failure is a reason to ask the next.
async fn ask(request: &Request, fetcher: &Fetcher) -> Result<Bytes, u16> {
    #[derive(Deserialize)]
    struct Answer {
        data: Bytes,
    }
    let (sender, data) = (format!("{:#x}", request.sender), request.data.to_string());
    for template in request.urls.iter().take(MOST_URLS) {
        let Ok(url) = template.replacen("{sender}", &sender, 2).replacen("{data}", &data, 1).parse() else {
            continue;
        };
        let fetched = match template.contains("{data}") {
            true => fetcher.get_json(&url, MOST_BYTES).await,
            false => fetcher.post_json(&url, &json!({ "sender": sender, "data": data }), MOST_BYTES).await,
        };
        match fetched.map(|fetched| serde_json::from_slice::<Answer>(&fetched.body)) {
            Ok(Ok(answer)) => return Ok(answer.data),
            Err(FetchError::Status(status @ 400..500)) => return Err(status),
            _ => {}
        }
    }
    Err(NO_ANSWER)
}
