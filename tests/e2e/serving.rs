//! Slow and idle connections, on loopback.

use std::process::Command;

use futures::future::join_all;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::harness::*;

/// What a connection says before it stalls, and whether it then goes on a byte at a time.
fn stalls(key: &str) -> [(String, bool); 5] {
    let post = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: 30000\r\n";
    [
        (String::new(), false),
        ("GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n".to_owned(), false),
        ("GET /healthz HTTP/1.1\r\nx-slow: ".to_owned(), true),
        (format!("{}\r\n{{", post.replace("/mcp", "/oauth/register")), true),
        (format!("{post}authorization: Bearer {key}\r\n\r\n{{"), true),
    ]
}

async fn open(address: &str, opening: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(opening.as_bytes()).await.unwrap();
    stream
}

#[tokio::test]
async fn a_connection_that_keeps_the_server_waiting_is_closed_and_a_long_poll_is_not() {
    let mut deployment =
        Deployment::start(&[&Deployment::FLAGS_ON[..], &[("HTTP_PATIENCE_SECONDS", "1")]].concat()).await;
    deployment.add_worker().await;
    let (customer, address) =
        (deployment.world.customer().await, deployment.world.server.url.trim_start_matches("http://"));
    let action = customer.client.act("token_transfer", format!("send 1 USDG to {}", new_address())).await;

    let closings = stalls(&customer.client.token).map(async |(opening, trickles)| {
        let (mut reader, mut writer) = open(address, &opening).await.into_split();
        let trickle =
            eventually(&opening, async || (trickles && writer.write_all(b" ").await.is_err()).then_some(()));
        let mut answer = Vec::new();
        tokio::select! {
            _ = reader.read_to_end(&mut answer) => {}
            () = trickle => {}
        }
    });
    let poll = json!({ "action_id": action["action_id"], "wait_ms": 3_000 });
    let (_, polled) = tokio::join!(join_all(closings), customer.client.call("get_action_status", poll));
    assert_eq!(polled["status"], "awaiting_wallet");
}

#[tokio::test]
async fn readiness_is_answered_past_a_thousand_stalled_connections_with_1024_files() {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(4_096)), hard).unwrap();
    // No connection runs out of time in this test, so only making room can pass it.
    let deployment = Deployment::start(&[Deployment::FLAGS_ON[0], ("HTTP_PATIENCE_SECONDS", "600")]).await;
    let (api, mut limited) = (deployment.command(&[]), Command::new("sh"));
    limited
        .args(["-c", r#"ulimit -n 1024 && exec "$0" api"#])
        .arg(api.get_program())
        .current_dir(api.get_current_dir().unwrap())
        .env_clear()
        .envs(api.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut process = Process::start(limited);
    let address = process.address_after("the API is listening").await;
    let (key, mut held) = (deployment.world.customer().await.client.token, Vec::new());

    let load = async {
        for (opening, _) in stalls(&key).iter().cycle().take(1_100) {
            held.push(open(&address, opening).await);
        }
        Reply::to(http().get(format!("http://{address}/readyz"))).await.status
    };
    assert_eq!(tokio::time::timeout(std::time::Duration::from_secs(60), load).await, Ok(200));
    let server = Server { url: format!("http://{address}"), ..deployment.world.server.clone() };
    let balances = Client::new(&server, &key).read("wallet_balances", json!({ "token": "ETH" })).await;
    assert_eq!(balances["balances"][0]["amount"], "10");
    drop(held);
}
