//! What the signer is shown of a plan besides its effects. No rule depends on any of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{amount::Bps, asset::ChainKey, number::Number, report::Effect};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Particulars {
    pub bridge_fee: Option<BridgeFee>,
    pub launch: Option<LaunchTerms>,
    pub sequel: Option<Sequel>,
    /// All of the action's, done or not, in their order. Pages get them with the action.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub label: String,
    pub recipient: Option<crate::address::Address>,
    /// What the recipient gets. `None` for the native coin.
    pub token: Option<crate::address::Address>,
    pub memo: Option<crate::memo::Memo>,
}

/// What the bridge keeps of a deposit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BridgeFee {
    /// In display units.
    pub amount: String,
    pub symbol: String,
    pub share_bps: Bps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LaunchTerms {
    pub supply: Number,
    pub market_cap_usd: Number,
}

/// The purchase that follows a bridge, as it looks now. It is planned, simulated and signed once the funds have arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Sequel {
    pub chain: ChainKey,
    pub steps: Vec<String>,
    pub effects: Vec<Effect>,
    /// What the purchase costs, such as "0.015 ETH".
    pub price: String,
}
