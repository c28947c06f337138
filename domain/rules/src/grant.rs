//! What an owner lets their spender take from their own wallet. The chain enforces it, whatever this server does.

use alloy_primitives::Bytes;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::{Address, Hash},
    amount::Amount,
    asset::{Asset, ChainKey, Token},
    text_form::sql_text,
};

/// A transaction that is signed closer to the expiry than this may be mined after it, and revert at the owner's cost.
const EXPIRY_MARGIN_SECONDS: u64 = 60;
/// About what a swap under a periodic grant uses.
const TRADE_GAS: u64 = 300_000;
/// In trades. A node takes a transaction only if the sender holds about three times its likely fee.
const LEAST_FLOAT: u64 = 4;
const LOW_FLOAT: u64 = 8;
const FULL_FLOAT: u64 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    /// A delegation's own hash, or that of an allowance's chain, token and spender.
    pub id: Hash,
    pub chain: ChainKey,
    pub wallet: Address,
    pub spender: Address,
    pub asset: Asset,
    /// Without it, the grant is a plain allowance: a total, with no refill and no expiry.
    pub periodic: Option<Periodic>,
}

/// An ERC-7715 permission, as its signed caveats have it. Times are Unix times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Periodic {
    /// For each period. Periods are fixed windows that count from `starts_at`.
    pub cap: Amount,
    pub period_seconds: u64,
    pub starts_at: u64,
    /// The first second at which it no longer works.
    pub expires_at: Option<u64>,
    /// The owner ends all of their grants at once by raising this on the chain.
    pub nonce: Option<Amount>,
    /// The signed delegation, as the wallet gave it.
    pub context: Bytes,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GrantState {
    // An allowance that the wallet was asked for, and that the chain does not show.
    Offered,
    Live,
    NeedsFloat,
    // The wallet is not a smart account. The grant works again if it becomes one.
    NotUpgraded,
    Paused,
    // An allowance that is used up looks the same.
    Revoked,
    Expired,
}

sql_text!(GrantState);

/// What the chain says of a grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Standing {
    pub state: GrantState,
    /// Of the allowance, or of this period's cap.
    pub left: Amount,
}

/// A grant as it was last seen, which is enough to foresee a firing.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Cover {
    pub chain: ChainKey,
    pub asset: Asset,
    pub cap: Option<Amount>,
    #[serde(flatten)]
    pub standing: Standing,
}

impl GrantState {
    /// Whoever has the spender's key could use it, now or later.
    pub fn is_in_force(self) -> bool {
        !matches!(self, Self::Offered | Self::Revoked | Self::Expired)
    }

    /// Why it cannot be used, as the end of a sentence that begins with the grant.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Live => None,
            Self::Offered => Some("is not on the chain yet"),
            Self::NeedsFloat => Some("cannot be used until the gas float is topped up"),
            Self::NotUpgraded => Some("cannot be used until the wallet is a smart account on this chain"),
            Self::Paused => Some("cannot be used while its contract is paused"),
            Self::Revoked => Some("has been revoked or used up"),
            Self::Expired => Some("has expired"),
        }
    }
}

impl Standing {
    pub fn ended(state: GrantState) -> Self {
        Self { state, left: Amount::ZERO }
    }

    /// What the grant's contracts say, as it is kept: with the spender's `float`, and after what it `was`.
    pub fn after(self, was: Self, is_allowance: bool, float: Amount, gas_price: Amount) -> Self {
        // A price that hovers must not tell the owner at every turn.
        let least = trades(LEAST_FLOAT + u64::from(was.state == GrantState::NeedsFloat), gas_price);
        match self.state {
            GrantState::Revoked | GrantState::Paused if is_allowance && !was.state.is_in_force() => was,
            GrantState::Live if float < least => Self { state: GrantState::NeedsFloat, ..self },
            _ => self,
        }
    }
}

impl Periodic {
    pub fn has_expired(&self, now: u64) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now)
    }

    /// The most that can still be taken: what is `left`, and a whole cap for each period that begins before the
    /// expiry. `None` if it never expires.
    pub fn most_until_expiry(&self, left: Amount, now: u64) -> Option<Amount> {
        let begun_by =
            |time: u64| time.checked_sub(self.starts_at).map_or(0, |since| since / self.period_seconds + 1);
        let to_come = begun_by(self.expires_at?.saturating_sub(1)).saturating_sub(begun_by(now));
        Some(left.saturating_add(self.cap.times(to_come)))
    }

    pub fn expiry(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp(self.expires_at?.try_into().ok()?, 0)
    }

    /// Such as "a day" or "every 3 hours".
    pub fn period_in_words(&self) -> String {
        let units = [
            (365 * 86_400, "a", "year"),
            (7 * 86_400, "a", "week"),
            (86_400, "a", "day"),
            (3_600, "an", "hour"),
        ];
        let (length, article, name) = units
            .into_iter()
            .find(|(length, ..)| self.period_seconds.is_multiple_of(*length))
            .unwrap_or((1, "a", "second"));
        match self.period_seconds / length {
            1 => format!("{article} {name}"),
            count => format!("every {count} {name}s"),
        }
    }
}

