//! A customer's settings. Tightening one is immediate; loosening one needs the owner's signature.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    amount::Amount,
    number::Number,
    refusal::{ErrorCode, Refusal},
    text_form::{json_text, sql_text},
    usd::Usd,
};

/// Whole cents, from nothing to a billion dollars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit(Usd);

impl Limit {
    pub fn usd(self) -> Usd {
        self.0
    }
}

impl FromStr for Limit {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let text = text.trim().trim_start_matches('$').trim_end_matches('$');
        if text.contains('0') && text.trim().trim_matches(['0', '.']).is_empty() {
            return Ok(Self(Usd(0)));
        }
        let cents = Amount::exactly(&Number::of_dollars(text)?, 2)
            .ok()
            .and_then(|cents| u128::try_from(cents.0).ok());
        let cents = cents.filter(|cents| *cents <= 100_000_000_000);
        cents.map(|cents| Self(Usd(cents * 10_000))).ok_or_else(|| {
            ErrorCode::InvalidInput.because("A limit is in dollars and cents, and at most a billion dollars.")
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(Limit);
sql_text!(Limit);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Preferences {
    pub confirm_every_action: bool,
    /// The server may sign for the embedded wallet without the owner.
    pub delegated: bool,
    pub safe_mode: bool,
    pub dry_run: bool,
    pub per_action_limit_usd: Limit,
    pub daily_limit_usd: Limit,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            confirm_every_action: true,
            delegated: false,
            safe_mode: false,
            dry_run: false,
            per_action_limit_usd: Limit(Usd::dollars(250)),
            daily_limit_usd: Limit(Usd::dollars(1_000)),
        }
    }
}

/// Only what changes, so that a change which waits for a signature cannot undo another made meanwhile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Adjustment {
    pub confirm_every_action: Option<bool>,
    /// Whether the server may sign for the embedded wallet.
    pub delegated: Option<bool>,
    /// While on, nothing is signed.
    pub safe_mode: Option<bool>,
    /// While on, actions are only simulated.
    pub dry_run: Option<bool>,
    pub per_action_limit_usd: Option<Limit>,
    pub daily_limit_usd: Option<Limit>,
}

impl Preferences {
    pub fn adjusted(self, by: Adjustment) -> Self {
        Self {
            confirm_every_action: by.confirm_every_action.unwrap_or(self.confirm_every_action),
            delegated: by.delegated.unwrap_or(self.delegated),
            safe_mode: by.safe_mode.unwrap_or(self.safe_mode),
            dry_run: by.dry_run.unwrap_or(self.dry_run),
            per_action_limit_usd: by.per_action_limit_usd.unwrap_or(self.per_action_limit_usd),
            daily_limit_usd: by.daily_limit_usd.unwrap_or(self.daily_limit_usd),
        }
    }

    /// Whether these permit anything that `other` does not.
    pub fn are_looser_than(self, other: Self) -> bool {
        let Self {
            confirm_every_action,
            delegated,
            safe_mode,
            dry_run,
            per_action_limit_usd,
            daily_limit_usd,
        } = self;
        (other.confirm_every_action && !confirm_every_action)
            || (delegated && !other.delegated)
            || (other.safe_mode && !safe_mode)
            || (other.dry_run && !dry_run)
            || per_action_limit_usd > other.per_action_limit_usd
            || daily_limit_usd > other.daily_limit_usd
    }

    pub fn allow_unattended(self) -> bool {
        self.delegated && !self.confirm_every_action
    }
}

impl Adjustment {
    /// One line for each change, for the message that the owner signs.
    pub fn in_words(self) -> Vec<String> {
        let Self {
            confirm_every_action,
            delegated,
            safe_mode,
            dry_run,
            per_action_limit_usd,
            daily_limit_usd,
        } = self;
        let switch =
            |what: &str, on: Option<bool>| on.map(|on| format!("{what}: {}", if on { "on" } else { "off" }));
        let lines = [
            switch("The server may sign for my embedded wallet", delegated),
            switch("Confirm every action", confirm_every_action),
            switch("Safe mode", safe_mode),
            switch("Dry run", dry_run),
            per_action_limit_usd.map(|limit| format!("Unattended limit per action: ${limit}")),
            daily_limit_usd.map(|limit| format!("Unattended limit per 24 hours: ${limit}")),
        ];
        lines.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_limit_is_read_as_people_type_it() {
        for (text, read) in
            [("$1,000", "1000.00"), (" 2k ", "2000.00"), ("0", "0.00"), ("$0.00", "0.00"), ("0.5", "0.50")]
        {
            assert_eq!(text.parse::<Limit>().unwrap().to_string(), read);
        }
        for text in ["", "-1", "0.001", "1,5", "1e9", "2000m", "."] {
            assert!(text.parse::<Limit>().is_err(), "{text}");
        }
    }

    #[test]
    fn every_setting_has_a_looser_and_a_tighter_side() {
        let sides = [
            ("confirm_every_action", json!(false), json!(true)),
            ("delegated", json!(true), json!(false)),
            ("safe_mode", json!(false), json!(true)),
            ("dry_run", json!(false), json!(true)),
            ("per_action_limit_usd", json!("5.01"), json!("5")),
            ("daily_limit_usd", json!("5.01"), json!("5")),
        ];
        assert_eq!(sides.len(), json!(Preferences::default()).as_object().unwrap().len());
        for (field, loose, tight) in sides {
            let [loose, tight] = [loose, tight].map(|value| {
                Preferences::default().adjusted(serde_json::from_value(json!({ field: value })).unwrap())
            });
            assert!(
                loose.are_looser_than(tight)
                    && !tight.are_looser_than(loose)
                    && !loose.are_looser_than(loose),
                "{field}"
            );
        }
    }
}
