//! A firing is an ordinary action, asked for in the name of the connection that its mandate acts under.

use std::collections::HashMap;

use countersign_rules::{
    asset::{Asset, Token},
    custody::Custody,
    mandate::{Firing, Kind, Leg, Mandate, Surroundings, Terms},
    nft::coins,
    origin::Origin,
    refusal::Refusal,
};
use countersign_store::queue::accepting::NewRequest;
use serde_json::json;

use crate::{
    registry::write,
    submit::{Asker, Request},
    tools::Trade,
};

/// `today` has tokens as they are now, since a stock's shares may have split. `is_tried_again` is for a snipe's listing.
pub fn request(
    mandate: &Mandate,
    around: &Surroundings,
    firing: &Firing,
    today: &HashMap<Asset, Token>,
    is_tried_again: bool,
) -> Result<NewRequest, Refusal> {
    let current = |token: &Token| today.get(&token.asset).unwrap_or(token).clone();
    let (mut id, mut intent) = (format!("{}:{}", mandate.name(), firing.ordinal), None);
    let (tool, title, fields) = match (&mandate.terms, firing.order_hash.zip(firing.token_id)) {
        (Terms::Order(order), _) => {
            let (pay, receive) = (current(&order.pay), current(&order.receive));
            let name = match (order.kind(), firing.leg) {
                (Kind::Bracket, Leg::Limit) => "Take-profit",
                (Kind::Bracket | Kind::StopLoss, _) => "Stop-loss",
                (Kind::TrailingStop, _) => "Trailing stop",
                (Kind::Recurring, _) => "Recurring order",
                _ => "Limit order",
            };
            let title = format!("{name}: swap {} for {}", pay.describe(firing.amount), receive.label());
            // Only for the record. The action is planned from its intent.
            let fields = json!({ "amount": pay.display(firing.amount), "from_token": pay.name_for_tools(), "to_token": receive.name_for_tools() });
            let trade =
                Trade::of(pay, receive, firing.amount, order.slippage, firing.least.unwrap_or_default());
            // A stop has to get out while the price is falling, which is worth more than a sandwich can take.
            let trade = trade.tightened(order.may_tighten && firing.leg != Leg::Stop);
            let wraps = mandate.wraps() && around.custody != Some(Custody::Permitted);
            intent = Some(write(trade.paid_wrapped(wraps.then_some(firing.wrapped)))?);
            ("token_swap", title, fields)
        }
        (Terms::Transfer(transfer), _) => {
            let (token, to) =
                (current(&transfer.token), transfer.name.clone().unwrap_or_else(|| transfer.to.to_string()));
            let title = format!("Recurring transfer: send {} to {to}", token.describe(firing.amount));
            (
                "token_transfer",
                title,
                json!({ "amount": token.display(firing.amount), "recipient": transfer.to, "token": token.name_for_tools() }),
            )
        }
        (Terms::Snipe(snipe), Some((listing, token_id))) => {
            id = format!("{}:{listing}", mandate.name());
            if is_tried_again {
                id = format!("{id}:{}", firing.ordinal);
            }
            let (price, item) = (coins(firing.amount), snipe.collection.label_items(&[token_id]));
            let fields = json!({ "contract_address": snipe.collection.contract_address, "max_price_eth": price, "token_id": token_id });
            ("nft_buy", format!("Snipe {item} for at most {price} {}", snipe.unit.symbol), fields)
        }
        _ => return Err(Refusal::internal("a mandate fired that makes no request of its own")),
    };
    let asker = Asker {
        customer: mandate.customer_id,
        connection: mandate.acting_connection_id,
        chain: &mandate.chain,
        wallet: mandate.wallet,
        is_default_wallet: around.is_default_wallet,
        custody: around.custody.ok_or_else(|| Refusal::internal("a mandate with no wallet fired"))?,
        spender: around.spender,
        is_dry_run: false,
    };
    let request = Request {
        origin: Origin::Mandate,
        tool,
        fields,
        client_request_id: Some(&id.parse()?),
        title: Some(&title),
        first_chain: None,
        asked: None,
        intent,
    };
    request.for_queue(&asker)
}
