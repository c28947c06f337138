//! Listening and stopping.

mod bodies;
mod connections;

use std::{convert::Infallible, net::SocketAddr, pin::pin, time::Duration};

use anyhow::Result;
use axum::{Router, body::Body, extract::ConnectInfo, serve::Listener};
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use tokio::{
    net::{TcpListener, TcpStream},
    signal::unix::{SignalKind, signal},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{bodies::Watched, connections::Place};

/// How long a peer may take to begin a request, to finish one, or to read part of an answer.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Cancelled by Ctrl-C or SIGTERM.
pub fn stop_signal() -> Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        signalled.cancel();
    });
    Ok(stop)
}

/// After `stop`, requests in hand get `grace` to finish.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    stop: CancellationToken,
    grace: Duration,
) -> Result<()> {
    serve_with_patience(listener, router, stop, grace, PATIENCE).await;
    Ok(())
}

pub async fn serve_with_patience(
    mut listener: TcpListener,
    router: Router,
    stop: CancellationToken,
    grace: Duration,
    patience: Duration,
) {
    // Builds every route now, and not at each request.
    let (router, connections) = (router.with_state(()), TaskTracker::new());
    let accepting = async {
        loop {
            // axum's way of accepting outlasts errors.
            let (stream, address) = Listener::accept(&mut listener).await;
            let place = Place::take().await;
            connections.spawn(converse(stream, address, place, router.clone(), stop.clone(), patience));
        }
    };
    let _: Option<Infallible> = stop.run_until_cancelled(accepting).await;
    drop(listener);
    connections.close();
    let _ = tokio::time::timeout(grace, connections.wait()).await;
}

async fn converse(
    stream: TcpStream,
    address: SocketAddr,
    place: Place,
    router: Router,
    stop: CancellationToken,
    patience: Duration,
) {
    let _ = stream.set_nodelay(true);
    let (router, peer) = (TowerToHyperService::new(router), place.peer.clone());
    let answer = service_fn(move |request: Request<Incoming>| {
        let peer = peer.clone();
        peer.stop_awaiting();
        let mut request = request.map(|body| Watched::request(Body::new(body), peer.clone()));
        request.extensions_mut().insert(ConnectInfo(address));
        let answering = router.call(request);
        async move { answering.await.map(|response| response.map(|body| Watched::response(body, peer))) }
    });
    let serving = async {
        let mut connection = pin!(http1::Builder::new().serve_connection(TokioIo::new(stream), answer));
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    };
    tokio::select! {
        () = serving => {}
        () = place.peer.until_given_up(patience) => {}
    }
}
