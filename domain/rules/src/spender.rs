//! A spender is an account whose key the worker holds, and which acts for a wallet under its grants. In one
//! transaction it pulls what a step spends, does what the step does, and has the result delivered to the wallet.

use serde::{Deserialize, Serialize};

use crate::{
    address::Address,
    amount::Amount,
    asset::Asset,
    plan::{Call, NativeTrail},
};

/// How a spender would do a step. A step without one can only be sent by the wallet itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Handling {
    pub pulls: Vec<Pull>,
    /// Made by the spender after the pulls.
    pub calls: Vec<Call>,
    /// A router that funds pass through. Anyone can take what stays there.
    pub router: Option<Address>,
    /// Set if the last of `calls` is not like the step's own: how to read its receipt.
    pub trail: Option<NativeTrail>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pull {
    pub asset: Asset,
    pub amount: Amount,
    /// Without it, to the spender.
    pub to: Option<Address>,
}

/// Of a step that a spender sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BySpender {
    pub spender: Address,
    pub deed: Deed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Gives the spender the code that makes several calls in one transaction (EIP-7702). That takes two nonces.
    Upgrade {
        delegate: Address,
    },
    Batch(Batch),
    /// Sends this much of the gas float back to the wallet.
    ReturnFloat(Amount),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The call that matters, without its data. The effects are read as if the wallet had made it.
    pub act: Call,
    pub router: Option<Address>,
    /// What it pulls for the gas float besides: the native coin, or its wrapped form.
    pub refill: Option<(Asset, Amount)>,
    /// It cannot go through in the same chain as a retry of it.
    pub is_guarded: bool,
}

impl Handling {
    /// The spender takes what the calls spend, and makes them.
    pub fn through_spender(pulls: impl IntoIterator<Item = (Asset, Amount)>, calls: Vec<Call>) -> Self {
        let pulls = pulls.into_iter().map(|(asset, amount)| Pull { asset, amount, to: None }).collect();
        Self { pulls, calls, router: None, trail: None }
    }

    /// Straight from the wallet to the recipient.
    pub fn payment(asset: Asset, amount: Amount, to: Address) -> Self {
        Self {
            pulls: vec![Pull { asset, amount, to: Some(to) }],
            calls: Vec::new(),
            router: None,
            trail: None,
        }
    }
}

impl BySpender {
    pub fn batch(&self) -> Option<&Batch> {
        if let Deed::Batch(batch) = &self.deed { Some(batch) } else { None }
    }

    /// Whose code the spender takes on.
    pub fn upgrade(&self) -> Option<Address> {
        if let Deed::Upgrade { delegate } = self.deed { Some(delegate) } else { None }
    }

    /// The float is the wallet's own money, so what moves between the two is no effect. This gives what the wallet's
    /// `balance` of that asset would have been after the step, had the float been left alone.
    pub fn but_for_float(&self, asset: Asset, balance: Amount) -> Amount {
        match self.deed {
            Deed::Batch(Batch { refill: Some((pulled, amount)), .. }) if pulled == asset => {
                balance.saturating_add(amount)
            }
            Deed::ReturnFloat(amount) if asset == Asset::Native => balance.saturating_sub(amount),
            _ => balance,
        }
    }
}
