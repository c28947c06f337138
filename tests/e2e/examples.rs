//! Every example of the REST reference works in the sandbox. The page is drawn from the same description.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn every_example_of_the_reference_succeeds() {
    // The examples buy and sell the sandbox's own NFTs, which other tests count.
    let sandbox = PrivateSandbox::start().await;
    let world = &sandbox.world;
    let description = Reply::to(http().get(format!("{}/v1/openapi.json", world.server.url))).await.ok();
    let onlooker = world.trader().await;
    let is_seeded = |book: &Value| book["listings"][9].is_object() && book["offers"][2].is_object();
    onlooker
        .client
        .until_read("nft_orderbook", json!({ "collection_slug": "sandbox-cats" }), is_seeded)
        .await;

    let mut failures = Vec::new();
    for tool in onlooker.client.tool_names().await {
        let operation = operation(&description, &tool);
        let request = &operation["requestBody"]["content"]["application/json"];
        // With a customer of its own, no example can lean on what another has left behind.
        let is_lone_read = operation["x-risk"] == "read_only" && request["x-earlier-calls"] == json!([]);
        let own = if is_lone_read { None } else { Some(world.trader().await) };
        let trader = own.as_ref().unwrap_or(&onlooker);
        let mut reader = Reader { description: &description, trader, answers: Vec::new() };
        if let Err(failure) = reader.follow(&tool, request).await {
            failures.push(format!("The example of {tool}: {failure}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn operation<'a>(description: &'a Value, tool: &str) -> &'a Value {
    &description["paths"][format!("/v1/tools/{tool}")]["post"]
}

struct Reader<'a> {
    description: &'a Value,
    trader: &'a Trader,
    /// The `data` with which each earlier call ended.
    answers: Vec<Value>,
}

impl Reader<'_> {
    async fn follow(&mut self, tool: &str, request: &Value) -> Result<(), String> {
        for earlier in request["x-earlier-calls"].as_array().unwrap() {
            let ending = if earlier["stays_unsigned"] == true { "awaiting_wallet" } else { "completed" };
            let answer = self.call(text(&earlier["tool"]), &earlier["arguments"], ending).await?;
            self.answers.push(answer);
        }
        self.call(tool, &request["example"], "completed").await.map(drop)
    }

    async fn call(&self, tool: &str, shown: &Value, ending: &str) -> Result<Value, String> {
        let (client, operation) = (&self.trader.client, operation(self.description, tool));
        let arguments = self.filled_in(shown)?;
        let reply = client.rest(tool, arguments.clone()).await;
        if reply.status != 200 {
            return Err(format!("{tool} was refused with {}", reply.body));
        }
        let data = reply.body["data"].clone();
        let ended = match text(&operation["x-mode"]) {
            "action_run" => {
                self.see_through(data, ending).await;
                // The page has its reader learn the outcome by repeating the call.
                client.rest(tool, arguments).await.ok()["data"].take()
            }
            "agent_run" => client.until_run_ends(data).await,
            _ => return as_described(operation, data),
        };
        if ended["status"] != ending {
            return Err(format!("{tool} ended as {}: {}", ended["status"], ended["summary"]));
        }
        if operation["x-mode"] == "agent_run" && text(&ended["summary"]).ends_with(": completed.") {
            return Err(format!("{tool} has no summary of its own"));
        }
        as_described(operation, ended)
    }

    /// The owner signs at the link, unless the action is meant to stay there.
    async fn see_through(&self, action: Value, ending: &str) {
        let client = &self.trader.client;
        let action = client.until_it(&action, "the action's end", |now| now["terminal"] == true).await;
        if action["status"] != "awaiting_wallet" || ending == "awaiting_wallet" {
            return;
        }
        self.trader.countersign(&action).await.ok();
        let is_over = |now: &Value| now["terminal"] == true && now["status"] != "awaiting_wallet";
        client.until_it(&action, "the signed action's end", is_over).await;
    }

    /// With a new request id, and with each `<a[0].b from call 1>` taken from that call's answer.
    fn filled_in(&self, shown: &Value) -> Result<Value, String> {
        let mut body = shown.to_string().replace("a-new-unique-id", &uuid::Uuid::new_v4().to_string());
        while let Some((before, rest)) = body.split_once('<') {
            let (blank, after) = rest.split_once('>').unwrap();
            let (path, number) = blank.split_once(" from call ").unwrap();
            let answer = &self.answers[number.parse::<usize>().unwrap() - 1];
            let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
            let value = answer.pointer(&pointer).and_then(Value::as_str);
            body = [before, value.ok_or_else(|| format!("no {blank} in {answer}"))?, after].concat();
        }
        Ok(serde_json::from_str(&body).unwrap())
    }
}

/// The answer must fit the response that the reference shows, which must name every field of a run's result.
fn as_described(operation: &Value, data: Value) -> Result<Value, String> {
    let schema =
        &operation["responses"]["200"]["content"]["application/json"]["schema"]["properties"]["data"];
    jsonschema::validate(schema, &data)
        .map_err(|error| format!("its answer is not as described: {error}"))?;
    if operation["x-mode"] == "agent_run" {
        let described = &schema["properties"]["result"]["properties"];
        let mut fields = data["result"].as_object().into_iter().flatten();
        if let Some((name, _)) = fields.find(|(name, _)| described.get(name.as_str()).is_none()) {
            return Err(format!("the reference lacks result.{name}"));
        }
    }
    Ok(data)
}
