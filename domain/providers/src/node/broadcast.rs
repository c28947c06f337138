//! Hands signed bytes to a node, and reads its answer. No answer ever proves that the bytes were not sent.

use alloy::primitives::Bytes;
use countersign_rules::lifecycle::Reception;
use serde_json::{Value, json};

use crate::{
    Chain,
    node::rpc::{Failure, Rpc, says, says_no_funds},
};

const UNDERPRICED: [&str; 7] = [
    "underpriced",
    "lessthanblockbasefee",
    "feetoolow",
    "feecaptoolow",
    "pricetoolow",
    "pricebelow",
    "belowminimum",
];

fn classify(message: &str) -> Reception {
    let says = |fragments: &[&str]| says(message, fragments);
    if says(&["alreadyknown", "alreadyimported", "knowntransaction"]) && !says(&["unknown"]) {
        Reception::Accepted
    } else if says(&["noncetoolow", "oldnonce"]) {
        Reception::NonceUsed
    } else if says(&UNDERPRICED) {
        Reception::Underpriced
    } else if says_no_funds(message) {
        Reception::NoFunds
    } else if says(&["intrinsicgas"]) {
        Reception::TooLittleGas
    } else if says(&["chainpolicy", "compliance", "blacklist", "blocklist", "sanction"]) {
        Reception::Filtered
    } else {
        Reception::Unclear
    }
}

impl Chain {
    pub async fn broadcast(&self, raw: &[u8]) -> Reception {
        let Ok(rpc) = self.private_rpc.as_ref().map(Rpc::unchecked).map_or_else(|| self.rpc(), Ok) else {
            return Reception::Unclear;
        };
        match self
            .try_request_of::<Value>(rpc, "eth_sendRawTransaction", json!([Bytes::copy_from_slice(raw)]))
            .await
        {
            Ok(Ok(_)) => Reception::Accepted,
            Ok(Err(Failure::Answered { message, .. })) => classify(&message),
            _ => Reception::Unclear,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Reception::*, *};

    #[test]
    fn each_nodes_wording_is_understood_and_the_rest_is_unclear() {
        let wordings = [
            ("already known", Accepted),
            ("AlreadyKnown", Accepted),
            ("Known transaction", Accepted),
            ("unknown transaction type", Unclear),
            ("nonce too low: address 0xab, tx: 4 state: 5", NonceUsed),
            ("OldNonce", NonceUsed),
            ("replacement transaction underpriced", Underpriced),
            ("max fee per gas less than block base fee: address 0xab", Underpriced),
            ("insufficient funds for gas * price + value", NoFunds),
            ("Upfront cost exceeds account balance", NoFunds),
            ("transaction gas price below minimum: gas tip cap 1, minimum needed 50000000", Underpriced),
            ("Gas price below configured minimum gas price", Underpriced),
            ("Transaction rejected by chain policy", Filtered),
            ("intrinsic gas too low", TooLittleGas),
            ("internal error", Unclear),
            ("nonce too high", Unclear),
            ("txpool is full", Unclear),
        ];
        for (message, reception) in wordings {
            assert_eq!(classify(message), reception, "{message}");
        }
    }
}
