//! What people ask for and this server cannot do. No answer to a question could help, so a client is told to stop.

use crate::refusal::{ErrorCode, Refusal};

/// Each with the words, in lower case, that ask for it.
pub const FEATURES: [(&str, &[&str]); 6] = [
    (
        "stake, lend or earn yield",
        &["stake", "staking", "unstake", "lend", "lending", "yield", "apy", "farm"],
    ),
    (
        "borrow, sell short or trade with leverage",
        &["borrow", "loan", "short", "leverage", "leveraged", "margin", "perp", "perps", "futures"],
    ),
    ("trade options", &["options", "puts"]),
    ("add liquidity to a pool", &["lp"]),
    ("move money to or from a bank or a card", &["bank", "paypal", "venmo", "iban", "fiat"]),
    ("predict prices", &["predict", "prediction", "forecast"]),
];

/// What no one word asks for.
pub const OTHERS: [&str; 3] = [
    "sign a message, or sign in to a site",
    "loosen a limit or sign for the person",
    "follow another wallet's trades, or act on anything but a price or a time",
];

pub fn refusal<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Refusal> {
    let (what, _) = words.find_map(|word| FEATURES.iter().find(|(_, asking)| asking.contains(&word)))?;
    Some(
        ErrorCode::Unsupported
            .because(format!("This server cannot {what}. Nothing was done. Tell the person so.")),
    )
}
