//! MCP Apps: the self-contained pages that a host may show beside the result of an NFT tool, a price history or a trace.

use alloy_primitives::hex;
use countersign_capabilities::{
    registry::Entry,
    tool::{Group, Mode},
    trace,
};
use rmcp::model::{CallToolResult, MetaObject, Resource, ResourceContents};
use serde_json::json;
use sha2::{Digest, Sha256};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const MIME_TYPE: &str = "text/html;profile=mcp-app";

const MARKET: (&str, &str) = ("nft-market", "NFT market preview");
const ACTION: (&str, &str) = ("action-card", "Action card");
const CHART: (&str, &str) = ("price-chart", "Price chart");
const GRAPH: (&str, &str) = (trace::VIEW, "Fund trace");

struct View {
    name: &'static str,
    title: &'static str,
    /// It has a hash of the page, since hosts keep a page for as long as its URI stays.
    uri: String,
    html: &'static [u8],
}

pub struct Views(Vec<View>);

impl Views {
    /// Of the built pages. What is there is served only as a resource.
    pub const FOLDER: &str = "views/";

    pub fn among(files: &[(&'static str, &'static [u8])]) -> Self {
        let view = |(name, title)| {
            let (_, html) = files.iter().find(|(path, _)| *path == format!("{}{name}.html", Self::FOLDER))?;
            let uri = format!("ui://countersign/{name}-{}.html", hex::encode(&Sha256::digest(html)[..6]));
            Some(View { name, title, uri, html })
        };
        Self([MARKET, ACTION, CHART, GRAPH].into_iter().filter_map(view).collect())
    }

    fn named(&self, name: &str) -> Option<&View> {
        self.0.iter().find(|view| view.name == name)
    }

    pub fn html(&self, name: &str) -> Option<&'static [u8]> {
        self.named(name).map(|view| view.html)
    }

    /// For a tool's definition and its results. Hosts read one spelling of the key or the other.
    pub fn link(&self, entry: &Entry, meta: &mut MetaObject) {
        let (name, _) = match (entry.spec.group, entry.changes_something()) {
            _ if entry.spec.id == "token_price_history" => CHART,
            (Group::Nft, true) => ACTION,
            (Group::Nft, false) => MARKET,
            (Group::Risk, false) if entry.mode == Mode::AgentRun => GRAPH,
            _ => return,
        };
        if let Some(view) = self.named(name) {
            meta.0.insert("ui/resourceUri".to_owned(), json!(view.uri));
            meta.0.entry("ui").or_insert_with(|| json!({}))["resourceUri"] = json!(view.uri);
        }
    }

    pub fn linked(&self, entry: &Entry, mut result: CallToolResult) -> CallToolResult {
        let mut meta = result.meta.take().unwrap_or_default();
        self.link(entry, &mut meta);
        result.meta = Some(meta).filter(|meta| !meta.0.is_empty());
        result
    }

    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        self.0.iter().map(|view| {
            Resource::new(&view.uri, view.name)
                .with_title(view.title)
                .with_description(view.title)
                .with_mime_type(MIME_TYPE)
        })
    }

    /// With any hash: a host may hold a tool list from before an upgrade. The page may reach no network.
    pub fn read(&self, uri: &str, domain: Option<&str>) -> Option<ResourceContents> {
        let (name, _) = uri.strip_prefix("ui://countersign/")?.strip_suffix(".html")?.rsplit_once('-')?;
        let view = self.named(name)?;
        let mut ui = json!({ "csp": { "connectDomains": [], "resourceDomains": [] }, "prefersBorder": true });
        if let Some(domain) = domain {
            ui["domain"] = domain.into();
        }
        let contents =
            ResourceContents::text(String::from_utf8_lossy(view.html), uri).with_mime_type(MIME_TYPE);
        Some(contents.with_meta(MetaObject([("ui".to_owned(), ui)].into_iter().collect())))
    }
}
