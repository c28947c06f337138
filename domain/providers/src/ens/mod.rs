//! ENS names: their one spelling, and the address that each has for a chain.

mod offchain;

use std::sync::LazyLock;

use alloy::{
    primitives::{B256, Bytes, U256, keccak256},
    sol_types::{SolCall, SolError},
};
use countersign_rules::{
    address::Address,
    recipient::Name,
    refusal::{ErrorCode, Refusal},
    text::quoted,
};
use ens_normalize_rs::EnsNameNormalizer;
use serde_json::json;

use crate::{
    Chain, chain::CALL_GAS, chain::contracts::ChainInfo, node::rpc::Failure, services::fetcher::Fetcher,
};

alloy::sol! {
    function resolveWithGateways(bytes name, bytes data, string[] gateways) returns (bytes answer, address resolver);
    function addr(bytes32 node) returns (address);
    error HttpError(uint16 status, string message);

    interface AnyChain {
        function addr(bytes32 node, uint256 coinType) returns (bytes);
    }
}

/// How often a resolver may send us to a gateway for one name.
const MOST_LOOKUPS: usize = 4;

/// Its tables take megabytes, so they are loaded only when a name is first used.
static NORMALISER: LazyLock<EnsNameNormalizer> = LazyLock::new(EnsNameNormalizer::default);

/// By ENSIP-15, which refuses a name that mixes alphabets or could pass for another.
pub async fn normalised(name: &Name) -> Result<Name, Refusal> {
    let typed = name.as_str().to_owned();
    let normal =
        tokio::task::spawn_blocking(move || NORMALISER.normalize(typed)).await.map_err(Refusal::internal)?;
    normal.ok().and_then(|normal| normal.parse().ok()).ok_or_else(|| {
        ErrorCode::InvalidInput.because(format!(
            "{} is no alias of the address book, and cannot be an ENS name: it has a character that ENS does not allow there, or that imitates another. Ask the person for the address.",
            quoted(name.as_str())
        ))
    })
}

fn node_of(name: &str) -> B256 {
    name.rsplit('.').fold(B256::ZERO, |parent, label| keccak256([parent, keccak256(label)].concat()))
}

/// A [`Name`] is short enough for each label's length to fit its byte.
pub fn in_dns_form(name: &str) -> Bytes {
    name.split('.')
        .flat_map(|label| [u8::try_from(label.len()).unwrap_or(u8::MAX)].into_iter().chain(label.bytes()))
        .chain([0])
        .collect()
}

/// The record for that chain (ENSIP-11). Ethereum's own never stands in for another's: a contract wallet at that address
/// may exist nowhere else.
fn question(name: &str, paying: &ChainInfo) -> Vec<u8> {
    let node = node_of(name);
    match paying.ens_resolver {
        Some(_) => addrCall { node }.abi_encode(),
        None => AnyChain::addrCall { node, coinType: U256::from(0x8000_0000 | paying.chain_id) }.abi_encode(),
    }
}

fn address_in(output: &[u8], paying: &ChainInfo) -> Option<Address> {
    let answer = resolveWithGatewaysCall::abi_decode_returns(output).ok()?.answer;
    let address = match paying.ens_resolver {
        Some(_) => addrCall::abi_decode_returns_validate(&answer).ok()?,
        None => AnyChain::addrCall::abi_decode_returns(&answer).ok()?[..].try_into().ok()?,
    };
    Some(Address(address)).filter(|address| *address != Address::ZERO)
}

impl Chain {
    /// Asked of the chain that has the resolver, for a name that is normalised. `None` if it has no address for `paying`.
    pub async fn address_of(
        &self,
        name: &Name,
        paying: &ChainInfo,
        fetcher: &Fetcher,
    ) -> Result<Option<Address>, Refusal> {
        let resolver = self
            .info
            .ens_resolver
            .ok_or_else(|| Refusal::internal("a chain with no ENS was asked for a name"))?;
        if paying.chain_id >= 0x8000_0000 {
            return Ok(None);
        }
        let unanswered = || {
            ErrorCode::ProviderReadFailed.because(format!(
                "The server that keeps {} did not answer. Try again, or ask the person for the address.",
                quoted(name.as_str())
            ))
        };
        let (dns, gateways) = (in_dns_form(name.as_str()), vec![offchain::OWN_BATCHES.to_owned()]);
        let mut data = Bytes::from(
            resolveWithGatewaysCall { name: dns, data: question(name.as_str(), paying).into(), gateways }
                .abi_encode(),
        );
        for _ in 0..=MOST_LOOKUPS {
            let call = json!({ "to": resolver, "data": data, "gas": CALL_GAS });
            let revert = match self.try_read_state::<Bytes>("eth_call", vec![call]).await? {
                Ok(output) => return Ok(address_in(&output, paying)),
                Err(failure) if !failure.is_execution_error() => {
                    return Err(self.read_failed("eth_call", &failure));
                }
                Err(Failure::Answered { data: Some(revert), .. }) => revert,
                Err(_) => return Ok(None),
            };
            match (offchain::OffchainLookup::abi_decode(&revert), HttpError::abi_decode(&revert)) {
                (Ok(lookup), _) if lookup.sender == resolver.0 => {
                    data = offchain::callback(lookup, fetcher).await.ok_or_else(unanswered)?
                }
                (_, Ok(HttpError { status, .. })) if !(400..500).contains(&status) => {
                    return Err(unanswered());
                }
                _ => return Ok(None),
            }
        }
        Err(unanswered())
    }
}

#[cfg(test)]
mod tests {
    use alloy::primitives::{b256, bytes};

    use super::*;
    use crate::chain::contracts::built_in;

    /// The hash is the example of EIP-137, and the coin type that of ENSIP-11 for Base.
    #[test]
    fn a_name_is_asked_for_by_its_hash_and_the_paying_chains_coin_type() {
        assert_eq!(
            node_of("foo.eth"),
            b256!("0xde9b09fd7c5f901e23a3f19fecc54828e9c848539801e86591bd9801b019f84f")
        );
        assert_eq!(in_dns_form("foo.eth"), bytes!("0x03666f6f0365746800"));
        let of = |key: &str| {
            question("foo.eth", &built_in().into_iter().find(|info| info.key.as_str() == key).unwrap())
        };
        assert_eq!(
            AnyChain::addrCall::abi_decode(&of("base")).unwrap().coinType,
            U256::from(2_147_492_101_u64)
        );
        assert!(addrCall::abi_decode(&of("ethereum")).is_ok());
    }

    #[tokio::test]
    async fn a_name_has_one_spelling_and_a_look_alike_has_none() {
        let normal = async |text: &str| {
            normalised(&text.parse().unwrap()).await.ok().map(|name| name.as_str().to_owned())
        };
        for (typed, spelling) in
            [("Ｓavings.ETH", "savings.eth"), ("faß.eth", "faß.eth"), ("JOSÉ.eth", "josé.eth")]
        {
            assert_eq!(normal(typed).await.as_deref(), Some(spelling));
        }
        for typed in [
            "s\u{430}vings.eth",
            "my_name.eth",
            "sav\u{200d}ings.eth",
            "a b.eth",
            "a..eth",
            "xn--a.eth",
            "\u{430}\u{440}\u{435}.eth",
        ] {
            assert_eq!(normal(typed).await, None, "{typed}");
        }
    }
}
