//! The chains that this server knows, each with its RPC if the operator gave one.

pub mod chains_file;
pub mod contracts;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use alloy::{
    primitives::{Bytes, U64},
    rpc::json_rpc::RpcRecv,
};
use countersign_rules::{
    address::{Address, Hash},
    asset::ChainKey,
    fees::{Estimate, Rates, Surcharge},
    refusal::{ErrorCode, Refusal},
};
use moka::future::Cache;
use serde_json::{Value, json};
use tokio::{sync::OnceCell, time::Instant};
use url::Url;

use crate::{
    chain::contracts::{ChainInfo, NftVenue},
    nfts::opensea::{self, OpenSea},
    node::{
        log_ranges::Width,
        pin::SharedHead,
        rpc::{Failure, Rpc},
    },
    services::{across::FeeApi, blockscout::Blockscout},
    tokens::launchpad::Launchpad,
    venues::SeenPools,
};

/// Under the 5 s in which a read is promised its answer.
const SILENCE_PATIENCE: Duration = Duration::from_millis(4_500);

/// Enough for a round trip to a node that is back.
const RETURN_PATIENCE: Duration = Duration::from_millis(300);

/// For what all actions ask alike, and can do with slightly old.
const RECENT: Duration = Duration::from_millis(500);

/// For what nobody has asked about since.
const FORGOTTEN: Duration = Duration::from_secs(3_600);
const BURNER_REST: Duration = Duration::from_mins(10);
const MOST_BURNERS: u64 = 100_000;

/// 16 million, which every node allows. Some set no limit of their own, and a stranger's contract may loop for ever.
pub(crate) const CALL_GAS: &str = "0xf42400";

pub struct Chain {
    pub info: ChainInfo,
    pub blockscout: Option<Blockscout>,
    /// Where the index begins. Without it, at the head of its first run.
    pub index_start: Option<u64>,
    pub opensea: Option<OpenSea>,
    pub house: House,
    pub bridge_fees: FeeApi,
    pub launchpad: Option<Launchpad>,
    pub(crate) launchpad_seen: OnceCell<()>,
    pub(crate) rates: Cache<(), Rates>,
    pub(crate) surcharges: Cache<(), Surcharge>,
    /// By the length of the data.
    pub(crate) carriages: Cache<usize, Estimate>,
    /// Reads that used up all the gas of a request, by their contract and data.
    pub(crate) gas_burners: Cache<(Address, Bytes), ()>,
    pub(crate) shared_head: SharedHead,
    pub(crate) seen_pools: SeenPools,
    /// By transaction.
    pub(crate) replay_failing_since: Cache<Hash, Instant>,
    pub(crate) log_width: Mutex<Width>,
    rpc: Option<Arc<Rpc>>,
    /// If there is one, no other is ever given a signed transaction.
    pub(crate) private_rpc: Option<Rpc>,
}

/// The operator's own token and collection.
#[derive(Clone, Copy, Default)]
pub struct House {
    pub token: Option<Address>,
    pub collection: Option<Address>,
}

pub struct ChainSettings {
    pub info: ChainInfo,
    pub rpc_urls: Vec<Url>,
    /// For signed transactions, in place of `rpc_urls`.
    pub send_urls: Vec<Url>,
    pub blockscout_url: Option<Url>,
    pub index_start: Option<u64>,
    /// Of no effect on a chain that OpenSea lacks.
    pub opensea: Option<opensea::Settings>,
    pub house: House,
    pub bridge_fees: FeeApi,
}

#[derive(Clone)]
pub struct Chains(Arc<[Arc<Chain>]>);

impl Chains {
    /// The first chain is the default, so there must be one.
    pub fn new(chains: Vec<ChainSettings>) -> reqwest::Result<Self> {
        assert!(!chains.is_empty(), "the address book has no chain");
        let connect = |ChainSettings {
                           info,
                           rpc_urls: urls,
                           send_urls,
                           blockscout_url,
                           index_start,
                           opensea,
                           house,
                           bridge_fees,
                       }| {
            let rpc = (!urls.is_empty()).then(|| Rpc::new(info.chain_id, urls).map(Arc::new)).transpose()?;
            let private_rpc =
                (!send_urls.is_empty()).then(|| Rpc::new(info.chain_id, send_urls)).transpose()?;
            let listed = info.nfts.as_ref().and_then(|nfts| Some((nfts.seaport, nfts.opensea.clone()?)));
            Ok(Arc::new(Chain {
                opensea: opensea
                    .zip(listed)
                    .map(|(settings, (seaport, chain))| OpenSea::new(settings, chain, seaport))
                    .transpose()?,
                house,
                bridge_fees,
                launchpad: Launchpad::of(&info),
                launchpad_seen: OnceCell::new(),
                info,
                blockscout: blockscout_url.map(Blockscout::new).transpose()?,
                index_start,
                rates: Cache::builder().time_to_live(RECENT).build(),
                surcharges: Cache::builder().time_to_live(RECENT).build(),
                carriages: Cache::builder().time_to_live(RECENT).build(),
                gas_burners: Cache::builder().max_capacity(MOST_BURNERS).time_to_live(BURNER_REST).build(),
                shared_head: SharedHead::default(),
                seen_pools: SeenPools::default(),
                replay_failing_since: Cache::builder().time_to_idle(FORGOTTEN).build(),
                log_width: Mutex::new(Width::new(10_000, 5_000)),
                rpc,
                private_rpc,
            }))
        };
        chains.into_iter().map(connect).collect::<Result<_, _>>().map(Self)
    }

