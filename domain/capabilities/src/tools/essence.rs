//! What a request for an action comes to, so that a repeat is known in any spelling.

use countersign_market::nfts::{Naming, Reach};
use countersign_providers::{Chain, foreign::Function};
use countersign_rules::{
    amount::AskedAmount, asset::TokenName, policy::DEFAULT_SLIPPAGE, recipient::Recipient, refusal::Refusal,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{recipients, tokens::token_bridge::ChainName};
use crate::{Call, arguments::Object};

const SWAP: &str = "token_swap";
const TOKEN_FIELDS: [&str; 4] = ["token", "from_token", "to_token", "payment_token"];

/// A hash of the request with each name replaced by what it names. Amounts stay as they were asked for: "$25" and
/// "half" are the same request at any price or balance. `origin` is the chain that the funds leave.
pub async fn of(call: &Call<'_>, origin: &Chain, tool: &str, fields: &Value) -> Result<Vec<u8>, Refusal> {
    let mut fields = fields.as_object().cloned().unwrap_or_default();
    let tool = as_swap(tool, &mut fields, origin);
    name_chains(call, origin, &mut fields)?;
    name_tokens_and_recipient(call, origin, &mut fields).await?;
    for list in ["transfers", "targets"] {
        let Some(parts) = take::<Vec<Object>>(&mut fields, list)? else { continue };
        let mut named = Vec::new();
        for mut part in parts {
            name_tokens_and_recipient(call, origin, &mut part).await?;
            part.sort_keys();
            named.push(json!(part).to_string());
        }
        named.sort();
        fields.insert(list.into(), json!(named));
    }
    if let Some(slug) = take::<String>(&mut fields, "collection_slug")?
        && !fields.contains_key("contract_address")
    {
        let known = call.market().collection(call.chain, Naming::Slug(&slug), Reach::Outside).await?;
        fields.insert("contract_address".into(), json!(known.contract_address));
    }
    let arguments: Vec<String> = take(&mut fields, "args")?.unwrap_or_default();
    if let Some(function) = take::<String>(&mut fields, "function")? {
        fields.insert("data".into(), json!(Function::with_arguments(&function, &arguments)?.1));
    }
    // It only says when the call needs a link.
    fields.shift_remove("max_spend");
    fields.sort_keys();
    Ok(Sha256::digest(json!([tool, call.wallet.address, fields]).to_string().to_lowercase()).to_vec())
}

/// A buy and a sale are swaps whose fields have other names.
fn as_swap<'a>(tool: &'a str, fields: &mut Object, chain: &Chain) -> &'a str {
    let sides = match tool {
        "token_buy" => ["pay_with", "token"],
        "token_sell" => ["token", "receive_token"],
        SWAP => ["from_token", "to_token"],
        _ => return tool,
    };
    let coin = json!(chain.info.native.symbol);
    let unnamed = if sides.iter().any(|side| fields.get(*side) == Some(&coin)) {
        json!(chain.info.stablecoin)
    } else {
        coin
    };
    for (given, side) in sides.into_iter().zip(["from_token", "to_token"]) {
        let token = fields.shift_remove(given).unwrap_or_else(|| unnamed.clone());
        fields.insert(side.into(), token);
    }
    fields.entry("slippage_bps").or_insert_with(|| json!(DEFAULT_SLIPPAGE));
    SWAP
}

fn name_chains(call: &Call<'_>, origin: &Chain, fields: &mut Object) -> Result<(), Refusal> {
    let destination = match take::<ChainName>(fields, "to_chain")? {
        Some(name) => {
            // It is a token of the other chain, and the same money crosses whatever it arrives as.
            fields.shift_remove("to_token");
            name.chain(call, "to_chain")?
        }
        None => call.chain,
    };
    fields.shift_remove("source_chain");
    fields.insert("from_chain".into(), json!(origin.key()));
    fields.insert("to_chain".into(), json!(destination.key()));
    Ok(())
}

async fn name_tokens_and_recipient(
    call: &Call<'_>,
    chain: &Chain,
    fields: &mut Object,
) -> Result<(), Refusal> {
    // The same payment is a repeat whatever it is said to be for.
    fields.shift_remove("memo");
    if let Some(recipient) = take::<Recipient>(fields, "recipient")? {
        fields.insert("recipient".into(), json!(recipients::resolve(call, &recipient, None).await?.0));
    }
    for field in TOKEN_FIELDS {
        let name = match take::<TokenName>(fields, field)? {
            Some(symbol @ TokenName::Symbol(_)) => match call.market().resolve(chain, &symbol).await {
                // The native coin is left out, as it is wherever it is the default.
                Ok(token) => token.asset.contract().map(TokenName::Address),
                Err(refusal) if refusal.error.is_transient() => return Err(refusal),
                // The tool has understood it in a way of its own, as a launch of the wallet's.
                Err(_) => Some(symbol),
            },
            address => address,
        };
        fields.extend(name.map(|name| (field.to_owned(), json!(name))));
    }
    let spent = fields.get("from_token").or(fields.get("token"));
    let spends_dollars = chain.info.stablecoins().any(|stablecoin| spent == Some(&json!(stablecoin)));
    if let Some(asked) = take::<AskedAmount>(fields, "amount")? {
        let amount = match asked {
            AskedAmount::Dollars(number) if spends_dollars => AskedAmount::Units(number),
            asked => asked,
        };
        fields.insert("amount".into(), json!(amount));
    }
    Ok(())
}

/// The tool has read these fields already, so one that cannot be read is a fault of ours.
fn take<T: DeserializeOwned>(fields: &mut Object, field: &str) -> Result<Option<T>, Refusal> {
    fields.shift_remove(field).map(serde_json::from_value).transpose().map_err(Refusal::internal)
}
