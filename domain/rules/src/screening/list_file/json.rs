//! Lists of names or of objects: alone, under a key that says what they are, or one to a line. And objects whose
//! keys are the names.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{
    ASSET_HEADINGS, Entry, Fault, Fields, Found, LAST_ASSET_HEADING, LOOSE_ASSET_HEADINGS, Mark,
    REASON_HEADINGS, SEVERAL, STATUS_HEADINGS, Screened, UNMARKED, is_foreign_address, parsed, reason,
    stated,
};
use crate::{
    address::Address,
    table::{heading, line_breaks},
    text::quoted,
};

const MAX_DEPTH: u8 = 4;
const SAMPLE: usize = 9;
const ADDRESSES: &str = "addresses";
const WRAPPERS: &[&str] =
    &["combined", "data", "entries", "items", "list", "records", "result", "results", "rows"];
/// Some lists have a key for each chain or coin.
const CHAINS: &[&str] = &[
    "arb", "arbitrum", "base", "bch", "bitcoin", "bnb", "bsc", "btc", "etc", "eth", "ethereum", "evm", "ltc",
    "matic", "optimism", "polygon", "sol", "solana", "tron", "trx", "usdc", "usdt", "xbt", "xmr", "xrp",
];
/// MetaMask blocks names that are spelled nearly like these. They themselves are the real sites.
const LOOKALIKE_TARGETS: &str = "fuzzylist";

pub fn read(text: &str, status: Mark, found: &mut Found) -> Result<(), Fault> {
    let mut reader = Reader { text, found };
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let document = document.map_err(|error| (error.line(), format!("This is not JSON: {error}.")))?;
        reader.visit(document, Place { status, is_named: false, depth: 0 })?;
    }
    Ok(())
}

struct Reader<'a> {
    text: &'a str,
    found: &'a mut Found,
}

#[derive(Clone, Copy)]
struct Place {
    status: Mark,
    /// Under a key such as `blacklist`, where MetaMask's rules apply.
    is_named: bool,
    depth: u8,
}

impl<'a> Reader<'a> {
    fn fault(&self, value: &RawValue, why: String) -> Fault {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        (line_breaks(&self.text[..offset]) + 1, why)
    }

    fn parse<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T, Fault> {
        serde_json::from_str(value.get())
            .map_err(|error| self.fault(value, format!("This is not JSON: {error}.")))
    }

    fn visit(&mut self, value: &'a RawValue, place: Place) -> Result<(), Fault> {
        let inner = Place { depth: place.depth + 1, ..place };
        match value.get().as_bytes()[0] {
            _ if place.depth > MAX_DEPTH => {
                Err(self.fault(value, "The list is nested too deeply.".to_owned()))
            }
            b'[' => {
                self.parse::<Vec<&RawValue>>(value)?.into_iter().try_for_each(|item| self.visit(item, inner))
            }
            b'{' => self.object(value, inner),
            b'"' => {
                self.name(&self.parse::<String>(value)?, None, place).map_err(|why| self.fault(value, why))
            }
            b'n' => Ok(()),
            _ => Err(self.fault(value, format!("{} is neither an address nor a site.", quoted(value.get())))),
        }
    }

    fn name(&mut self, name: &str, reason: Option<String>, place: Place) -> Result<(), String> {
        let is_word = || name.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        match parsed(name) {
            Ok(asset) => self.found.add(Entry { asset, status: place.status, reason }, place.is_named),
            Err(_) if is_foreign_address(name) => self.found.take(None),
            Err(_) if name.trim().is_empty() => Ok(()),
            // An address that lacks a digit, or its 0x, is no such name.
            Err(_) if place.is_named && is_word() && name.len() < 32 && !name.trim().starts_with('0') => {
                self.found.skipped += 1;
                Ok(())
            }
            Err(why) => Err(why),
        }
    }

