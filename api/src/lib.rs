//! The HTTP surface: MCP, REST, the OAuth server, and the pages with their endpoints. It keeps no state that matters.

mod admission;
mod authentication;
pub mod browser;
mod capacity;
mod client_address;
mod failure;
mod manual;
mod mcp;
mod oauth;
mod observation;
mod pages;
mod probes;
mod rest;
mod settings;

use std::sync::Arc;

use axum::{Router, middleware};
pub use client_address::TrustedProxies;
use countersign_capabilities::Toolbox;
use countersign_store::events::Topic;
pub use oauth::{documents::read_document, redirects::AppSchemes};
pub use pages::Pages;
pub use settings::{Origin, Resource, Settings};

use crate::{authentication::Callers, mcp::Views, oauth::assertions::KeySets};

struct App {
    services: Arc<Toolbox>,
    settings: Settings,
    callers: Callers,
    capacity: capacity::Capacity,
    key_sets: KeySets,
    views: Views,
}

type Shared = axum::extract::State<Arc<App>>;

/// Give each request a `ConnectInfo<SocketAddr>`: anonymous callers are limited by address.
pub fn router(services: Arc<Toolbox>, settings: Settings, pages: Pages) -> Router {
    let views = Views::among(&pages.files);
    let manual = manual::router(pages.manual, &services.settings.web_origin);
    let pages = pages.router(&settings, &services.market.chains);
    let app = Arc::new(App {
        services,
        settings,
        callers: Callers::default(),
        capacity: Default::default(),
        key_sets: KeySets::default(),
        views,
    });
    tokio::spawn(keep_in_step(app.clone()));
    Router::new()
        .merge(mcp::router(&app))
        .merge(rest::router(&app))
        .merge(oauth::router(&app))
        .merge(browser::router(&app))
        .merge(probes::router())
        .with_state(app)
        .merge(manual)
        .merge(pages)
        .layer(middleware::from_fn(observation::observe))
}

/// With what other processes change and count.
async fn keep_in_step(app: Arc<App>) {
    let mut flags = app.services.events.subscribe(Topic::Flags);
    let mut credentials = app.services.events.subscribe(Topic::Credentials);
    let mut nfts = app.services.events.subscribe(Topic::Nfts);
    let forget_changes = async {
        loop {
            tokio::select! {
                () = flags.changed() => app.services.forget_flags(),
                () = nfts.changed() => app.services.shared_reads.forget(),
                () = credentials.changed() => app.callers.forget_all(),
            }
        }
    };
    tokio::join!(forget_changes, app.services.share_usage());
}
