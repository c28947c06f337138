//! Whether a chain's RPC and address book are fit for use.

use alloy::primitives::U64;
use countersign_rules::{address::Address, refusal::Refusal};
use serde_json::{Value, json};

use crate::{
    Chain,
    chain::contracts::PERMIT2,
    delegation::{DELEGATE, MANAGER},
    node::{
        ledger::{Block, quantity},
        log_ranges::round_widths,
        rpc::{Failure, Rpc},
        simulation::SIMULATE,
        surcharge::ORACLE,
    },
    venues::Exact,
};

/// With ranges this wide, the index keeps up with any chain.
const AMPLE_RANGE: u64 = 2_000;
/// How far back the chain's pace is measured.
const SAMPLE_BLOCKS: u64 = 500;
/// The index's filters: wallets' outgoing and incoming logs, pools with the NFT market, and NFT transfers.
const REQUESTS_PER_RANGE: u64 = 4;
/// Two for each of its rounds.
const BLOCK_READS_PER_MINUTE: u64 = 80;

const TRIAL_COINS: u128 = 10u128.pow(16);
const NO_SUCH_METHOD: i64 = -32601;

/// What was checked, and what is wrong with it.
pub type Finding = (String, Result<(), String>);

impl Chain {
    /// The first URL that answers for another chain, counting from 1, and what it says. One that is down is no fault.
    pub async fn foreign_url(&self) -> Option<(usize, String)> {
        first_foreign(self.rpc().ok()?).await
    }

    /// The same, among those for sending.
    pub async fn foreign_send_url(&self) -> Option<(usize, String)> {
        first_foreign(self.private_rpc.as_ref()?).await
    }

    /// Of each URL for sending, in their order. It is given bytes that are no transaction, which it has to refuse.
    pub async fn check_send_urls(&self) -> Vec<Result<(), String>> {
        let Some(private) = &self.private_rpc else { return Vec::new() };
        let check = async |rpc: &Rpc| {
            if let Some((_, why)) = first_foreign(rpc).await {
                return Err(why);
            }
            match rpc.unchecked().request::<Value>("eth_sendRawTransaction", json!(["0x00"])).await {
                Err(Failure::Answered { code: NO_SUCH_METHOD, .. }) => {
                    Err("it takes no transactions".to_owned())
                }
                Ok(_) | Err(Failure::Answered { .. }) => Ok(()),
                Err(failure) => Err(failure.to_string()),
            }
        };
        futures::future::join_all(private.apart().iter().map(check)).await
    }

    /// Of each URL, in their order. The index may make `index_budget` requests a second, and is off with none.
    pub async fn check_urls(&self, index_budget: u32) -> Vec<Vec<Finding>> {
        let urls = self.rpc().map(Rpc::apart).unwrap_or_default();
        futures::future::join_all(urls.iter().map(|rpc| abilities(rpc, index_budget))).await
    }

