//! Across's `suggested-fees`, which prices a deposit that we build ourselves. Its newer `/v1/quotes` has the wallet
//! fund an order that is named only by a hash, so nothing that is signed would say who is paid, or how much.

use std::{str::FromStr, sync::Arc, time::Duration};

use alloy::primitives::FixedBytes;
use countersign_rules::{
    address::Address,
    amount::Amount,
    refusal::{ErrorCode, Refusal},
};
use moka::future::Cache;
use reqwest::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Exclusivity, Quote};
use crate::{chain::contracts::ChainInfo, services::json_api};

const ROUTES_KEPT: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Debug)]
pub struct FeeApi {
    url: Url,
    credentials: Credentials,
    http: reqwest::Client,
    served: Cache<Pairing, bool>,
}

/// Across asks for both, and may limit or refuse a request that lacks them.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    pub key: Option<SecretString>,
    pub integrator: Option<IntegratorId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegratorId(FixedBytes<2>);

impl FromStr for IntegratorId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = text.trim().to_ascii_lowercase().parse();
        id.map(Self).map_err(|_| "give the four hexadecimal digits that Across issued, as in 0x00a1")
    }
}

impl IntegratorId {
    /// What follows a deposit's arguments, where the contract ignores it and Across's index finds it.
    pub(super) fn tag(self) -> Vec<u8> {
        [&[0x1d, 0xc0, 0xde][..], &self.0[..]].concat()
    }
}

/// A token, and what it becomes on another chain. The native coin goes by its wrapper's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pairing {
    pub leaves: ChainToken,
    pub arrives: ChainToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChainToken {
    pub address: Address,
    pub chain_id: u64,
}

impl Pairing {
    /// All that the two address books allow. The same token comes first, and then the stablecoin that the other chain's
    /// pools trade in.
    pub fn all(from: &ChainInfo, to: &ChainInfo) -> Vec<Self> {
        let (Some(here), Some(there)) = (&from.bridge, &to.bridge) else { return Vec::new() };
        let pair = |(name, leaves): (&String, &Address)| {
            Some(Self {
                leaves: ChainToken { address: *leaves, chain_id: from.chain_id },
                arrives: ChainToken { address: *there.carries.get(name)?, chain_id: to.chain_id },
            })
        };
        let mut all: Vec<Self> = here.carries.iter().filter_map(pair).collect();
        all.sort_by_key(|one| {
            let is_same = from
                .token(one.leaves.address)
                .zip(to.token(one.arrives.address))
                .is_some_and(|(leaves, arrives)| leaves.symbol == arrives.symbol);
            (!is_same, one.arrives.address != to.stablecoin, one.arrives.address, one.leaves.address)
        });
        all.dedup();
        all
    }

    /// It carries the same money another way, so either can stand in when Across does not serve the other.
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        (self.leaves == other.leaves) != (self.arrives == other.arrives)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    output_amount: Amount,
    timestamp: Seconds,
    fill_deadline: Option<Seconds>,
    exclusive_relayer: Option<Address>,
    exclusivity_deadline: Option<Seconds>,
    #[serde(default)]
    is_amount_too_low: bool,
    #[serde(default)]
    estimated_fill_time_sec: Value,
    input_token: ChainToken,
    output_token: ChainToken,
}

/// Some of these come as numbers and some as text, and that has changed between versions.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Seconds(u32);

impl TryFrom<Value> for Seconds {
    type Error = std::num::ParseIntError;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map(Self)
    }
}

enum Declined {
    TooLittle,
    TooMuch,
    Route,
}

impl FeeApi {
    pub fn new(url: Url, credentials: Credentials) -> reqwest::Result<Self> {
        let served = Cache::builder().time_to_live(ROUTES_KEPT).build();
        Ok(Self { url, credentials, http: json_api::client()?, served })
    }

    pub fn integrator(&self) -> Option<IntegratorId> {
        self.credentials.integrator
    }

    /// For some amount, which need not be `sample`.
    pub async fn serves(&self, pairing: Pairing, sample: Amount) -> Result<bool, Refusal> {
        let ask = async { Ok(!matches!(self.ask(pairing, None, sample).await?, Err(Declined::Route))) };
        Box::pin(self.served.try_get_with(pairing, ask)).await.map_err(Arc::<Refusal>::unwrap_or_clone)
    }

