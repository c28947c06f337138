//! Whom a transfer goes to.

use countersign_rules::{
    address::Address,
    recipient::{Book, Recipient},
    refusal::{ErrorCode, Refusal},
    x::Handle,
};
use countersign_store::accounts::{
    address_book::{self, Entry},
    customers, x,
};

use crate::Call;

/// Also gives the recipient as it should be told: the alias as the address book spells it. `contract` is that of what is sent.
pub async fn resolve(
    call: &Call<'_>,
    recipient: &Recipient,
    contract: Option<Address>,
) -> Result<(Address, Recipient), Refusal> {
    let (to, told) = match recipient {
        Recipient::Address(address) => (*address, recipient.clone()),
        Recipient::X(handle) => (wallet_of(call, handle).await?, recipient.clone()),
        Recipient::Alias(alias) => {
            let entries = match call.address_book {
                Some(entries) => entries,
                None => &address_book::list(call.pool(), call.caller.customer).await?,
            };
            let book: Book = entries.iter().map(Entry::contact).collect();
            let contact = book.find(alias, call.chain.info.chain_id)?;
            (contact.address, Recipient::Alias(contact.alias.clone()))
        }
    };
    let is_known_token = call
        .market()
        .verified_tokens(call.chain)
        .await?
        .iter()
        .any(|known| known.token.asset.contract() == Some(to));
    let mistake = if to == Address::ZERO {
        "the zero address, where it would be lost"
    } else if contract == Some(to) {
        "the token's own contract, where it would be lost"
    } else if is_known_token || call.chain.info.name_of(to).is_some() {
        "a token's or an exchange's contract, where it would be lost"
    } else if to == call.wallet.address {
        "the sending wallet itself"
    } else {
        return Ok((to, told));
    };
    Err(ErrorCode::InvalidInput
        .because(format!("The recipient is {mistake}. Check the address."))
        .at("recipient"))
}

/// X is asked whose the handle is now, since it may have changed hands. Policy trusts the result no more than any address.
async fn wallet_of(call: &Call<'_>, handle: &Handle) -> Result<Address, Refusal> {
    let x = call.services.settings.x.as_ref().ok_or_else(|| {
        ErrorCode::NotConfigured
            .because("This server cannot look up handles on X. Ask the person for the address.")
    })?;
    let linked = match x.user_named(handle).await? {
        Some(user) => x::account(call.pool(), &user.id).await?,
        None => None,
    };
    let wallets = match linked {
        Some(linked) => customers::wallets(call.pool(), linked.customer_id).await?,
        None => Vec::new(),
    };
    wallets.iter().find(|wallet| wallet.counts_on(call.chain.key())).map(|wallet| wallet.address).ok_or_else(
        || {
            ErrorCode::NeedsClarification
                .because(format!("{handle} is linked to no account here. Ask the person for the address."))
        },
    )
}
