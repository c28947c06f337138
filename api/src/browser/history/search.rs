//! What the words in History's search field stand for.

use countersign_rules::{
    address::{Address, Hash},
    ids::{ActionId, CustomerId},
    recipient::Alias,
    refusal::Refusal,
    text::{clean, folded},
};
use countersign_store::{
    Pool,
    accounts::{address_book, connections},
    actions::history::{self, Search},
};

/// Each is looked for in every action. Words that fit more names than this single out nobody.
const MOST_NAMES: usize = 20;
/// With its `0x`.
const SHORTEST_ADDRESS: usize = 6;

/// `None` if nothing was typed.
pub async fn understand(pool: &Pool, customer: CustomerId, typed: &str) -> Result<Option<Search>, Refusal> {
    let typed = clean(typed, 200);
    let words = out_of_link(&typed).to_owned();
    if words.is_empty() {
        return Ok(None);
    }
    if let Ok(hash) = words.parse::<Hash>() {
        return Ok(Some(Search::Actions(history::with_transaction(pool, hash).await?)));
    }
    if let Ok(action) = words.parse::<ActionId>() {
        return Ok(Some(Search::Actions(vec![action])));
    }
    let mut addresses = addresses_named(pool, customer, &words).await?;
    addresses.extend(
        (Address::is_attempted(&words) && words.len() >= SHORTEST_ADDRESS).then(|| words.to_lowercase()),
    );
    let (askers, name) = (connections::list_all(pool, customer).await?, folded(&words));
    let named = askers.iter().filter(|asker| folded(&super::asked_by(&asker.requester)).contains(&name));
    Ok(Some(Search::Text { words, addresses, connections: named.map(|asker| asker.id).collect() }))
}

/// The hash or the address in a link to a block explorer.
fn out_of_link(text: &str) -> &str {
    let mut parts = text.split(['/', '?', '#']);
    parts.find(|part| text.contains("://") && Address::is_attempted(part)).unwrap_or(text)
}

/// Of the names in the address book that have those words, the closest first.
async fn addresses_named(pool: &Pool, customer: CustomerId, words: &str) -> Result<Vec<String>, Refusal> {
    let Ok(sought) = words.parse::<Alias>().map(|alias| folded(&alias.to_string())) else {
        return Ok(Vec::new());
    };
    let mut named = address_book::list(pool, customer).await?;
    named.retain(|entry| folded(&entry.alias.to_string()).contains(&sought));
    named.sort_by_key(|entry| entry.alias.to_string().len());
    Ok(named.iter().take(MOST_NAMES).map(|entry| entry.address.to_string().to_lowercase()).collect())
}
