//! Effects as clients and the signing page see them: with symbols, display units and dollar values.

use alloy_primitives::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::Address,
    amount::{Amount, Bps, briefly},
    asset::{ChainKey, counted, label},
    number::in_thousands,
    reader::Reader,
    text::quoted,
    usd::Usd,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub effects: Vec<Effect>,
    pub approvals: Vec<ApprovalEffect>,
    pub network_fee: Option<NetworkFee>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launched: Option<Address>,
    /// Of each chain's native coin, when it happened. Gains are later worked out from it.
    #[serde(default, skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub coin_prices: std::collections::BTreeMap<ChainKey, crate::usd::Price>,
}

/// Besides a trade's own costs. A feed can be half a percent off, and each side may have one.
const PRICE_LEEWAY: Bps = Bps(100);

impl Report {
    /// Whether the tokens that leave and those that arrive differ in value by more than `costs` explain.
    pub fn is_lopsided(&self, costs: Bps) -> bool {
        let worth = |direction| {
            let side = self.effects.iter().filter(|it| it.direction == direction && it.token_id.is_none());
            Amount::from(side.filter_map(|it| it.usd_value).sum::<Usd>().0)
        };
        let (paid, received) = (worth(Direction::Out), worth(Direction::In));
        let fair = paid.less(costs);
        !(paid.is_zero()
            || received.is_zero()
            || (fair.less(PRICE_LEEWAY)..=paid.plus(PRICE_LEEWAY)).contains(&received))
    }

    /// With what was then done on another chain, whose network fee it takes.
    pub fn followed_by(self, later: Self) -> Self {
        Self {
            effects: [self.effects, later.effects].concat(),
            approvals: [self.approvals, later.approvals].concat(),
            coin_prices: self.coin_prices.into_iter().chain(later.coin_prices).collect(),
            ..later
        }
    }
}

/// A call to a contract, as far as it can be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct DecodedCall {
    pub contract: Address,
    /// Its signature. The name is only a label: a contract can do anything under any name.
    pub function: Option<String>,
    pub arguments: Vec<Argument>,
    #[schemars(with = "String")]
    #[ts(type = "string")]
    pub data: Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Argument {
    /// Empty if it has none.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// A number is in raw units; a list is JSON.
    pub value: String,
}

