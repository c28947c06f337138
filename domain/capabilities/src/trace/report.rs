//! Turns what was followed into a graph with names, display amounts and dollar values.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use chrono::{DateTime, Utc};
use countersign_market::{
    screening::Service,
    trace::{Ask, Followed, block_times},
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    ids::RunId,
    refusal::Refusal,
    screening::{Dossier, Listing},
    trace::{Edge, End, Ending, Movement, Way},
    usd::Price,
};
use countersign_store::{nfts::time_of, screening::blocklist};
use futures::future::join_all;

use super::{graph::*, metering::seconds, words};
use crate::Call;

pub struct About {
    pub kind: TraceKind,
    pub run: RunId,
    pub as_of: DateTime<Utc>,
    pub used: Duration,
}

struct Known {
    tokens: HashMap<Asset, Token>,
    prices: HashMap<Asset, Price>,
    collections: HashMap<Address, (String, bool)>,
    block_times: HashMap<u64, u64>,
    dossiers: HashMap<Address, Dossier>,
    services: HashMap<Address, Service>,
}

pub async fn write(
    call: &Call<'_>,
    ask: &Ask<'_>,
    about: About,
    lanes: Vec<Followed>,
) -> Result<Trace, Refusal> {
    let mut all: Vec<(Way, &Edge)> =
        lanes.iter().flat_map(|lane| lane.flow.edges.iter().map(|edge| (lane.way, edge))).collect();
    all.sort_by_key(|(_, edge)| (edge.hop, edge.movement.block, &edge.movement.place));
    let parties =
        all.iter().flat_map(|(_, edge)| [edge.movement.from, edge.movement.to]).chain([ask.address]);
    let parties = Vec::from_iter(parties.collect::<BTreeSet<_>>());
    let assets = Vec::from_iter(all.iter().map(|(_, edge)| edge.movement.asset).collect::<BTreeSet<_>>());
    let movements = Vec::from_iter(all.iter().map(|(_, edge)| &edge.movement));
    let known = Known::look_up(call, &movements, &assets, &parties, &lanes).await?;

    let edges: Vec<TraceEdge> = all.into_iter().map(|(way, edge)| known.edge(way, edge)).collect();
    let mut facts: Vec<TraceFact> =
        lanes.iter().flat_map(|lane| lane.flow.ends.iter().flat_map(|end| known.facts(lane, end))).collect();
    facts.sort_by_key(|fact| (!fact.funds.verified, fact.kind, Reverse(fact.funds.usd_value)));
    let (cuts, limits) = words::gaps(ask, &lanes);
    let mut trace = Trace {
        summary: String::new(),
        kind: about.kind,
        run_id: about.run,
        chain: ask.chain.key().clone(),
        chain_name: ask.chain.info.name.clone(),
        explorer_url: ask.chain.info.explorer_url.clone(),
        address: ask.address,
        verdict: known.dossiers.get(&ask.address).cloned().unwrap_or_default().verdict(),
        max_hops: ask.max_hops,
        cut: !cuts.is_empty(),
        not_covered: [cuts, limits].concat(),
        total_facts: facts.len(),
        total_edges: edges.len(),
        facts,
        edges,
        nodes: parties.iter().map(|address| known.node(*address, *address == ask.address)).collect(),
        next_cursor: None,
        latest_block: ask.head,
        seconds_used: seconds(about.used),
        as_of: about.as_of,
        report_url: format!("{}/traces/{}", call.services.settings.web_origin, about.run),
    };
    trace.summary = words::summary(&trace);
    Ok(trace)
}

impl Known {
    async fn look_up(
        call: &Call<'_>,
        movements: &[&Movement],
        assets: &[Asset],
        parties: &[Address],
        lanes: &[Followed],
    ) -> Result<Self, Refusal> {
        let (market, chain) = (call.market(), call.chain);
        let tokens = market.tokens_among(chain, assets).await?;
        // Whoever makes a token can give it any price.
        let priced = tokens
            .values()
            .filter(|token| token.verified)
            .map(async |token| Some((token.asset, market.price(chain, token).await.ok()??.price)));
        // The state of the trace's block is read first, since a node may not keep it for long.
        let (prices, collections) = futures::join!(join_all(priced), market.collections_among(chain, assets));
        Ok(Self {
            prices: prices.into_iter().flatten().collect(),
            collections,
            block_times: block_times(chain, movements).await,
            tokens,
            dossiers: blocklist::dossiers(call.pool(), parties).await?,
            services: lanes.iter().flat_map(|lane| lane.services.clone()).collect(),
        })
    }

