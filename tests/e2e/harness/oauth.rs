//! An OAuth client, on the bare wire. A change with an empty value leaves that parameter out.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Client, Owner, Reply, World, http, text};

pub const CALLBACK: &str = "https://callback.example/cb?tenant=1";
pub const VERIFIER: &str = "a.verifier~of-at-least_forty-three.characters-long";

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

/// A public client.
pub struct App {
    pub world: World,
    pub id: String,
}

pub struct Grant {
    pub client: Client,
    pub refresh_token: String,
}

pub fn query_of(url: &str) -> HashMap<String, String> {
    url.parse::<Url>().unwrap().query_pairs().into_owned().collect()
}

pub async fn register(world: &World, metadata: Value) -> Reply {
    Reply::to(http().post(format!("{}/oauth/register", world.server.url)).json(&metadata)).await
}

impl App {
    pub async fn register(world: &World) -> Self {
        let metadata = json!({
            "client_name": "Trading\u{202e} Desk",
            "client_uri": "https://desk.example/about",
            "redirect_uris": [CALLBACK, "http://localhost/cb", "javascript:alert(1)"],
            "token_endpoint_auth_method": "none",
        });
        let registered = register(world, metadata).await.ok();
        assert_eq!(registered["redirect_uris"], json!([CALLBACK, "http://localhost/cb"]));
        Self { world: world.clone(), id: text(&registered["client_id"]).to_owned() }
    }

    pub async fn registered_with(world: &World, redirect_uris: &[&str]) -> Self {
        let registered =
            register(world, json!({ "redirect_uris": redirect_uris, "token_endpoint_auth_method": "none" }))
                .await;
        Self::named(world, text(&registered.ok()["client_id"]))
    }

    pub fn named(world: &World, id: &str) -> Self {
        Self { world: world.clone(), id: id.to_owned() }
    }

    /// Asks with those changes, has the owner allow the scopes, and gives the code.
    pub async fn code_asking(&self, owner: &Owner, changes: Pairs<'_>, scopes: &[&str]) -> String {
        query_of(&owner.allow(self.authorize(changes).await.header("location"), scopes).await)
            .remove("code")
            .unwrap()
    }

    /// With the same changes on both legs.
    pub async fn connect_asking(&self, owner: &Owner, changes: Pairs<'_>) -> Grant {
        self.grant(self.redeem(&self.code_asking(owner, changes, &["read"]).await, changes).await)
    }

    pub async fn authorize(&self, changes: Pairs<'_>) -> Reply {
        let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER));
        let mut query = HashMap::from([
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", CALLBACK),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
            ("state", "a&b c"),
            ("scope", "openid trover:read trover:trade offline_access"),
        ]);
        query.extend(changes.iter().copied());
        query.retain(|_, value| !value.is_empty());
        Reply::to(http().get(format!("{}/oauth/authorize", self.world.server.url)).query(&query)).await
    }

    /// The path of a new consent request.
    pub async fn consent(&self) -> String {
        self.authorize(&[])
            .await
            .header("location")
            .strip_prefix(&format!("{}/", self.world.server.origin))
            .unwrap()
            .to_owned()
    }

    pub async fn code(&self, owner: &Owner, scopes: &[&str]) -> String {
        self.code_for(owner, owner.consent_to(scopes)).await
    }

    pub async fn code_for(&self, owner: &Owner, consent: Value) -> String {
        let outcome = owner.post(&self.consent().await, consent).await.ok();
        let mut answer = query_of(text(&outcome["redirect_url"]));
        assert_eq!(
            (&*answer["state"], &answer["iss"], &*answer["tenant"]),
            ("a&b c", &self.world.server.origin, "1")
        );
        answer.remove("code").unwrap()
    }

    pub async fn post(&self, endpoint: &str, form: Pairs<'_>, changes: Pairs<'_>) -> Reply {
        let form: HashMap<&str, &str> =
            [("client_id", &*self.id)].iter().chain(form).chain(changes).copied().collect();
        Reply::to(http().post(format!("{}/oauth/{endpoint}", self.world.server.url)).form(&form)).await
    }

    pub async fn redeem(&self, code: &str, changes: Pairs<'_>) -> Reply {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CALLBACK),
        ];
        self.post("token", &form, changes).await
    }

    pub async fn refresh(&self, token: &str, changes: Pairs<'_>) -> Reply {
        self.post("token", &[("grant_type", "refresh_token"), ("refresh_token", token)], changes).await
    }

    pub fn grant(&self, reply: Reply) -> Grant {
        assert_eq!(reply.header("cache-control"), "no-store");
        let tokens = reply.ok();
        Grant {
            client: Client::new(&self.world.server, text(&tokens["access_token"])),
            refresh_token: text(&tokens["refresh_token"]).to_owned(),
        }
    }

    pub async fn connect_with(&self, owner: &Owner, consent: Value) -> Grant {
        self.grant(self.redeem(&self.code_for(owner, consent).await, &[]).await)
    }

    pub async fn renew(&self, grant: &Grant) -> Grant {
        self.grant(self.refresh(&grant.refresh_token, &[]).await)
    }

    pub async fn connect(&self, owner: &Owner, scopes: &[&str]) -> Grant {
        self.grant(self.redeem(&self.code(owner, scopes).await, &[]).await)
    }
}

pub async fn works(client: &Client) -> bool {
    client.request("tools/list", json!({})).await.status == 200
}