impl DecodedCall {
    pub fn unknown(contract: Address, data: Bytes) -> Self {
        Self { contract, function: None, arguments: Vec::new(), data }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Out,
    In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Simulated,
    Actual,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Effect {
    pub direction: Direction,
    pub chain: ChainKey,
    pub symbol: String,
    /// The token's contract; null for the native coin.
    pub token: Option<Address>,
    /// Set for an NFT, whose `symbol` is its collection's name: its id, or "any" while it is not known which.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub token_id: Option<String>,
    pub verified: bool,
    /// Exact, in display units.
    pub amount: String,
    pub raw_amount: Amount,
    /// Set for a stock token: the shares in one token. Amounts are then in shares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub multiplier: Option<String>,
    pub usd_value: Option<Usd>,
    /// While simulated: the most that may leave, or the least that must arrive.
    pub limit: Option<String>,
    /// Who gets what leaves, when it is sent to somebody.
    pub recipient: Option<Address>,
    pub recipient_name: Option<String>,
    /// What the recipient gets, where the token keeps a part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub delivered: Option<String>,
    pub basis: Basis,
}

/// More of one collection, or more payments, are counted and not named.
const MOST_ITEMS_NAMED: usize = 5;

impl Effect {
    pub const ANY_ITEM: &str = "any";

    /// "pays about 0.00833333 ETH ($25.00) and receives …", or its past tense for what has happened.
    pub fn describe_all(effects: &[Self]) -> String {
        if effects.len() > MOST_ITEMS_NAMED
            && effects.iter().all(|effect| effect.recipient.is_some() && effect.token_id.is_none())
        {
            let verb = if effects[0].basis == Basis::Actual { "made" } else { "makes" };
            let value = effects.iter().map(|effect| effect.usd_value).sum::<Option<Usd>>();
            return format!(
                "{verb} {} payments{}",
                effects.len(),
                value.map(|value| format!(" (${value})")).unwrap_or_default()
            );
        }
        let are_alike = |one: &Self, other: &Self| {
            one.token_id.is_some()
                && (one.direction, one.token, one.recipient)
                    == (other.direction, other.token, other.recipient)
        };
        let spans_chains = effects.iter().any(|effect| effect.chain != effects[0].chain);
        let describe = |alike: &[Self]| match spans_chains {
            true => format!("{} on {}", alike[0].describe(alike), alike[0].chain),
            false => alike[0].describe(alike),
        };
        effects.chunk_by(are_alike).map(describe).collect::<Vec<_>>().join(" and ")
    }

    fn describe_items(&self, items: &[Self]) -> String {
        let collection = label(&self.symbol, self.token, self.verified);
        let named = |item: &Self| match (item.token_id.as_deref().unwrap_or_default(), &*item.amount) {
            (id, "1") => format!("#{id}"),
            (id, amount) => format!("#{id} ({amount} of it)"),
        };
        match items.len() {
            _ if self.token_id.as_deref() == Some(Self::ANY_ITEM) => match &*self.amount {
                "1" => format!("an item of {collection}"),
                count => format!("{count} items of {collection}"),
            },
            ..=MOST_ITEMS_NAMED => {
                format!("{collection} {}", items.iter().map(named).collect::<Vec<_>>().join(", "))
            }
            count => format!("{count} items of {collection}"),
        }
    }

    fn describe(&self, alike: &[Self]) -> String {
        let is_item = self.token_id.is_some();
        let verb = match (self.direction, self.recipient, self.basis) {
            (Direction::Out, None, Basis::Simulated) if is_item => "sells",
            (Direction::Out, None, Basis::Actual) if is_item => "sold",
            (Direction::In, _, Basis::Simulated) => "receives",
            (Direction::In, _, Basis::Actual) => "received",
            (Direction::Out, None, Basis::Simulated) => "pays",
            (Direction::Out, None, Basis::Actual) => "paid",
            (Direction::Out, Some(_), Basis::Simulated) => "sends",
            (Direction::Out, Some(_), Basis::Actual) => "sent",
        };
        let brief = |amount: &String| amount.parse().map_or_else(|_| amount.clone(), |exact| briefly(&exact));
        let what = if is_item {
            self.describe_items(alike)
        } else {
            counted(
                &brief(&self.amount),
                self.multiplier.is_some(),
                &label(&self.symbol, self.token, self.verified),
            )
        };
        let part =
            self.delivered.as_ref().map(|amount| format!(", who gets {}", brief(amount))).unwrap_or_default();
        let value =
            self.usd_value.filter(|_| !is_item).map(|value| format!(" (${value})")).unwrap_or_default();
        let to = self.recipient.map(|recipient| format!(" to {recipient}")).unwrap_or_default();
        format!("{verb} {what}{value}{to}{part}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ApprovalEffect {
    pub chain: ChainKey,
    pub symbol: String,
    pub token: Option<Address>,
    /// Set when one NFT is approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub token_id: Option<String>,
    pub spender: Address,
    pub spender_name: Option<String>,
    /// In display units, or "unlimited"; "all" for every NFT of a collection.
    pub amount: String,
    pub basis: Basis,
}

impl ApprovalEffect {
    pub const ALL_ITEMS: &str = "all";

    pub fn describe(&self) -> String {
        let spender = self.spender_name.clone().unwrap_or_else(|| self.spender.to_string());
        let symbol = quoted(&self.symbol);
        match (&self.token_id, &*self.amount) {
            (Some(id), _) => format!("{spender} to take {symbol} #{id}"),
            (None, Self::ALL_ITEMS) => format!("{spender} to take every item of {symbol}"),
            (None, amount) => format!("{spender} to spend {} {symbol}", in_thousands(amount)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct NetworkFee {
    pub symbol: String,
    pub amount: String,
    pub usd_value: Option<Usd>,
    pub basis: Basis,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Warning {
    pub code: String,
    pub message: String,
    /// What a page says instead, where the message names a tool, a field or an id. It is stored, and never sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    #[ts(skip)]
    for_people: Option<Box<str>>,
}

impl Warning {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), for_people: None }
    }

    pub fn or_to_people(self, message: impl Into<Box<str>>) -> Self {
        Self { for_people: Some(message.into()), ..self }
    }

    pub fn told_to(&self, reader: Reader) -> Self {
        Self::new(&self.code, reader.choose(&self.message, self.for_people.as_deref()))
    }
}
