//! Turns a call's arguments, typed or in a sentence, into the tool's input in its one spelling.

mod coercion;
#[cfg(test)]
mod fresh_sentence_tests;
#[cfg(test)]
mod sentence_tests;

pub use coercion::check_literal;
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    ids::{ActionId, ClientRequestId},
    refusal::{ErrorCode, Refusal},
    sentence::ChainWords,
    text::{clean, quoted},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    registry::{Entry, Registry},
    tool::{Risk, Spec},
};

pub type Object = serde_json::Map<String, Value>;

/// What a run stores of its call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub chain: Option<ChainKey>,
    pub wallet: Option<Address>,
    pub fields: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat_of: Option<ActionId>,
    #[serde(skip)]
    pub is_preview: bool,
}

pub(crate) fn sentence_field(spec: &Spec) -> &'static str {
    if spec.risk == Risk::ReadOnly { "query" } else { "command" }
}

impl Registry {
    pub(crate) fn parse(
        &self,
        entry: &Entry,
        arguments: Object,
    ) -> Result<(Input, Option<ClientRequestId>), Refusal> {
        let mut typed = self.by_schema(entry, arguments)?;
        self.read_nft_units(&mut typed)?;
        let request_id = take(&mut typed, "client_request_id")?;
        let may_be_preview =
            typed.get("preview") == Some(&Value::Bool(true)) || typed.contains_key("command");
        let input = self.with_sentence(entry, typed);
        if entry.changes_something()
            && request_id.is_none()
            && !input.as_ref().map_or(may_be_preview, |input| input.is_preview)
        {
            return Err(ErrorCode::InvalidInput.because("client_request_id is required. Make a new unique one for each request, and reuse it to retry."));
        }
        Ok((input?, request_id))
    }

    fn with_sentence(&self, entry: &Entry, mut typed: Object) -> Result<Input, Refusal> {
        let sentence = entry.grammar.as_ref().and_then(|_| typed.shift_remove(sentence_field(&entry.spec)));
        let (Some(grammar), Some(Value::String(sentence))) = (&entry.grammar, sentence) else {
            return input(entry, typed);
        };
        let chain = typed.get("chain").and_then(Value::as_str);
        let reading = grammar
            .read(&sentence, &self.vocabulary, chain)
            .map_err(|refusal| self.pointing_on(entry, &sentence, chain, refusal))?;
        let said = self.by_schema(
            entry,
            reading.into_iter().map(|(field, value)| (field.to_owned(), value.into())).collect(),
        )?;
        // Typed fields may add to a sentence. Where both give a field, neither may overrule the other.
        let merged = |under: &Object, over: &Object| {
            input(entry, under.clone().into_iter().chain(over.clone()).collect())
        };
        let input = merged(&typed, &said)?;
        if input != merged(&said, &typed)? {
            let shared: Vec<&str> =
                said.keys().filter(|field| typed.contains_key(*field)).map(String::as_str).collect();
            return Err(ErrorCode::NeedsClarification.because(format!(
                "The sentence and the typed fields ({}) disagree. Nothing was done. Give one or the other.",
                shared.join(", ")
            )));
        }
        Ok(input)
    }

    /// Names another tool only if that one reads this very sentence. A read never points to a tool that changes something.
    fn pointing_on(&self, asked: &Entry, sentence: &str, chain: Option<&str>, refusal: Refusal) -> Refusal {
        let reads_it = |other: &&Entry| {
            let grammar = other.grammar.as_ref().filter(|grammar| grammar.has_phrasebook());
            other.spec.id != asked.spec.id
                && grammar.is_some_and(|grammar| grammar.read(sentence, &self.vocabulary, chain).is_ok())
        };
        let is_worth_asking = refusal.error == ErrorCode::NeedsClarification && asked.changes_something();
        match self
            .entries()
            .iter()
            .filter(|other| is_worth_asking && other.changes_something())
            .find(reads_it)
        {
            Some(other) => refusal.error.because(format!(
                "That asks for another tool, {}, which takes the sentence as it is. Nothing was done.",
                other.spec.id
            )),
            None => refusal,
        }
    }

