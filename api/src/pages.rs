//! Serves the built pages.

use axum::{
    Router,
    body::Bytes,
    http::{
        HeaderName, StatusCode,
        header::{
            CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
            X_FRAME_OPTIONS,
        },
    },
    response::Html,
    routing::get,
};
use countersign_providers::chain::Chains;
use tower_http::compression::CompressionLayer;
use url::Url;

use crate::{Settings, mcp::Views};

const WALLETCONNECT_RELAY: &str = "wss://relay.walletconnect.org";
/// Its frame tells the wallet which site a request really comes from.
const WALLETCONNECT_VERIFIER: &str = "https://verify.walletconnect.org";
const PRIVY: &str = "https://auth.privy.io";

const PAGE_HEADERS: [(HeaderName, &str); 4] = [
    // A framed page could trick somebody into a click on Allow or Sign.
    (X_FRAME_OPTIONS, "DENY"),
    // Not "no-referrer": with that, some browsers send `Origin: null` to our own endpoints.
    (REFERRER_POLICY, "same-origin"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (CACHE_CONTROL, "no-store"),
];

pub struct Pages {
    /// Paths with no leading slash, `index.html` among them.
    pub files: Vec<(&'static str, &'static [u8])>,
    /// Paths from the repository's root, `llms.txt` among them.
    pub manual: &'static [(&'static str, &'static [u8])],
    /// The path of one more script for every page to load.
    pub extra_script: Option<&'static str>,
}

impl Pages {
    pub(crate) fn router(self, settings: &Settings, chains: &Chains) -> Router {
        let mut router = Router::new();
        for (path, content) in self.files {
            if path == "index.html" {
                let script =
                    self.extra_script.map(|path| format!(r#"<script type="module" src="{path}"></script>"#));
                let html = String::from_utf8_lossy(content).replacen(
                    "</head>",
                    &(script.unwrap_or_default() + "</head>"),
                    1,
                );
                let policy = [(CONTENT_SECURITY_POLICY, content_security_policy(settings, chains))];
                let page = (policy, PAGE_HEADERS, Html(Bytes::from(html)));
                router = router.route("/", get(page.clone()));
                for route in [
                    "/account",
                    "/league",
                    "/account/{section}",
                    "/account/orders/{id}",
                    "/operator",
                    "/operator/{section}",
                    "/reference",
                    "/traces/{run}",
                    "/sign/{locator}",
                    "/consent/{request}",
                    "/device",
                ] {
                    router = router.route(route, get(page.clone()));
                    router = router.route(&format!("{route}/"), get(page.clone()));
                }
                router = router.fallback((StatusCode::NOT_FOUND, page));
            } else if !path.starts_with(Views::FOLDER) {
                let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
                // The names under assets/ carry a hash of their content.
                let caching = if path.starts_with("assets/") {
                    "public, max-age=31536000, immutable"
                } else {
                    "public, max-age=3600"
                };
                let headers =
                    [(CONTENT_TYPE, kind), (CACHE_CONTROL, caching), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
                router = router.route(&format!("/{path}"), get((headers, content)));
            }
        }
        router.layer(CompressionLayer::new())
    }
}

/// A service that the operator has set up may be called and framed. Its scripts never run in our origin.
fn content_security_policy(settings: &Settings, chains: &Chains) -> String {
    let wallet_rpcs =
        chains.offered().filter_map(|chain| Url::parse(chain.info.wallet_rpc_url.as_ref()?).ok());
    let wallet_rpcs: Vec<_> = wallet_rpcs.map(|url| url.origin().ascii_serialization()).collect();
    let (mut connect, mut frame) = (vec!["'self'"], Vec::new());
    if settings.walletconnect_project_id.is_some() {
        connect.push(WALLETCONNECT_RELAY);
        frame.push(WALLETCONNECT_VERIFIER);
    }
    if settings.privy.is_some() {
        connect.push(PRIVY);
        // Privy only signs, so the page itself broadcasts.
        connect.extend(wallet_rpcs.iter().map(String::as_str));
        frame.push(PRIVY);
    }
    let connect = connect.join(" ");
    let frame = if frame.is_empty() { "'none'".to_owned() } else { frame.join(" ") };
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
         worker-src 'self'; manifest-src 'self'; connect-src {connect}; frame-src {frame}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}