    pub async fn check_contracts(&self) -> Result<Vec<Finding>, Refusal> {
        let info = &self.info;
        let mut contracts: Vec<(String, Address)> = vec![("Multicall3".to_owned(), info.multicall3)];
        let mut add = |venue: &str, parts: &[(&str, Address)]| {
            contracts.extend(parts.iter().map(|(part, address)| (format!("{venue} {part}"), *address)))
        };
        info.v2.iter().for_each(|v2| add(&v2.name, &[("factory", v2.factory), ("router", v2.router)]));
        info.v3.iter().for_each(|v3| {
            add(
                &v3.name,
                &[
                    ("factory", v3.factory),
                    ("position manager", v3.position_manager),
                    ("router", v3.router),
                    ("quoter", v3.quoter),
                ],
            )
        });
        info.v4.iter().for_each(|v4| {
            add(
                &v4.name,
                &[
                    ("pool manager", v4.pool_manager),
                    ("state view", v4.state_view),
                    ("quoter", v4.quoter),
                    ("router", v4.router),
                    ("Permit2", PERMIT2),
                ],
            )
        });
        if let Some(nfts) = &info.nfts {
            add("the NFT market's", &[("Seaport", nfts.seaport), ("conduit", nfts.conduit)]);
            add("the NFT market's", nfts.seadrop.map(|seadrop| ("SeaDrop", seadrop)).as_slice());
        }
        add("ENS's", info.ens_resolver.map(|resolver| ("Universal Resolver", resolver)).as_slice());
        if info.grants {
            add("the grants'", &[("delegation manager", MANAGER), ("account code", DELEGATE)]);
        }
        info.bridge.iter().for_each(|bridge| add("Across", &[("SpokePool", bridge.spoke_pool)]));
        let mut findings = Vec::new();
        for (name, address) in contracts {
            findings.push((
                format!("{name} at {address}"),
                if self.code(address).await?.is_empty() { Err("it has no code".to_owned()) } else { Ok(()) },
            ));
        }
        let addresses: Vec<Address> = info.tokens.iter().map(|token| token.address).collect();
        for (listed, found) in info.tokens.iter().zip(self.read_tokens(&addresses).await?) {
            let verdict = match found {
                None => Err("no token is there".to_owned()),
                Some(found) if found.decimals != listed.decimals => {
                    Err(format!("it has {} decimals, not {}", found.decimals, listed.decimals))
                }
                Some(found) if found.multiplier.is_some() != listed.is_stock => {
                    Err("is_stock does not say what its contract does".to_owned())
                }
                Some(_) => Ok(()),
            };
            findings.push((format!("{} at {}", listed.symbol, listed.address), verdict));
        }
        if info.op_stack {
            let verdict = self.surcharge().await.map(drop).map_err(|_| "it gives no fee".to_owned());
            findings.push((format!("the fee oracle at {ORACLE}"), verdict));
        }
        if let Some(feed) = info.sequencer_feed {
            let verdict = match self.is_sequencer_up().await? {
                Some(true) => Ok(()),
                Some(false) => Err("it says that the sequencer is down, so no feed gives a price".to_owned()),
                None => Err("it gives no answer, so no feed gives a price".to_owned()),
            };
            findings.push((format!("the sequencer's uptime feed at {feed}"), verdict));
        }
        findings.extend(self.check_quotes().await?);
        // A stock's feed is late every weekend.
        let feeds = info.tokens.iter().filter_map(|token| Some((&token.symbol, token.feed?, token.is_stock)));
        for (symbol, feed, may_be_late) in feeds.chain([(&info.native.symbol, info.native.feed, false)]) {
            let verdict = match self.read_feed(feed.address).await {
                Ok(Some(reading)) if may_be_late || reading.age_seconds <= feed.max_age_seconds.into() => {
                    Ok(())
                }
                Ok(Some(reading)) => Err(format!("its price is {} s old", reading.age_seconds)),
                _ => Err("it gives no price".to_owned()),
            };
            findings.push((format!("the feed of {symbol} at {}", feed.address), verdict));
        }
        Ok(findings)
    }

    /// Each venue's quoter is asked about its deepest pool between the coin and the stablecoin, if it has one.
    async fn check_quotes(&self) -> Result<Vec<Finding>, Refusal> {
        let info = &self.info;
        let hops = self.hops(&[(info.wrapped_native, info.stablecoin)], &[]).await?;
        let (coin, stablecoin) = (&info.native.symbol, info.token(info.stablecoin));
        let (symbol, decimals) = stablecoin.map_or(("", 0), |token| (&token.symbol, token.decimals));
        let mut findings = Vec::new();
        for venue in info.venue_names() {
            let own = hops.iter().filter(|hop| hop.venue(info) == venue && !hop.to_depth.is_zero());
            let Some(deepest) = own.max_by_key(|hop| hop.to_depth) else { continue };
            findings.push(match self.quote(deepest, Exact::Input, TRIAL_COINS.into()).await? {
                Some(quote) => (
                    format!(
                        "{venue} quotes {} {symbol} for 0.01 {coin}",
                        quote.amount.display_briefly(decimals)
                    ),
                    Ok(()),
                ),
                None => (
                    format!("a quote from {venue}"),
                    Err(format!("it gives none for its pool {}", deepest.pool_name())),
                ),
            });
        }
        if findings.is_empty() && info.can_swap() {
            findings.push(("a quote".to_owned(), Err(format!("no venue has a pool of {coin} and {symbol}"))));
        }
        Ok(findings)
    }
}

