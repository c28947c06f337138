//! Whom a transfer goes to.

use countersign_providers::ens;
use countersign_rules::{
    address::Address,
    amount::AskedAmount,
    asset::Token,
    recipient::{Alias, Book, ChainClaim, Link, Name, Recipient},
    refusal::{ErrorCode, Refusal},
    text::quoted,
    x::Handle,
};
use countersign_store::accounts::{
    address_book::{self, Entry},
    customers, x,
};

use serde_json::{Value, json};

use crate::Call;

/// Puts its address beside an ENS name in a new request. The name's owner can point it elsewhere at any time, so it is
/// looked up only here, and the title, the checks and the payment all have that one answer.
pub async fn freeze(call: &Call<'_>, fields: &mut Value) -> Result<(), Refusal> {
    let Some(payments) = fields.get_mut("transfers").and_then(Value::as_array_mut) else {
        return freeze_one(call, fields).await;
    };
    let freezing = payments
        .iter_mut()
        .take(countersign_rules::payment_file::MOST_PAYMENTS)
        .map(|payment| freeze_one(call, payment));
    super::tokens::batch_transfer::numbered(futures::future::join_all(Vec::from_iter(freezing)).await)
        .map(drop)
}

async fn freeze_one(call: &Call<'_>, fields: &mut Value) -> Result<(), Refusal> {
    let (name, claimed) = match fields.get("recipient").and_then(|text| text.as_str()?.parse().ok()) {
        Some(Recipient::Name(name)) if alias_for(call, &name).await?.is_none() => (name, None),
        Some(Recipient::Resolved(name, address)) => (name, Some(address)),
        _ => return Ok(()),
    };
    let (name, address) = look_up(call, &name).await.map_err(|refusal| refusal.at("recipient"))?;
    if let Some(claimed) = claimed.filter(|claimed| *claimed != address) {
        return Err(ErrorCode::NeedsClarification.because(format!(
            "{} stands for {address} on {}, and not for {claimed}. Ask the person which they mean.",
            quoted(name.as_str()),
            call.chain.info.name
        )));
    }
    fields["recipient"] = json!(Recipient::Resolved(name, address));
    Ok(())
}

/// A payment link may ask for a token and an amount. `sent` is `None` for anything but a token.
pub fn require_fit(recipient: &Recipient, sent: Option<(&Token, &AskedAmount)>) -> Result<(), Refusal> {
    if let Recipient::Link(link) = recipient { link.require_fit(sent) } else { Ok(()) }
}

/// Also gives the recipient as it should be told: the alias as the address book spells it. `contract` is that of what is sent.
pub async fn resolve(
    call: &Call<'_>,
    recipient: &Recipient,
    contract: Option<Address>,
) -> Result<(Address, Recipient), Refusal> {
    let (to, told) = match recipient {
        Recipient::Address(address) => (*address, recipient.clone()),
        Recipient::X(handle) => (wallet_of(call, handle).await?, recipient.clone()),
        Recipient::Alias(alias) => in_book(call, alias).await?,
        // Any other has been frozen, so this one's alias has been removed since.
        Recipient::Name(name) => in_book(call, &name.as_str().parse()?).await?,
        Recipient::Resolved(_, address) => (*address, recipient.clone()),
        Recipient::Link(link) => (require_own_chain(call, link)?, Recipient::Address(link.to)),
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

async fn book(call: &Call<'_>) -> Result<Book, Refusal> {
    let entries = match call.address_book {
        Some(entries) => entries,
        None => &address_book::list(call.pool(), call.caller.customer).await?,
    };
    Ok(entries.iter().map(Entry::contact).collect())
}

async fn in_book(call: &Call<'_>, alias: &Alias) -> Result<(Address, Recipient), Refusal> {
    let book = book(call).await?;
    let contact = book.find(alias, call.chain.info.chain_id)?;
    Ok((contact.address, Recipient::Alias(contact.alias.clone())))
}

/// The address book comes before ENS, and so does its question about a name that only looks like one of its own.
async fn alias_for(call: &Call<'_>, name: &Name) -> Result<Option<Alias>, Refusal> {
    let book = book(call).await?;
    Ok(name.as_str().parse().ok().filter(|alias| book.has_one_like(alias)))
}

async fn look_up(call: &Call<'_>, typed: &Name) -> Result<(Name, Address), Refusal> {
    let registry =
        call.market().chains.iter().find(|chain| chain.is_configured() && chain.info.ens_resolver.is_some());
    let registry = registry.ok_or_else(|| {
        ErrorCode::InvalidInput.because(format!(
            "The address book has no alias {}, and this server does not look up ENS names, since Ethereum is not set up on it. Ask the person for the address.",
            quoted(typed.as_str())
        ))
    })?;
    let (name, paying) = (ens::normalised(typed).await?, &call.chain.info);
    let finding = registry
        .at_one_block(0, Box::pin(registry.address_of(&name, paying, &call.services.settings.fetcher)));
    let address = registry.unless_down(finding).await?.ok_or_else(|| {
        ErrorCode::NeedsClarification.because(format!(
            "{} has no address for {} in ENS, and one for another chain may be nobody's here. Ask the person for the address.",
            quoted(name.as_str()),
            paying.name
        ))
    })?;
    Ok((name, address))
}

fn require_own_chain(call: &Call<'_>, link: &Link) -> Result<Address, Refusal> {
    let Some(claim) = &link.chain else {
        // By EIP-681 it is for whichever chain the payer has chosen, and the default one may be nobody's choice.
        if call.chain.key() != call.market().chains.default_chain().key() {
            return Ok(link.to);
        }
        return Err(ErrorCode::NeedsClarification
            .because(format!(
                "The link names no chain, and such a link usually means Ethereum. Give the chain that is meant, or the bare address to pay on {}.",
                call.chain.info.name
            ))
            .at("recipient"));
    };
    let named = call.market().chains.iter().find(|chain| match claim {
        ChainClaim::Id(id) => id.is(chain.info.chain_id),
        ChainClaim::ShortName(short) => {
            chain.info.short_names.contains(short) || chain.key().as_str() == short
        }
    });
    let (there, advice) = match (named, claim) {
        (Some(chain), _) if chain.key() == call.chain.key() => return Ok(link.to),
        (Some(chain), _) => {
            (chain.info.name.clone(), format!("To pay there, give the chain {}.", chain.key()))
        }
        (None, ChainClaim::Id(id)) => {
            (format!("chain {id}"), "Ask the person for an address here.".to_owned())
        }
        (None, ChainClaim::ShortName(short)) => {
            (format!("the chain {}", quoted(short)), "Ask the person for an address here.".to_owned())
        }
    };
    Err(ErrorCode::InvalidInput
        .because(format!(
            "The recipient is on {there}, and this would pay on {}. {advice}",
            call.chain.info.name
        ))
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
