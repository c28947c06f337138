//! An order, a schedule or an alert, as its client and its owner reach it.

use alloy::primitives::U256;
use serde_json::{Value, json};

use crate::harness::{nfts::with, *};

pub struct Order<'a> {
    /// What the client was told when it made it.
    pub made: Value,
    trader: &'a Trader,
    tool: &'static str,
}

pub fn stop_loss(amount: &str, dollars: &str) -> Value {
    json!({ "kind": "stop_loss", "amount": amount, "stop_price_usd": dollars })
}

pub fn limit(side: &str, amount: &str, dollars: &str) -> Value {
    json!({ "kind": "limit", "side": side, "amount": amount, "limit_price_usd": dollars })
}

pub fn daily_buy(amount: &str, times: u32) -> Value {
    json!({ "kind": "recurring", "side": "buy", "amount": amount, "every": "day", "times": times })
}

/// The result of a run that must complete.
pub async fn result_of(client: &Client, tool: &str, what: impl Into<Value>) -> Value {
    let mut run = client.run(tool, what).await;
    assert_eq!(run["status"], "completed", "{run}");
    run["result"]["summary"] = run["summary"].take();
    run["result"].take()
}

pub async fn dollars_of(trader: &Trader) -> U256 {
    trader.world.robinhood().tokens(trader.world.token("USDG"), trader.wallet).await
}

/// So that the shared sandbox stops following their prices.
pub async fn cancel_all(trader: &Trader) -> Value {
    result_of(&trader.client, "order_manage", json!({ "operation": "cancel_all" })).await
}

/// The newest ten that are of that kind.
pub async fn notices(customer: &Customer, kind: &str) -> Vec<Value> {
    let inbox = customer.owner.get("account/inbox").await.ok();
    inbox["entries"].as_array().unwrap().iter().filter(|notice| notice["kind"] == kind).cloned().collect()
}

pub async fn until_told(customer: &Customer, kind: &str, words: &str) -> Value {
    let has_them = |notice: &Value| text(&notice["body"]).contains(words);
    eventually(words, async || notices(customer, kind).await.into_iter().find(has_them)).await
}

#[track_caller]
pub fn assert_says(said: &Value, words: &str) {
    assert!(text(said).contains(words), "{said} lacks {words:?}");
}

impl<'a> Order<'a> {
    pub async fn create(trader: &'a Trader, tool: &'static str, fields: Value) -> Self {
        Self::create_by(&trader.client, trader, tool, fields).await
    }

    pub async fn create_by(client: &Client, trader: &'a Trader, tool: &'static str, fields: Value) -> Self {
        Self {
            made: result_of(client, tool, with(json!({ "operation": "create" }), fields)).await,
            trader,
            tool,
        }
    }

    /// A recurring transfer of USDG to "savings", unless the fields say otherwise.
    pub async fn schedule(trader: &'a Trader, fields: Value) -> Self {
        let usual = json!({ "token": "USDG", "recipient": "savings", "every": "day" });
        Self::create(trader, "transfer_schedule_manage", with(usual, fields)).await
    }

    pub fn id(&self) -> &str {
        text(&self.made["order_id"])
    }

    /// Of the page for it alone.
    pub fn path(&self) -> String {
        format!("/account/orders/{}", self.id())
    }

    pub fn url(&self) -> String {
        format!("{}{}", self.trader.world.server.origin, self.path())
    }

    pub async fn now(&self) -> Value {
        self.trader.client.read("order_status", json!({ "order_id": self.id() })).await["orders"][0].take()
    }

    pub async fn until_it(&self, what: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        let mut last = String::new();
        let look = async || {
            let now = self.now().await;
            let state = format!("{}: {} {} {}", now["summary"], now["status"], now["hold"], now["firings"]);
            if !is_so(&now) && state != last {
                eprintln!("{state}");
                last = state;
            }
            Some(now).filter(&is_so)
        };
        eventually(what, look).await
    }

    pub async fn until(&self, status: &str) -> Value {
        self.until_it(status, |order| order["status"] == status).await
    }

    pub async fn until_hold(&self, code: &str) -> Value {
        self.until_it(code, |order| order["hold"]["code"] == code).await
    }

    pub async fn until_fills(&self, fills: u32) -> Value {
        self.until_it("a fill", |order| order["fills"] == fills).await
    }

    /// Gives its latest action.
    pub async fn until_firing(&self, status: &str) -> Value {
        let order = self.until_it(status, |order| order["firings"][0]["status"] == status).await;
        self.trader.client.status(&order["firings"][0]).await
    }

    /// The one action that it has made, which has completed.
    pub async fn only_trade(&self) -> Value {
        let order = self.until_fills(1).await;
        assert_eq!(order["firings"].as_array().unwrap().len(), 1, "{order}");
        self.trader.client.status(&order["firings"][0]).await
    }

    /// It has that status, and has made no action.
    pub async fn assert_unfired(&self, status: &str) -> Value {
        let order = self.now().await;
        assert!(order["status"] == status && order["firings"] == json!([]), "{order}");
        order
    }

    pub fn arguments(&self, operation: &str) -> Value {
        json!({ "operation": operation, "order_id": self.id() })
    }

    pub async fn by_client(&self, operation: &str) -> Value {
        result_of(&self.trader.client, self.tool, self.arguments(operation)).await
    }

    pub async fn edit(&self, fields: Value) -> Value {
        result_of(&self.trader.client, self.tool, with(self.arguments("edit"), fields)).await
    }

    /// `change` is the page's name for it. It is signed for if that is asked.
    pub async fn by_owner(&self, change: &str) {
        self.trader.change(json!({ "kind": change, "order": self.id() })).await.ok();
    }

    /// As if its next turn had been due that many hours ago.
    pub async fn fall_due(&self, hours: i32) {
        let id: countersign_rules::ids::MandateId = parse(&self.made["order_id"]);
        let moving = "update mandates set due_at = now() - interval '1 hour' * $2, revision = revision + 1 where id = $1";
        let moved = sqlx::query(moving).bind(id).bind(hours).execute(&self.trader.world.db).await.unwrap();
        assert_eq!(moved.rows_affected(), 1);
    }
}