impl Grant {
    /// Such as "100 USDG a day, until 2027-02-01 12:00 UTC".
    pub fn in_words(&self, token: &Token, left: Amount) -> String {
        match &self.periodic {
            Some(periodic) => {
                let end = periodic.expiry().map(|end| format!("until {}", end.format("%Y-%m-%d %H:%M UTC")));
                let end = end.unwrap_or_else(|| "with no end".to_owned());
                format!("{} {}, {end}", token.describe(periodic.cap), periodic.period_in_words())
            }
            None if left.is_unlimited() => format!("any amount of {}, with no end", token.label()),
            None => format!("{} in all, with no end", token.describe(left)),
        }
    }
}

/// A wallet's grants on one chain, less what a plan has drawn from them so far.
pub struct Grants {
    grants: Vec<(Grant, Standing)>,
}

/// Why no grant covers an amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncovered {
    NoGrant,
    Unusable(GrantState),
    OverCap { left: Amount },
}

impl Grants {
    pub fn new(mut grants: Vec<(Grant, Standing)>, now: u64) -> Self {
        for (grant, standing) in &mut grants {
            let is_too_late =
                |periodic: &Periodic| periodic.has_expired(now.saturating_add(EXPIRY_MARGIN_SECONDS));
            if standing.state.is_in_force() && grant.periodic.as_ref().is_some_and(is_too_late) {
                *standing = Standing::ended(GrantState::Expired);
            }
        }
        // What a period leaves unused is lost, and an allowance keeps.
        grants.sort_by_key(|(grant, _)| grant.periodic.is_none());
        Self { grants }
    }

    /// The most that one draw can take.
    pub fn left(&self, asset: Asset) -> Amount {
        best(self.standings(asset)).unwrap_or_default()
    }

    pub fn draw(&mut self, asset: Asset, amount: Amount) -> Result<&Grant, Uncovered> {
        let left = best(self.standings(asset))?;
        let covers = |(grant, standing): &&mut (Grant, Standing)| {
            grant.asset == asset && standing.state == GrantState::Live && standing.left >= amount
        };
        let (grant, standing) = self.grants.iter_mut().find(covers).ok_or(Uncovered::OverCap { left })?;
        standing.left = standing.left.saturating_sub(amount);
        Ok(grant)
    }

    fn standings(&self, asset: Asset) -> impl Iterator<Item = Standing> + Clone {
        self.grants.iter().filter(move |(grant, _)| grant.asset == asset).map(|(_, standing)| *standing)
    }
}

/// The most that any of them has left.
fn best(standings: impl Iterator<Item = Standing> + Clone) -> Result<Amount, Uncovered> {
    let live = standings.clone().filter(|standing| standing.state == GrantState::Live);
    let nearest_to_use = standings.map(|standing| standing.state).max_by_key(|state| state.is_in_force());
    live.map(|standing| standing.left)
        .max()
        .ok_or(nearest_to_use.map_or(Uncovered::NoGrant, Uncovered::Unusable))
}

impl Cover {
    /// What is used of a period's cap says nothing of a later turn, so for one that `recurs` the whole cap counts.
    pub fn check(all: &[Self], token: &Token, amount: Amount, recurs: bool) -> Result<(), Uncovered> {
        let of_token = all.iter().filter(|cover| (&cover.chain, cover.asset) == (&token.chain, token.asset));
        let left = best(of_token.map(|cover| Standing {
            left: cover.cap.filter(|_| recurs).unwrap_or(cover.standing.left),
            ..cover.standing
        }))?;
        if left >= amount { Ok(()) } else { Err(Uncovered::OverCap { left }) }
    }
}

impl Uncovered {
    pub fn in_words(self, token: &Token, needed: Amount) -> String {
        let name = token.label();
        match self {
            Self::NoGrant => format!("The wallet has no grant for {name} on this chain."),
            Self::Unusable(state) => {
                format!("The grant for {name} {}.", state.obstacle().unwrap_or_default())
            }
            Self::OverCap { left } => {
                format!(
                    "It needs {}, and the grant has {} left.",
                    token.describe(needed),
                    token.describe(left)
                )
            }
        }
    }
}

