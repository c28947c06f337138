//! Signs in through a browser on this machine, which brings the answer to a port on loopback.

use std::{collections::HashMap, net::Ipv4Addr, time::Duration};

use anyhow::{Context, Result, bail};
use axum::{Router, extract::Query, http::StatusCode, routing::get};
use countersign_rules::text::clean;
use rmcp::transport::auth::{AuthorizationRequest, AuthorizationSession};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::discovery::{CLIENT_NAME, discover};
use crate::{
    customer::{endpoint::Endpoint, logins::Login},
    serving,
};

/// As long as the consent page's request lives.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

type Callback = HashMap<String, String>;

pub async fn authorize(endpoint: &Endpoint, opens_browser: bool) -> Result<Login> {
    let (manager, server) = discover(endpoint).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let request = AuthorizationRequest::new(format!("http://{}/callback", listener.local_addr()?));
    let starting = AuthorizationSession::new(manager, request.with_client_name(CLIENT_NAME));
    let session = starting.await.map_err(|(_, error)| error)?;
    let link: Url = session.get_authorization_url().parse()?;
    let state =
        link.query_pairs().find(|(name, _)| name == "state").context("the link has no state")?.1.into_owned();
    eprintln!("Open this link to connect. Waiting for your answer…\n\n  {link}\n");
    eprintln!("If your browser is on another machine, run `countersign login --device` instead.");
    if opens_browser {
        // The link is printed, so nothing is lost if no browser opens.
        std::thread::spawn(move || webbrowser::open(link.as_str()));
    }

    let answer = tokio::time::timeout(PATIENCE, await_callback(listener, state.clone())).await;
    let answer = answer.context("nobody answered within 15 minutes")??;
    let Some(code) = answer.get("code") else {
        let why = answer.get("error_description").or(answer.get("error")).map_or("", String::as_str);
        bail!("the connection was not allowed ({})", clean(why, 200));
    };
    let tokens =
        session.handle_callback_with_issuer(code, &state, answer.get("iss").map(String::as_str)).await?;
    server.into_login(session.get_credentials().await?.0, tokens)
}

/// Any page can reach this port, so whatever lacks our `state` is turned away and the waiting goes on.
async fn await_callback(listener: TcpListener, state: String) -> Result<Callback> {
    let ((sender, mut receiver), stop) = (mpsc::channel(1), CancellationToken::new());
    let answered = stop.clone();
    let receive = async move |Query(answer): Query<Callback>| {
        if answer.get("state") != Some(&state) || sender.try_send(answer).is_err() {
            return (StatusCode::BAD_REQUEST, "This is not the answer that the terminal is waiting for.");
        }
        answered.cancel();
        (StatusCode::OK, "You can close this tab and go back to the terminal.")
    };
    serving::serve(listener, Router::new().route("/callback", get(receive)), stop, Duration::from_secs(1))
        .await?;
    receiver.recv().await.context("the browser did not come back")
}
