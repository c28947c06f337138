//! What the first release stored opens whole in this build. `tests/fixtures/18ab343` says what that is.

mod answers;
mod command_line;
mod fixture;
mod open_work;
mod replay;
mod rows;

use std::collections::BTreeSet;

use alloy::primitives::Address;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use self::{fixture::Fixture, replay::replay, rows::Rows};
use crate::harness::{
    oauth::{App, works},
    *,
};

const RELEASED_ACTION_STATES: usize = 15;

/// This build on the fixture's data, with the API running and no worker yet.
struct Upgraded {
    deployment: Deployment,
    fixture: Fixture,
    /// Has the webhook.
    site: Publisher,
    _chains: PrivateSandbox,
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_releases_data_opens_whole_and_its_open_actions_finish() {
    let (mut upgraded, released) = Upgraded::start().await;
    assert_eq!(released.empty_tables(), [""; 0]);
    let states: BTreeSet<_> = released.of("actions").iter().map(|action| text(&action["state"])).collect();
    assert_eq!(states.len(), RELEASED_ACTION_STATES, "{states:?}");

    let lost = released.lost_in(&Rows::read(&upgraded.world().db).await);
    assert!(lost.is_empty(), "{}", lost.join("\n"));
    answers::assert_all_are_given_again(&upgraded).await;
    assert_credentials_keep_their_standing(&upgraded).await;
    command_line::assert_its_files_work(&upgraded).await;

    upgraded.deployment.add_worker().await;
    open_work::finish(&upgraded).await;
    open_work::confirm_account_changes(&upgraded).await;
    open_work::assert_retries_are_replays(&upgraded).await;
    open_work::assert_balances(&upgraded).await;
    open_work::assert_webhook_is_told(&upgraded, &released).await;
}

async fn assert_credentials_keep_their_standing(upgraded: &Upgraded) {
    let (world, manifest) = (upgraded.world(), &upgraded.fixture.manifest);
    let revoked = Client::new(&world.server, text(&manifest["revoked_key"]));
    for stopped in [revoked, upgraded.client("suspended"), upgraded.client("paused")] {
        assert!(!works(&stopped).await);
    }
    let oauth = &manifest["oauth"];
    assert!(works(&Client::new(&world.server, text(&oauth["access_token"]))).await);
    let (app, secret) = (App::named(world, text(&oauth["client_id"])), text(&oauth["client_secret"]));
    let renewed = app.refresh(text(&oauth["refresh_token"]), &[("client_secret", secret)]).await;
    assert!(works(&app.grant(renewed).client).await);

    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let (client, task) =
        (upgraded.client("waiter").declaring(tasks), json!({ "taskId": manifest["task_id"] }));
    assert_eq!(client.result("tasks/get", task).await["status"], "completed");
}

impl Upgraded {
    /// Also gives the rows as they were before `migrate`.
    async fn start() -> (Self, Rows) {
        let (chains, site) = (PrivateSandbox::start().await, Publisher::start().await);
        let (robinhood, bnb) = (chains.world.robinhood(), chains.world.node("bnb"));
        let history = fixture::read_json("chains.json");
        tokio::join!(replay(&robinhood, &history["robinhood"]), replay(&bnb, &history["bnb"]));

        let front = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", front.local_addr().unwrap());
        let fixture = Fixture::moved_to(&origin, &site.origin);
        site.serve(text(&fixture.manifest["webhook"]["path"]).split('?').next().unwrap(), 204, "");
        let resource = format!("{origin}/mcp");
        let own = [
            ("MCP_RESOURCE_URL", resource.as_str()),
            ("WALLET_ENCRYPTION_KEYS", text(&fixture.manifest["wallet_encryption_key"])),
            ("BNB_RPC_URL", &bnb.url),
            ("BNB_CHAIN_ID", "31338"),
            ("IPFS_GATEWAY_URL", "off"),
        ];
        let mut deployment =
            Deployment::prepare_on(chains.world.clone(), &[&own[..], &site.settings()].concat()).await;
        fixture.restore(&deployment).await;
        let released = Rows::read(&deployment.world.db).await;

        deployment.operate(&["migrate"]).await;
        tokio::spawn(forward(front, deployment.add_api().await));
        deployment.world.server = Server { url: origin.clone(), origin };
        (Self { deployment, fixture, site, _chains: chains }, released)
    }

    fn world(&self) -> &World {
        &self.deployment.world
    }

    fn stored(&self, customer: &str, field: &str) -> &Value {
        &self.fixture.manifest["customers"][customer][field]
    }

    fn wallet(&self, customer: &str) -> Address {
        parse(self.stored(customer, "wallet"))
    }

    fn client(&self, customer: &str) -> Client {
        Client::new(&self.world().server, text(self.stored(customer, "api_key")))
    }

    /// Still signed in from before the upgrade.
    fn owner(&self, customer: &str) -> Owner {
        let cookie = parse(self.stored(customer, "cookie"));
        Owner { cookie, ..Owner::signed_out(&self.world().server, self.wallet(customer)) }
    }

    fn customer(&self, name: &str) -> Customer {
        Customer {
            world: self.world().clone(),
            id: parse(self.stored(name, "id")),
            key: parse(self.stored(name, "sign_in_key")),
            wallet: self.wallet(name),
            client: self.client(name),
            owner: self.owner(name),
        }
    }

    /// As it stands now.
    async fn action(&self, name: &str) -> Value {
        let action = &self.fixture.manifest["actions"][name];
        self.client(text(&action["by"])).status(action).await
    }
}

/// A login holds the server's URL, which must therefore be known before the API has picked its port.
async fn forward(front: TcpListener, api: Server) {
    loop {
        let (mut client, _) = front.accept().await.unwrap();
        let mut server = TcpStream::connect(api.url.trim_start_matches("http://")).await.unwrap();
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
    }
}