    fn block(&self, address: Address) -> Option<&Listing> {
        self.dossiers.get(&address)?.block()
    }

    fn funds(&self, asset: Asset, amount: Amount) -> TracedFunds {
        let token = self.tokens.get(&asset);
        let collection =
            asset.contract().filter(|_| asset.is_nft()).and_then(|contract| self.collections.get(&contract));
        TracedFunds {
            collection: collection
                .filter(|(name, _)| !name.is_empty())
                .map(|(name, verified)| TracedCollection { name: name.clone(), verified: *verified }),
            symbol: token.map_or(if asset.is_nft() { "NFT" } else { "?" }, |token| &token.symbol).to_owned(),
            token: asset.contract(),
            token_id: asset.token_id().map(|id| id.to_string()),
            verified: token.is_some_and(|token| token.verified),
            amount: token.map_or_else(|| amount.to_string(), |token| token.display(amount)),
            usd_value: token
                .zip(self.prices.get(&asset))
                .map(|(token, price)| price.value_of(amount, token.decimals)),
        }
    }

    fn edge(&self, way: Way, Edge { movement, traced, hop }: &Edge) -> TraceEdge {
        TraceEdge {
            from: movement.from,
            to: movement.to,
            way,
            hop: *hop,
            funds: self.funds(movement.asset, *traced),
            transferred: self.funds(movement.asset, movement.amount).amount,
            block: movement.block,
            time: self.block_times.get(&movement.block).copied().map(time_of),
            transaction: movement.transaction,
        }
    }

    /// Two for a blocked address that the funds reach both directly and through others.
    fn facts(&self, lane: &Followed, end: &End) -> Vec<TraceFact> {
        let (way, address) = (lane.way, end.address);
        let fact =
            |kind, hops, amount| TraceFact { kind, way, address, hops, funds: self.funds(end.asset, amount) };
        let either = |forward, backward| if way == Way::Forward { forward } else { backward };
        let arrivals = || {
            lane.flow
                .edges
                .iter()
                .filter(|edge| (edge.movement.asset, way.sides(&edge.movement).1) == (end.asset, address))
        };
        let kind = match (end.why, self.services.get(&address)) {
            (Ending::Returned, _) => {
                let hops = arrivals().map(|edge| edge.hop).min().unwrap_or_default();
                return vec![fact(FactKind::Returned, hops, end.amount)];
            }
            (Ending::Stop, Some(Service::Nobody)) => either(FactKind::Burned, FactKind::Minted),
            (Ending::Stop, service) if service.is_none() || self.block(address).is_some() => {
                let direct: Amount = arrivals().filter(|edge| edge.hop == 1).map(|edge| edge.traced).sum();
                let further = arrivals().map(|edge| edge.hop).filter(|hop| *hop > 1).min();
                let direct_fact = (!direct.is_zero()).then(|| fact(FactKind::DirectExposure, 1, direct));
                let indirect = further
                    .map(|hops| fact(FactKind::IndirectExposure, hops, end.amount.saturating_sub(direct)));
                return direct_fact.into_iter().chain(indirect).collect();
            }
            (Ending::Stop, Some(Service::Pool)) => FactKind::Pool,
            (Ending::Stop, _) => FactKind::Service,
            (Ending::Rest, _) => either(FactKind::Held, FactKind::Origin),
            (Ending::HopLimit, _) => FactKind::HopLimit,
            (Ending::TooMany | Ending::Unread(_), _) => FactKind::Cut,
        };
        vec![fact(kind, end.hop, end.amount)]
    }

    fn node(&self, address: Address, is_subject: bool) -> TraceNode {
        let (role, label) = match self.services.get(&address) {
            Some(Service::Named(name)) => (NodeRole::Service, Some(name.clone())),
            Some(Service::Pool) => (NodeRole::Pool, None),
            Some(Service::Nobody) => (NodeRole::Nobody, None),
            None => (NodeRole::Address, self.dossiers.get(&address).and_then(Dossier::service)),
        };
        let role = if is_subject { NodeRole::Subject } else { role };
        TraceNode { address, role, label, blocked: self.block(address).map(Listing::describe) }
    }
}