    pub fn default_chain(&self) -> &Arc<Chain> {
        &self.0[0]
    }

    pub fn get(&self, key: &ChainKey) -> Result<&Arc<Chain>, Refusal> {
        let chain = self.iter().find(|chain| chain.key() == key);
        chain.ok_or_else(|| {
            ErrorCode::NotConfigured.because(format!("This server does not know the chain {key}."))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Chain>> {
        self.0.iter()
    }

    /// Those that customers are told of: the default, and any other that is set up.
    pub fn offered(&self) -> impl Iterator<Item = &Arc<Chain>> {
        self.iter().filter(|chain| self.is_offered(chain))
    }

    pub fn is_offered(&self, chain: &Chain) -> bool {
        chain.is_configured() || chain.key() == self.default_chain().key()
    }
}

impl Chain {
    pub fn key(&self) -> &ChainKey {
        &self.info.key
    }

    pub fn is_configured(&self) -> bool {
        self.rpc.is_some()
    }

    pub fn require_configured(&self) -> Result<(), Refusal> {
        self.rpc().map(drop)
    }

    pub fn nft_venue(&self) -> Result<&NftVenue, Refusal> {
        self.require_configured()?;
        self.info.nfts.as_ref().ok_or_else(|| {
            ErrorCode::NotConfigured.because(format!("This server has no NFT market on {}.", self.info.name))
        })
    }

    pub(crate) fn rpc(&self) -> Result<&Rpc, Refusal> {
        self.rpc.as_deref().ok_or_else(|| {
            ErrorCode::NotConfigured
                .because(format!("{} is not set up on this server. Ask its operator.", self.info.name))
        })
    }

    /// Gives `reading` up once the RPC has been silent for too long, however many requests and URLs it would try.
    pub async fn unless_silent<T>(
        &self,
        reading: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        let Some(rpc) = &self.rpc else { return reading.await };
        tokio::select! {
            biased;
            outcome = reading => outcome,
            () = rpc.silent_for(SILENCE_PATIENCE) => Err(self.read_failed("a read", &"no answer")),
        }
    }

    /// The same, for one of several chains that are read together. One that was down when it was last asked gets only
    /// a moment to show that it is back, so that it holds up no other.
    pub async fn unless_down<T>(
        &self,
        reading: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        if let Some(rpc) = self.rpc.clone().filter(|rpc| rpc.is_down()) {
            // In a task of its own, so that a late answer still counts for the next caller.
            let asking =
                tokio::spawn(async move { rpc.request::<U64>("eth_blockNumber", json!([])).await.is_ok() });
            if !matches!(tokio::time::timeout(RETURN_PATIENCE, asking).await, Ok(Ok(true))) {
                return Err(self.could_not_be_read());
            }
        }
        self.unless_silent(reading).await
    }

    /// Whether strangers can see a transaction before it is mined. A customer's own wallet sends by its own RPC.
    pub fn exposes(&self, is_sent_by_us: bool) -> bool {
        self.info.pending_is_public && !(is_sent_by_us && self.sends_privately())
    }

    pub fn sends_privately(&self) -> bool {
        self.private_rpc.is_some()
    }

    /// For work that can wait: returns when no other request of this process is in flight, or after `at_most`.
    /// Under a rate limit it waits longer, and leaves most of the limit to other processes.
    pub async fn give_way(&self, at_most: Duration) {
        if let Some(rpc) = &self.rpc {
            let spacing = rpc.spacing();
            tokio::time::sleep(spacing * 3).await;
            let _ = tokio::time::timeout(at_most + spacing * 20, rpc.idle()).await;
        }
    }

    pub(crate) async fn request<T: RpcRecv>(
        &self,
        method: &'static str,
        params: Value,
    ) -> Result<T, Refusal> {
        self.try_request(method, params).await?.map_err(|failure| self.read_failed(method, &failure))
    }

    /// The inner error is the node's own refusal, for callers that can make sense of one.
    pub(crate) async fn try_request<T: RpcRecv>(
        &self,
        method: &'static str,
        params: Value,
    ) -> Result<Result<T, Failure>, Refusal> {
        self.try_request_of(self.rpc()?, method, params).await
    }

    pub(crate) async fn try_request_of<T: RpcRecv>(
        &self,
        rpc: &Rpc,
        method: &'static str,
        params: Value,
    ) -> Result<Result<T, Failure>, Refusal> {
        let outcome = rpc.request(method, params).await;
        let answered = outcome.as_ref().err().is_none_or(Failure::is_an_answer);
        metrics::counter!("countersign_rpc_requests_total", "chain" => self.key().to_string(), "answered" => if answered { "true" } else { "false" }).increment(1);
        match outcome {
            Err(failure) if !answered => Err(self.read_failed(method, &failure)),
            outcome => Ok(outcome),
        }
    }

    pub(crate) fn read_failed(&self, method: &str, cause: &dyn std::fmt::Display) -> Refusal {
        tracing::warn!(chain = %self.key(), method, %cause, "RPC request failed");
        self.could_not_be_read()
    }

    pub(crate) fn could_not_be_read(&self) -> Refusal {
        ErrorCode::ProviderReadFailed
            .because(format!("{} could not be read just now. Try again shortly.", self.info.name))
    }
}
