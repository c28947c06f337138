//! What the tool list says, what it costs, and narrowing it.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn every_tool_has_a_title_four_annotations_and_portable_schemas() {
    fn check(schema: &Value, is_input: bool) {
        let schema = schema.as_object().expect("no boolean schemas");
        let portable = [
            "type",
            "enum",
            "properties",
            "required",
            "items",
            "minimum",
            "maximum",
            "description",
            "additionalProperties",
        ];
        assert!(schema.keys().all(|key| portable.contains(&key.as_str())), "{schema:?}");
        assert!(schema.get("type").map_or(!is_input, Value::is_string), "{schema:?}");
        assert_eq!(schema.get("type") == Some(&json!("array")), schema.contains_key("items"));
        assert!(is_input || !schema.contains_key("additionalProperties"));
        let properties = schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|fields| fields.values());
        properties.chain(schema.get("items")).for_each(|inner| check(inner, is_input));
    }
    let tools = World::shared().customer().await.client.tools().await;
    assert!(!tools.is_empty());
    for tool in tools {
        assert!(!text(&tool["title"]).is_empty() && !text(&tool["description"]).is_empty());
        for hint in ["readOnlyHint", "destructiveHint", "openWorldHint"] {
            assert!(tool["annotations"][hint].is_boolean(), "{} lacks {hint}", tool["name"]);
        }
        jsonschema::meta::validate(&tool["inputSchema"]).unwrap();
        jsonschema::meta::validate(&tool["outputSchema"]).unwrap();
        assert_eq!(
            (&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]),
            (&json!("object"), &json!("object"))
        );
        assert_eq!(tool["inputSchema"]["additionalProperties"], false);
        check(&tool["inputSchema"], true);
        check(&tool["outputSchema"], false);
    }
}

#[tokio::test]
async fn the_list_leaves_a_model_room_to_think() {
    let client = World::shared().customer().await.client;
    // Clients do not show the model output schemas.
    let bytes = |mut tools: Vec<Value>| {
        let whole = json!(tools).to_string().len();
        tools.iter_mut().for_each(|tool| drop(tool.as_object_mut().unwrap().remove("outputSchema")));
        (json!(tools).to_string().len(), whole)
    };
    let ((core, _), (read, whole)) =
        (bytes(client.at("?tools=core").tools().await), bytes(client.tools().await));
    println!("core: {core} bytes; all: {read}, and {whole} with output schemas");
    assert!(core < 12_000 && read <= 72_568 && whole <= 150_000);
}

#[tokio::test]
async fn the_list_is_narrowed_by_tool_or_group_and_an_unknown_name_is_an_error() {
    let customer = World::shared().customer().await;
    let names = async |query: &str| customer.client.at(query).tool_names().await;
    let (all, tokens) = (names("").await, names("?tools=tokens").await);
    assert!(tokens.contains(&"token_buy".to_owned()) && !tokens.contains(&"spend_limits".to_owned()));
    for query in ["?tools=", "?tools=%20,", "?other=1", "/"] {
        assert_eq!(names(query).await, all, "{query}");
    }
    for query in [
        "?tools=spend_limits,token_buy",
        "?tools=+Token_Buy+%2C+SPEND_LIMITS,",
        "?tools=token_buy&tools=spend_limits",
    ] {
        assert_eq!(names(query).await, ["token_buy", "spend_limits"], "{query}");
    }
    assert_eq!(names("/read-only?tools=spend_limits,token_buy").await, ["spend_limits"]);

    let misspelt = customer.client.at("?tools=core,token_by").request("tools/list", json!({})).await;
    assert_eq!(misspelt.error(), (400, "invalid_input"));
    assert!(text(&misspelt.body["error"]["message"]).contains("\"token_by\""));
    let buy = json!({ "command": "buy $1 of MEME", "client_request_id": "1" });
    assert_eq!(
        customer.client.at("?tools=core").try_call("token_buy", buy).await.body["error"]["code"],
        -32602
    );
    assert_eq!(customer.queued().await, 0);
}