    fn object(&mut self, object: &'a RawValue, place: Place) -> Result<(), Fault> {
        let Members(members) = self.parse(object)?;
        if is_keyed_by_assets(&members) {
            return members.into_iter().try_for_each(|(key, value)| self.keyed(&key, value, place));
        }
        let (lists, plain): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(_, value)| value.get().starts_with(['[', '{']));
        let (keys, cells): (Vec<String>, Vec<String>) =
            plain.iter().map(|member| (heading(&member.0), text(member.1))).unzip();
        let has_list = |is_so: fn(&str) -> bool| {
            lists.iter().any(|(key, list)| is_so(&heading(key)) && list.get() != "[]")
        };
        // A list may give its own URL beside its entries.
        let is_list = has_list(|key| key.parse::<Mark>().is_ok() || WRAPPERS.contains(&key));
        let is_only_an_id = |fields: &Fields| {
            fields
                .assets
                .iter()
                .all(|at| keys[*at] == LAST_ASSET_HEADING && cells[*at].parse::<Screened>().is_err())
                && !lists.is_empty()
        };
        if let Some(fields) = Fields::among(&keys).filter(|fields| !is_list && !is_only_an_id(fields)) {
            // A scam's site may come with the addresses that it pays. An address's links may be anybody's.
            let entry = match has_list(|key| ASSET_HEADINGS.contains(&key) && key != ADDRESSES) {
                true => Err(SEVERAL.to_owned()),
                false => fields.entry(&cells, place.status),
            };
            let entry = entry.map_err(|why| self.fault(object, why))?;
            let place = Place { status: entry.as_ref().map_or(place.status, |entry| entry.status), ..place };
            self.found.take(entry).map_err(|why| self.fault(object, why))?;
            let mut paid = lists.into_iter().filter(|(key, _)| heading(key) == ADDRESSES);
            return paid.try_for_each(|(_, addresses)| self.visit(addresses, place));
        }
        if lists.is_empty() && !plain.is_empty() {
            return Err(self.fault(
                object,
                "This object has no key such as \"asset\", \"address\" or \"domain\".".to_owned(),
            ));
        }
        // An API's reply may have a status of its own, such as "ok".
        let status = keys
            .iter()
            .zip(&cells)
            .filter(|(key, _)| STATUS_HEADINGS.contains(&&***key))
            .find_map(|(_, cell)| stated(cell));
        let place = Place {
            status: status.transpose().map_err(|why| self.fault(object, why))?.unwrap_or(place.status),
            ..place
        };
        for (key, list) in lists {
            match &*heading(&key) {
                name if let Ok(status) = name.parse() => {
                    self.visit(list, Place { status, is_named: true, ..place })?
                }
                name if [WRAPPERS, CHAINS, ASSET_HEADINGS, LOOSE_ASSET_HEADINGS]
                    .iter()
                    .any(|known| known.contains(&name)) =>
                {
                    self.visit(list, place)?
                }
                chain_id if chain_id.parse::<u64>().is_ok() => self.visit(list, place)?,
                LOOKALIKE_TARGETS | "meta" | "metadata" => {}
                _ => {
                    let why = format!(
                        "It is not clear whether {} blocks or allows. Name it blocklist or allowlist.",
                        quoted(&key)
                    );
                    return Err(self.fault(list, why));
                }
            }
        }
        Ok(())
    }

    /// A site's value may be the addresses that it pays. Any other value describes its key.
    fn keyed(&mut self, key: &str, value: &'a RawValue, place: Place) -> Result<(), Fault> {
        let is_address = Address::is_attempted(key) && !key.contains('.') || is_foreign_address(key);
        let (mut status, mut words) = (place.status, Vec::new());
        let is_list = value.get().starts_with('[');
        let descriptions = if is_list { self.parse(value)? } else { vec![value] };
        for description in descriptions {
            let said = match description.get().as_bytes()[0] {
                b'{' => self.parse::<Members>(description)?.0,
                _ => vec![(String::new(), description)],
            };
            for (name, part) in said {
                let (name, said) = (heading(&name), text(part));
                let is_paid =
                    name == ADDRESSES || (name.is_empty() && (is_list || Address::is_attempted(&said)));
                let is_status = name.is_empty() || STATUS_HEADINGS.contains(&&*name);
                let is_tick = name.is_empty() || name.trim_start_matches("is").parse::<Mark>().is_ok();
                match stated(&said).filter(|_| is_status) {
                    _ if is_paid && !is_address => self.visit(part, Place { status, ..place })?,
                    Some(stated) => status = stated.map_err(|why| self.fault(part, why))?,
                    None if is_tick && said == "false" => return Err(self.fault(part, UNMARKED.to_owned())),
                    None if is_tick && said == "true" => {
                        status = name.trim_start_matches("is").parse().unwrap_or(status)
                    }
                    None if name.is_empty() || REASON_HEADINGS.contains(&&*name) => words.push(said),
                    None => {}
                }
            }
        }
        let reason = reason(words.iter().map(String::as_str).filter(|word| !word.is_empty()));
        self.name(key, reason, Place { status, is_named: true, ..place })
            .map_err(|why| self.fault(value, why))
    }
}

/// By most of its first keys, since a list of thousands has a few that are blank or damaged.
fn is_keyed_by_assets(members: &[(String, &RawValue)]) -> bool {
    let sample = &members[..members.len().min(SAMPLE)];
    let is_asset =
        |key: &str| key.parse::<Screened>().is_ok() || Address::is_attempted(key) || is_foreign_address(key);
    sample.iter().filter(|(key, _)| is_asset(key)).count() * 2 > sample.len()
}

fn text(value: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(value.get())
        .map_or_else(|_| value.get().to_owned(), Option::unwrap_or_default)
}

/// In order, and with every value of a key that stands twice.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
