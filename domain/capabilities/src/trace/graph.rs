//! The one result of all four tracing tools.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    asset::ChainKey,
    ids::RunId,
    refusal::Refusal,
    report::Warning,
    screening::Verdict,
    trace::Way,
    usd::Usd,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::paging::Paging;

/// Of the page that draws a trace, among the built ones.
pub const VIEW: &str = "trace-graph";
const USUAL_PAGE: u16 = 12;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct Trace {
    pub summary: String,
    pub kind: TraceKind,
    pub run_id: RunId,
    pub chain: ChainKey,
    pub chain_name: String,
    pub explorer_url: Option<String>,
    pub address: Address,
    /// Of the address itself.
    pub verdict: Verdict,
    pub max_hops: u8,
    /// A bound on time or size ended it early.
    pub cut: bool,
    pub not_covered: Vec<Warning>,
    /// Where the funds end, the most telling first. Each amount stands in one fact.
    pub facts: Vec<TraceFact>,
    /// In order of hops, and then of time.
    pub edges: Vec<TraceEdge>,
    /// The addresses that the facts and edges name.
    pub nodes: Vec<TraceNode>,
    pub total_facts: usize,
    pub total_edges: usize,
    /// For `get_run_status`, which gives the next facts and edges.
    pub next_cursor: Option<String>,
    pub latest_block: u64,
    pub seconds_used: String,
    pub as_of: DateTime<Utc>,
    pub report_url: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum TraceKind {
    AddressRisk,
    VictimFunds,
    SuspectFunds,
    DepositSources,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct TracedFunds {
    pub symbol: String,
    /// Null for the native coin.
    pub token: Option<Address>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub token_id: Option<String>,
    /// Of an NFT, if its contract gives a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub collection: Option<TracedCollection>,
    /// An unverified token can log transfers that never happened.
    pub verified: bool,
    /// In display units, or raw ones if the contract states no decimals.
    pub amount: String,
    /// At today's price, of a verified token.
    pub usd_value: Option<Usd>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct TracedCollection {
    pub name: String,
    /// The operator vouches for it. Anyone can make a collection with any name.
    pub verified: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct TraceEdge {
    pub from: Address,
    pub to: Address,
    pub way: Way,
    pub hop: u8,
    /// The traced part.
    #[serde(flatten)]
    pub funds: TracedFunds,
    /// The whole transfer.
    pub transferred: String,
    pub block: u64,
    /// Of that block. Missing if the node did not give it in time, and in traces from before times were kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub time: Option<DateTime<Utc>>,
    pub transaction: Hash,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct TraceFact {
    pub kind: FactKind,
    pub way: Way,
    pub address: Address,
    pub hops: u8,
    #[serde(flatten)]
    pub funds: TracedFunds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum FactKind {
    /// Sent to, or received from, a blocked address.
    DirectExposure,
    /// The same through other addresses.
    IndirectExposure,
    Service,
    Pool,
    /// No later transfer moved them on.
    Held,
    /// No earlier transfer brought them.
    Origin,
    Returned,
    Burned,
    Minted,
    HopLimit,
    /// Not followed further, for want of time or because of too many transfers.
    Cut,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, TS)]
pub struct TraceNode {
    pub address: Address,
    pub role: NodeRole,
    pub label: Option<String>,
    /// By whom and why, if it is.
    pub blocked: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum NodeRole {
    Subject,
    Address,
    Service,
    Pool,
    /// The zero address, or the one that burned tokens go to.
    Nobody,
}

impl Trace {
    /// Both lists are cut at the same positions.
    pub(crate) fn page(self, paging: &Paging) -> Result<Self, Refusal> {
        let (facts, more_facts) = paging.ranked(self.facts, USUAL_PAGE)?;
        let (edges, more_edges) = paging.ranked(self.edges, USUAL_PAGE)?;
        let is_named = |node: &TraceNode| {
            node.role == NodeRole::Subject
                || facts.iter().any(|fact| fact.address == node.address)
                || edges.iter().any(|edge| [edge.from, edge.to].contains(&node.address))
        };
        let nodes = self.nodes.into_iter().filter(is_named).collect();
        Ok(Self { facts, edges, nodes, next_cursor: more_edges.or(more_facts), ..self })
    }

    /// Joins the next page on.
    pub fn extend(&mut self, page: Self) {
        let new: Vec<_> = page
            .nodes
            .into_iter()
            .filter(|node| self.nodes.iter().all(|known| known.address != node.address))
            .collect();
        self.nodes.extend(new);
        self.facts.extend(page.facts);
        self.edges.extend(page.edges);
        self.next_cursor = page.next_cursor;
    }

    pub fn file_name(&self, extension: &str) -> String {
        format!("{}.graph.{extension}", self.run_id)
    }

    /// The view with this trace inside it, so that it opens from a disk and asks nobody for anything.
    pub fn standalone(&self, view: &[u8]) -> String {
        const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
        // No text in it can then close the element.
        let data = serde_json::json!(self).to_string().replace('<', "\\u003c");
        let added = format!(
            r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}"><script type="application/json" id="trace">{data}</script></head>"#
        );
        String::from_utf8_lossy(view).replacen("</head>", &added, 1)
    }
}
