//! The example of each tool in the REST reference. A test runs every one of them in the sandbox, as a new customer.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    arguments::sentence_field,
    registry::{Entry, Registry},
};

pub struct Example {
    /// The calls that must come first, for their effect or for something in their answers.
    pub earlier: Vec<EarlierCall>,
    /// `<orders[0].order_hash from call 2>` stands for that field of an earlier call's answer.
    pub arguments: Value,
}

#[derive(Serialize)]
pub struct EarlierCall {
    /// An instruction to the reader.
    purpose: &'static str,
    tool: &'static str,
    arguments: Value,
    /// Its action must still be at its link when the next call is made. Any other must have completed.
    stays_unsigned: bool,
}

impl Registry {
    pub fn example(&self, entry: &Entry) -> Example {
        let Example { mut earlier, arguments } =
            written(entry.spec.id).unwrap_or_else(|| alone(first_sentence(entry)));
        for call in &mut earlier {
            call.arguments = self.with_request_id(call.tool, call.arguments.take());
        }
        Example { earlier, arguments: self.with_request_id(entry.spec.id, arguments) }
    }

    fn with_request_id(&self, tool: &str, mut arguments: Value) -> Value {
        if self.get(tool).is_some_and(Entry::changes_something) {
            arguments["client_request_id"] = "a-new-unique-id".into();
        }
        arguments
    }
}

/// No arguments at all, for a tool that takes no sentence.
fn first_sentence(entry: &Entry) -> Value {
    match entry.spec.forms.and_then(|forms| forms.examples.first()) {
        Some(sentence) => json!({ sentence_field(&entry.spec): sentence }),
        None => json!({}),
    }
}

/// For the tools whose first sentence would not work for a new customer.
fn written(tool: &str) -> Option<Example> {
    of_the_account(tool).or_else(|| of_tokens(tool)).or_else(|| of_addresses(tool)).or_else(|| of_nfts(tool))
}

fn of_the_account(tool: &str) -> Option<Example> {
    let join = || json!({ "name": "Steady Hand" });
    Some(match tool {
        "get_action_status" => after([buy_meme()], json!({ "action_id": "<action_id from call 1>" })),
        "get_run_status" => after(
            [call("Start a run.", "token_safety", json!({ "query": "is MEME safe" }))],
            json!({ "run_id": "<run_id from call 1>", "wait_ms": 5000 }),
        ),
        "action_cancel" => {
            let purpose = "Ask for more than the default limit for one action, so that it goes to a link.";
            let large_buy = call(purpose, "token_buy", json!({ "command": "buy $300 of MEME" }));
            after(
                [EarlierCall { stays_unsigned: true, ..large_buy }],
                json!({ "action_id": "<action_id from call 1>" }),
            )
        }
        "address_book_manage" => alone(json!({ "command": format!("add 0x{} as rent", "1".repeat(40)) })),
        "configure_paper_agent" => alone(join()),
        "place_paper_stock_order" => after(
            [call("Join the paper league.", "configure_paper_agent", join())],
            json!({ "symbol": "AAPL", "side": "buy", "amount": "1000" }),
        ),
        _ => return None,
    })
}

fn of_tokens(tool: &str) -> Option<Example> {
    Some(match tool {
        "token_sell" => after([buy_meme()], json!({ "command": "sell half my MEME" })),
        "token_burn" => after([buy_meme()], json!({ "command": "burn 10% of my MEME" })),
        "order_manage" => {
            after([buy_meme()], json!({ "command": "sell all my MEME if it drops below $0.008" }))
        }
        "approval_revoke" => after(
            [
                call("Make an offer on an NFT, which grants an approval.", "nft_offer", offer()),
                call("Find the spender.", "token_approvals", json!({ "query": "who can spend my WETH" })),
            ],
            json!({ "command": "revoke my WETH approval for <approvals[0].spender from call 2>" }),
        ),
        "fee_claim" => after(
            [call(
                "Launch a token with a first buy, which pays its pool a fee.",
                "token_launch",
                json!({ "name": "Early Bird", "symbol": "BIRD", "initial_buy": "$25" }),
            )],
            json!({ "command": "claim my fees for <launched_token from call 1>" }),
        ),
        _ => return None,
    })
}