fn trades(count: u64, gas_price: Amount) -> Amount {
    gas_price.times(TRADE_GAS).times(count)
}

/// What fills the spender's gas float, once that has run low. A refill costs half a swap, so it is made seldom.
pub fn refill(float: Amount, gas_price: Amount) -> Option<Amount> {
    (float < trades(LOW_FLOAT, gas_price)).then(|| trades(FULL_FLOAT, gas_price).saturating_sub(float))
}

/// The same, out of what is `available`. Nothing if that would hardly pay for the refill itself.
pub fn refill_within(float: Amount, gas_price: Amount, available: Amount) -> Option<Amount> {
    Some(refill(float, gas_price)?.min(available)).filter(|amount| *amount >= trades(2, gas_price))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: u64 = 86_400;

    fn amount(units: u64) -> Amount {
        u128::from(units).into()
    }

    fn daily(cap: u64, starts_at: u64, expires_at: u64) -> Periodic {
        let expires_at = Some(expires_at);
        Periodic {
            cap: amount(cap),
            period_seconds: DAY,
            starts_at,
            expires_at,
            nonce: None,
            context: Bytes::new(),
        }
    }

    fn live(periodic: Option<Periodic>, left: u64) -> (Grant, Standing) {
        let (id, chain) = (Hash(Default::default()), "robinhood".parse().unwrap());
        let grant = Grant {
            id,
            chain,
            wallet: Address::ZERO,
            spender: Address::DEAD,
            asset: Asset::Native,
            periodic,
        };
        (grant, Standing { state: GrantState::Live, left: amount(left) })
    }

    #[test]
    fn the_most_until_expiry_is_what_a_thief_who_tries_every_second_gets() {
        for period_seconds in 1..6 {
            for (starts_at, now, expires_at) in (1..9).flat_map(|start| {
                (0..12).flat_map(move |now| (now + 1..20).map(move |end| (start, now, end)))
            }) {
                let periodic = Periodic { period_seconds, ..daily(10, starts_at, expires_at) };
                let mut periods = Vec::from_iter(
                    (now.max(starts_at)..expires_at).map(|time| (time - starts_at) / period_seconds),
                );
                periods.dedup();
                let left = amount(if now < starts_at { 0 } else { 10 });
                assert_eq!(periodic.most_until_expiry(left, now), Some(amount(10 * periods.len() as u64)));
            }
        }
    }

    #[test]
    fn a_draw_takes_from_one_grant_and_leaves_less_for_the_next() {
        let mut grants = Grants::new(vec![live(None, 30), live(Some(daily(100, 1, 9 * DAY)), 40)], DAY);
        assert_eq!(
            grants.draw(Asset::Native, amount(41)).unwrap_err(),
            Uncovered::OverCap { left: amount(40) }
        );
        assert!(grants.draw(Asset::Native, amount(25)).unwrap().periodic.is_some());
        assert!(grants.draw(Asset::Native, amount(25)).unwrap().periodic.is_none());
        assert_eq!(
            grants.draw(Asset::Native, amount(25)).unwrap_err(),
            Uncovered::OverCap { left: amount(15) }
        );
        assert_eq!(
            grants.draw(Asset::Erc20 { contract: Address::DEAD }, Amount::ONE).unwrap_err(),
            Uncovered::NoGrant
        );
    }

    #[test]
    fn a_grant_is_not_used_in_its_last_minute() {
        let draw = |now| {
            Grants::new(vec![live(Some(daily(100, 1, DAY)), 100)], now)
                .draw(Asset::Native, Amount::ONE)
                .map(drop)
        };
        assert_eq!((draw(DAY - 61), draw(DAY - 60)), (Ok(()), Err(Uncovered::Unusable(GrantState::Expired))));
    }

    #[test]
    fn a_float_is_refilled_only_when_it_is_low_and_the_refill_is_worth_its_gas() {
        let of = |count| trades(count, Amount::ONE);
        assert_eq!(refill_within(of(8), Amount::ONE, of(100)), None);
        assert_eq!(refill_within(of(7), Amount::ONE, of(100)), Some(of(13)));
        assert_eq!(refill_within(of(7), Amount::ONE, of(3)), Some(of(3)));
        assert_eq!(refill_within(of(7), Amount::ONE, of(1)), None);
    }
}
