//! URL elicitation: the client puts the signing link before the person, and repeats the call with their answer.

use serde_json::{Value, json};

use crate::harness::*;

fn transfer(id: &str, to: alloy::primitives::Address) -> Value {
    json!({ "name": "token_transfer", "arguments": { "command": format!("send 3 USDG to {to}"), "client_request_id": id } })
}

async fn answer(client: &Client, mut call: Value, action: &str) -> Value {
    call["inputResponses"] = json!({ "sign": { "action": action }, "unasked": {} });
    client.result("tools/call", call).await["structuredContent"].take()
}

/// The first call waits only 10 s for the plan, and on a slow machine answers `queued` with no prompt.
async fn prompted(client: &Client, to: alloy::primitives::Address) -> (Value, Value) {
    let ask = async || {
        let call = transfer(&uuid::Uuid::new_v4().to_string(), to);
        let mut result = client.result("tools/call", call.clone()).await;
        (result["resultType"] == "input_required").then(|| (call, result["inputRequests"]["sign"].take()))
    };
    eventually("a prompt", ask).await
}

#[tokio::test]
async fn accepting_waits_for_the_signature_and_gives_the_true_status() {
    let (customer, to) = (World::shared().customer().await, new_address());
    let client = customer.client.declaring(json!({ "elicitation": { "url": {} } }));
    let (call, prompt) = prompted(&client, to).await;
    assert_eq!((text(&prompt["method"]), text(&prompt["params"]["mode"])), ("elicitation/create", "url"));
    assert!(text(&prompt["params"]["message"]).contains("3 USDG"));
    assert_eq!(prompt["params"].get("elicitationId"), None);

    let action = answer(&client, call.clone(), "cancel").await;
    assert_eq!((&action["signing_url"], &action["replayed"]), (&prompt["params"]["url"], &json!(false)));
    let repeated = client.result("tools/call", call.clone()).await["structuredContent"].take();
    assert_eq!((&repeated["signing_url"], &repeated["replayed"]), (&action["signing_url"], &json!(true)));

    let (done, _) = tokio::join!(answer(&client, call, "accept"), customer.sign(&action));
    assert_eq!((text(&done["status"]), &done["action_id"]), ("completed", &action["action_id"]));
    assert_eq!(customer.world.robinhood().tokens(customer.world.token("USDG"), to).await, units("3", 6));
}

#[tokio::test]
async fn accepting_is_no_signature_and_declining_cancels() {
    let customer = World::shared().customer().await;
    let client = customer.client.declaring(json!({ "elicitation": { "form": {}, "url": {} } }));
    let (call, _) = prompted(&client, new_address()).await;
    let action = answer(&client, call.clone(), "accept").await;
    let link = customer.owner.open(&action).await;
    assert_eq!(answer(&client, call, "decline").await["status"], "cancelled");
    assert_eq!(link.claim().await.error(), (409, "already_claimed"));
}