fn of_addresses(tool: &str) -> Option<Example> {
    let weth = || [call("Find the address of WETH.", "token_info", json!({ "token": "WETH" }))];
    let of_own_wallet = |words: &str| {
        after(
            [call("Find an address to look at, such as your wallet's.", "get_connected_account", json!({}))],
            json!({ "query": format!("{words} <canonical_wallet from call 1>") }),
        )
    };
    Some(match tool {
        "transaction_explain" => {
            after([buy_meme()], json!({ "query": "explain <transactions[0].hash from call 1>" }))
        }
        "contract_inspect" => after(weth(), json!({ "query": "inspect <address from call 1>" })),
        "contract_read" => after(weth(), json!({ "query": "totalSupply() on <address from call 1>" })),
        "contract_action" => {
            after(weth(), json!({ "command": "call deposit() on <address from call 1> with 0.1 ETH" }))
        }
        "aml_address_risk" => of_own_wallet("risk of"),
        "aml_trace_victim_funds" => of_own_wallet("trace the funds stolen from"),
        "aml_trace_suspect_funds" => of_own_wallet("trace the funds of"),
        "aml_trace_deposit_sources" => of_own_wallet("trace the sources of"),
        _ => return None,
    })
}

fn of_nfts(tool: &str) -> Option<Example> {
    // The first effect of a mint or a purchase is the payment, and the second is the item.
    const CONTRACT: &str = "<effects[1].token from call 1>";
    const ITEM: &str = "<effects[1].token_id from call 1>";
    let cats = || json!({ "collection_slug": "sandbox-cats" });
    let mint = || json!({ "collection_slug": "sandbox-drop", "quantity": 1 });
    let mint_first = || call("Mint an item.", "nft_mint", mint());
    let listing = || json!({ "contract_address": CONTRACT, "token_ids": [ITEM], "price_eth": "0.002" });
    let sweep = |items: u8| json!({ "collection_slug": "sandbox-cats", "max_items": items, "max_price_per_item_eth": "0.02" });
    Some(match tool {
        "nft_search" => alone(json!({ "query": "cats" })),
        "nft_collection_detail"
        | "nft_market_snapshot"
        | "nft_orderbook"
        | "nft_price_history"
        | "nft_activity"
        | "nft_traits"
        | "nft_holders" => alone(cats()),
        "nft_mint" => alone(mint()),
        "nft_sweep" => alone(sweep(2)),
        "nft_offer" => alone(offer()),
        "nft_buy" => after(
            [call("Find a listing.", "nft_orderbook", cats())],
            json!({
                "contract_address": "<collection.contract_address from call 1>",
                "token_id": "<listings[0].token_id from call 1>",
                "max_price_eth": "0.02",
            }),
        ),
        "nft_list" => after([mint_first()], listing()),
        "nft_transfer" => after(
            [mint_first()],
            json!({ "contract_address": CONTRACT, "token_ids": [ITEM], "recipient": "savings" }),
        ),
        "nft_cancel_order" => after(
            [mint_first(), call("List it.", "nft_list", listing())],
            json!({
                "order_hash": "<orders[0].order_hash from call 2>",
                "protocol_address": "<orders[0].protocol_address from call 2>",
            }),
        ),
        "nft_accept_offer" => after(
            [
                call("Buy an item.", "nft_sweep", sweep(1)),
                call("Find an offer. One whose token_id is null is for any item.", "nft_orderbook", cats()),
            ],
            json!({
                "contract_address": CONTRACT,
                "token_id": ITEM,
                "order_hash": "<offers[1].order_hash from call 2>",
                "protocol_address": "<offers[1].protocol_address from call 2>",
            }),
        ),
        "nft_snipe_manage" => alone(
            json!({ "operation": "create", "collection_slug": "sandbox-drop", "max_rank": 5, "budget_eth": "0.01" }),
        ),
        _ => return None,
    })
}

fn buy_meme() -> EarlierCall {
    call("Buy some MEME.", "token_buy", json!({ "command": "buy $25 of MEME" }))
}

fn offer() -> Value {
    json!({ "collection_slug": "sandbox-cats", "price_eth": "0.008" })
}

fn call(purpose: &'static str, tool: &'static str, arguments: Value) -> EarlierCall {
    EarlierCall { purpose, tool, arguments, stays_unsigned: false }
}

fn after(earlier: impl Into<Vec<EarlierCall>>, arguments: Value) -> Example {
    Example { earlier: earlier.into(), arguments }
}

fn alone(arguments: Value) -> Example {
    Example { earlier: Vec::new(), arguments }
}