    /// Delivery costs more gas for some recipients than for others.
    pub async fn quote(&self, pairing: Pairing, recipient: Address, input: Amount) -> Result<Quote, Refusal> {
        let reply = self.ask(pairing, Some(recipient), input).await?.map_err(|declined| {
            ErrorCode::NoRoute.because(match declined {
                Declined::TooLittle => "The amount is too small for the bridge's fee. Bridge more.",
                Declined::TooMuch => "The bridge cannot carry so much just now. Bridge less.",
                Declined::Route => "Across does not serve this route just now.",
            })
        })?;
        if (reply.input_token, reply.output_token) != (pairing.leaves, pairing.arrives) {
            return Err(ErrorCode::PolicyRejected.because(
                "The bridge quoted another token or chain than this route has, so nothing was signed.",
            ));
        }
        Ok(Quote {
            output: reply.output_amount,
            fill_seconds: reply.estimated_fill_time_sec.as_u64(),
            quoted_at: reply.timestamp.0,
            fill_deadline: reply.fill_deadline.map(|deadline| deadline.0),
            exclusivity: Exclusivity {
                relayer: reply.exclusive_relayer.unwrap_or(Address::ZERO).0.into_word(),
                deadline: reply.exclusivity_deadline.map_or(0, |deadline| deadline.0),
            },
        })
    }

    async fn ask(
        &self,
        pairing: Pairing,
        recipient: Option<Address>,
        input: Amount,
    ) -> Result<Result<Reply, Declined>, Refusal> {
        let (Pairing { leaves, arrives }, Credentials { key, integrator }) = (pairing, &self.credentials);
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("suggested-fees");
        }
        url.query_pairs_mut()
            .extend_pairs([
                ("inputToken", leaves.address.to_string()),
                ("outputToken", arrives.address.to_string()),
                ("originChainId", leaves.chain_id.to_string()),
                ("destinationChainId", arrives.chain_id.to_string()),
                ("amount", input.0.to_string()),
                ("allowUnmatchedDecimals", "true".to_owned()),
            ])
            .extend_pairs(recipient.map(|recipient| ("recipient", recipient.to_string())))
            .extend_pairs(integrator.map(|id| ("integratorId", id.0.to_string())));
        let request =
            key.iter().fold(self.http.get(url), |request, key| request.bearer_auth(key.expose_secret()));
        let response = request.send().await.map_err(|_| failed("did not answer"))?;
        match response.status() {
            StatusCode::OK => {
                let reply: Reply = json_api::body(response).await.map_err(failed)?;
                Ok(if reply.is_amount_too_low { Err(Declined::TooLittle) } else { Ok(reply) })
            }
            StatusCode::BAD_REQUEST => {
                let error: Value = json_api::body(response).await.unwrap_or_default();
                match error["code"].as_str() {
                    _ if error["param"] == "integratorId" => Err(refused_credentials()),
                    Some("AMOUNT_TOO_LOW") => Ok(Err(Declined::TooLittle)),
                    Some("AMOUNT_TOO_HIGH") => Ok(Err(Declined::TooMuch)),
                    _ => Ok(Err(Declined::Route)),
                }
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(refused_credentials()),
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                Err(misconfigured("gives no quotes at the address that this server has", "ACROSS_API_URL"))
            }
            StatusCode::TOO_MANY_REQUESTS if key.is_none() => {
                Err(failed("limits this server's requests, since its operator has set no ACROSS_API_KEY"))
            }
            _ => Err(failed("answered with an error")),
        }
    }
}

fn failed(why: &str) -> Refusal {
    tracing::warn!(why, "a request to Across failed");
    ErrorCode::ProviderReadFailed.because(format!("Across {why}. Try again shortly."))
}

fn refused_credentials() -> Refusal {
    misconfigured("refuses this server's credentials", "ACROSS_API_KEY and ACROSS_INTEGRATOR_ID")
}

fn misconfigured(why: &str, settings: &str) -> Refusal {
    tracing::error!(why, settings, "no bridge can be quoted until Across's settings are put right");
    ErrorCode::NotConfigured.because(format!("Across {why}. Its operator must check {settings}."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::contracts::built_in;

    #[test]
    fn an_integrator_id_is_two_bytes_however_it_is_typed() {
        for text in ["0x00a1", " 0X00A1 ", "00a1"] {
            assert_eq!(text.parse::<IntegratorId>().unwrap().tag(), [0x1d, 0xc0, 0xde, 0x00, 0xa1]);
        }
        for text in ["", "0xa1", "0x00a1b2", "acme"] {
            assert!(text.parse::<IntegratorId>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_stablecoin_may_arrive_as_the_other_chains_own_or_as_usdc() {
        let books = built_in();
        let all = Pairing::all(&books[0], &books[1]);
        let symbol = |pairing: &Pairing| {
            books[1]
                .tokens
                .iter()
                .find(|token| token.address == pairing.arrives.address)
                .unwrap()
                .symbol
                .clone()
        };
        assert_eq!(all.iter().map(symbol).collect::<Vec<_>>(), ["USDT", "ETH", "USDC"]);
        let alternatives: Vec<bool> = all.iter().map(|other| other.is_alternative_to(&all[0])).collect();
        assert_eq!(alternatives, [false, false, true]);
    }
}