    /// A field that ends in `_eth` is in the unit of its chain's NFT market. Where that is no ether, a price that says
    /// ETH would be taken for a far smaller one.
    fn read_nft_units(&self, typed: &mut Object) -> Result<(), Refusal> {
        let named = typed.get("chain").and_then(Value::as_str);
        let chain =
            self.vocabulary.chains.iter().find(|chain| named.is_none_or(|key| chain.key.as_str() == key));
        let Some(ChainWords { key, nft_unit: unit, .. }) =
            chain.filter(|chain| !chain.nft_unit.ends_with("ETH"))
        else {
            return Ok(());
        };
        for (field, value) in typed.iter_mut().filter(|(field, _)| field.ends_with("_eth")) {
            let price = value.as_str().unwrap_or_default().trim().to_ascii_uppercase();
            if price.ends_with("ETH") {
                return Err(ErrorCode::NeedsClarification.because(format!(
                    "{field}: NFTs on {key} are priced in {unit}, and not in ETH. Give the price in {unit}."
                )));
            }
            if let Some(number) = price.strip_suffix(unit.as_str()) {
                *value = number.trim_end_matches('W').into();
            }
        }
        Ok(())
    }

    /// Refuses unknown fields, drops those left empty, and gives each value its declared type.
    fn by_schema(&self, entry: &Entry, arguments: Object) -> Result<Object, Refusal> {
        let declared = &entry.input_schema["properties"];
        let mut typed = Object::new();
        for (field, value) in arguments {
            let Some(schema) = declared.get(&field) else {
                let fields: Vec<&str> =
                    declared.as_object().into_iter().flat_map(Object::keys).map(String::as_str).collect();
                if field == "dry_run" && fields.contains(&"preview") {
                    return Err(ErrorCode::InvalidInput
                        .because("dry_run is not a field. To see what this would do, give preview: true."));
                }
                if let Some(refusal) = countersign_rules::absent::refusal(field.split('_')) {
                    return Err(refusal);
                }
                return Err(ErrorCode::InvalidInput.because(format!(
                    "{} is not a field of {}. Its fields: {}.",
                    quoted(&field),
                    entry.spec.id,
                    fields.join(", ")
                )));
            };
            if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
                continue;
            }
            if field == "chain"
                && let Some(key) =
                    value.as_str().and_then(|name| self.vocabulary.chain_named(&clean(name, 64)))
            {
                // The schema lists only those that are set up. Any other says so itself.
                typed.insert(field, key.as_str().into());
                continue;
            }
            let value = coercion::coerce(&field, value, schema)?;
            typed.insert(field, value);
        }
        Ok(typed)
    }
}

fn input(entry: &Entry, mut typed: Object) -> Result<Input, Refusal> {
    let (chain, wallet) = (take(&mut typed, "chain")?, take(&mut typed, "wallet")?);
    let repeat_of = take(&mut typed, "repeat_of")?;
    let is_preview = typed.shift_remove("preview").is_some_and(|asked| asked == true);
    let mut fields = (entry.normalise)(typed.into())?;
    // Absent fields and field order stay out of it, so a release that adds a field keeps old requests the same.
    if let Value::Object(fields) = &mut fields {
        fields.retain(|_, value| !value.is_null());
    }
    fields.sort_all_objects();
    Ok(Input { chain, wallet, fields, repeat_of, is_preview })
}

fn take<T: std::str::FromStr<Err = Refusal>>(typed: &mut Object, field: &str) -> Result<Option<T>, Refusal> {
    let parsed = typed.shift_remove(field).and_then(|value| Some(value.as_str()?.parse())).transpose();
    parsed.map_err(|refusal: Refusal| refusal.error.because(format!("{field}: {refusal}")))
}
