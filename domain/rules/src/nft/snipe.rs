//! What a snipe looks for.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::metadata::{text, trait_value};
use crate::{
    text::{folded, quoted},
    text_form::sql_text,
};

const MOST_VALUES: usize = 50;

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
pub enum Trigger {
    OnReveal,
    OnListing,
}

sql_text!(Trigger);

/// An item matches if it has one of the values of every trait. All are folded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(try_from = "Map<String, Value>")]
pub struct TraitCriteria(pub BTreeMap<String, BTreeSet<String>>);

impl TryFrom<Map<String, Value>> for TraitCriteria {
    type Error = String;

    fn try_from(given: Map<String, Value>) -> Result<Self, String> {
        let mut criteria = Self::default();
        for (name, values) in given {
            let values = values.as_array().map_or(std::slice::from_ref(&values), Vec::as_slice);
            let values: Option<Vec<_>> =
                values.iter().map(|value| Some(folded(&trait_value(value)?))).collect();
            let (name, values) = text(&name.as_str().into())
                .zip(values.filter(|values| !values.is_empty()))
                .ok_or_else(|| format!("{} needs a list of values, such as [\"Gold\"].", quoted(&name)))?;
            criteria.0.entry(folded(&name)).or_default().extend(values);
        }
        if criteria.0.values().map(BTreeSet::len).sum::<usize>() > MOST_VALUES {
            return Err(format!("Give at most {MOST_VALUES} values."));
        }
        Ok(criteria)
    }
}

impl TraitCriteria {
    /// One phrase for each trait.
    pub fn in_words(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, values)| {
            format!(
                "{} {}",
                quoted(name),
                values.iter().map(|value| quoted(value)).collect::<Vec<_>>().join(" or ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn criteria_have_one_spelling() {
        let read = |given| from_value::<TraitCriteria>(given).map(|criteria| json!(criteria)).ok();
        assert_eq!(
            read(json!({ " FUR": "Gold", "fur": ["grey ", "GOLD"], "Lives": [9, 9.0, "9.00"] })),
            Some(json!({ "fur": ["gold", "grey"], "lives": ["9"] }))
        );
        for given in
            [json!({ "Fur": [] }), json!({ "Fur": [null] }), json!({ "": "x" }), json!({ "Fur": { "a": 1 } })]
        {
            assert_eq!(read(given), None);
        }
    }
}