async fn first_foreign(rpc: &Rpc) -> Option<(usize, String)> {
    let urls = rpc.apart();
    let answers =
        futures::future::join_all(urls.iter().map(|url| url.request::<U64>("eth_chainId", json!([])))).await;
    (1..).zip(answers).find_map(|(place, answer)| match answer {
        Err(failure @ Failure::WrongChain { .. }) => Some((place, failure.to_string())),
        _ => None,
    })
}

/// A node's own words are left out, since some repeat the URL and its key.
async fn abilities(rpc: &Rpc, index_budget: u32) -> Vec<Finding> {
    let head = match rpc.request::<U64>("eth_blockNumber", json!([])).await {
        Ok(head) => head.to::<u64>().saturating_sub(1),
        Err(Failure::Answered { code, .. }) => {
            return vec![("its chain id".to_owned(), Err(format!("it answers error {code}")))];
        }
        Err(failure) => return vec![("its chain id".to_owned(), Err(failure.to_string()))],
    };
    let needs = [
        (
            SIMULATE,
            json!([{ "blockStateCalls": [{ "calls": [{ "to": Address::DEAD }] }], "validation": false }, "latest"]),
            "so every action fails",
        ),
        (
            "eth_getBlockByNumber",
            json!(["finalized", false]),
            "for the finalized block, so nothing becomes final",
        ),
        ("eth_getLogs", no_logs(head, 1), "without an address, so nothing is indexed"),
        ("eth_maxPriorityFeePerGas", json!([]), "so every action fails"),
    ];
    let mut findings = vec![("its chain id".to_owned(), Ok(()))];
    for (method, params, harm) in needs {
        let works = rpc.request::<Value>(method, params).await.is_ok_and(|answer| !answer.is_null());
        findings.push((
            method.to_owned(),
            if works { Ok(()) } else { Err(format!("it does not serve this, {harm}")) },
        ));
    }
    if index_budget > 0 && findings.iter().all(|(what, outcome)| what != "eth_getLogs" || outcome.is_ok()) {
        findings.push(("ranges of logs".to_owned(), index_keeps_up(rpc, head, index_budget.into()).await));
    }
    findings
}

/// A search of so many blocks up to `last` that finds nothing.
fn no_logs(last: u64, blocks: u64) -> Value {
    let first = (last + 1).saturating_sub(blocks);
    json!([{ "fromBlock": quantity(first), "toBlock": quantity(last), "topics": [Address::DEAD.0.into_word()] }])
}

async fn index_keeps_up(rpc: &Rpc, head: u64, budget: u64) -> Result<(), String> {
    let mut cap = 1;
    for width in round_widths().filter(|width| (2..=AMPLE_RANGE).contains(width)).rev() {
        if rpc.request::<Value>("eth_getLogs", no_logs(head, width)).await.is_ok() {
            cap = width;
            break;
        }
    }
    if cap == AMPLE_RANGE {
        return Ok(());
    }
    let block = |number| rpc.request::<Block>("eth_getBlockByNumber", json!([quantity(number), false]));
    let (first, last) = futures::try_join!(block(head.saturating_sub(SAMPLE_BLOCKS)), block(head))
        .map_err(|_| "it does not serve recent blocks".to_owned())?;
    let seconds = last.timestamp.saturating_sub(first.timestamp).max(1);
    let per_minute = last.number.saturating_sub(first.number) * 60 / seconds;
    // A quarter is left for history, and for the pools and tokens that the logs name.
    let needed = |cap: u64| (per_minute * REQUESTS_PER_RANGE / cap + BLOCK_READS_PER_MINUTE) * 4 / 3;
    if needed(cap) <= budget * 60 {
        return Ok(());
    }
    let wider = round_widths().find(|width| needed(*width) <= budget * 60);
    let plan =
        wider.map(|width| format!("use a plan that serves at least {width} blocks of logs at once, or "));
    Err(format!(
        "it serves the logs of {cap} blocks at once and the chain makes {per_minute} a minute, so the index would fall behind; {}set INDEX_REQUESTS_PER_SECOND to {} on a plan that allows as many",
        plan.unwrap_or_default(),
        needed(cap).div_ceil(60)
    ))
}
