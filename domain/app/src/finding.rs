//! Finds what an operator has named, in the console or at the command line.

use countersign_rules::{
    address::Address,
    ids::CustomerId,
    refusal::{ErrorCode, Refusal},
    sought::Sought,
    text::quoted,
};
use countersign_store::{
    Pool,
    accounts::customers,
    operating::{
        actions::{self, Among},
        suspensions,
    },
};

/// By any of their wallets, or by their id.
pub async fn customer(pool: &Pool, text: &str) -> Result<CustomerId, Refusal> {
    if Address::is_attempted(text) {
        return owner_of(pool, text.parse()?).await;
    }
    let id = text.parse().map_err(|_| {
        ErrorCode::InvalidInput.because(format!("{} is neither a wallet nor a customer's id.", quoted(text)))
    })?;
    let found = suspensions::customers(pool, Some(id)).await?.pop();
    found
        .map(|found| found.id)
        .ok_or_else(|| ErrorCode::NotFound.because(format!("No customer has the id {id}.")))
}

pub async fn owner_of(pool: &Pool, wallet: Address) -> Result<CustomerId, Refusal> {
    customers::find_any(pool, wallet)
        .await?
        .ok_or_else(|| ErrorCode::NotFound.because(format!("No customer has signed in with {wallet}.")))
}

/// Each customer once, however many of their wallets are named.
pub async fn allow_list(pool: &Pool, names: &[String]) -> Result<Vec<CustomerId>, Refusal> {
    let mut allowed = Vec::new();
    for name in names.iter().filter(|name| !name.trim().is_empty()) {
        let id = customer(pool, name).await.map_err(|refusal| match refusal.error {
            ErrorCode::NotFound if Address::is_attempted(name) => ErrorCode::NotFound.because(format!(
                "{} An allow-list holds accounts, and that wallet has none yet. Sign in with it once at /account, which works while every flag is off, and then set the flag again. Nothing was changed.",
                refusal.message
            )),
            _ => refusal,
        })?;
        if !allowed.contains(&id) {
            allowed.push(id);
        }
    }
    Ok(allowed)
}

pub async fn actions_of(pool: &Pool, sought: &Sought) -> Result<Among, Refusal> {
    let unknown = || {
        ErrorCode::InvalidInput.because(
            "Give a customer's wallet, a transaction's hash, or the id of a customer, a client, a connection, an action or a request.",
        )
    };
    Ok(match sought {
        Sought::Anything => Among::All,
        Sought::Address(wallet) => Among::Customer(owner_of(pool, *wallet).await?),
        Sought::Customer(id) => Among::Customer(*id),
        Sought::Connection(id) => Among::Connections(vec![*id]),
        Sought::Name(client) => {
            Among::Connections(actions::connections_of(pool, client).await?.ok_or_else(unknown)?)
        }
        Sought::Operators | Sought::Admin(_) => return Err(unknown()),
        Sought::Action(_) | Sought::Run(_) | Sought::Request(_) | Sought::Transaction(_) => {
            Among::Actions(actions::named_by(pool, sought).await?)
        }
    })
}
