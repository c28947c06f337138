//! An operator's own address books, and what they must keep to.

use super::contracts::{ChainInfo, V3Router, built_in};

impl ChainInfo {
    /// The error names what is wrong with it.
    fn check(&self) -> Result<(), String> {
        let fees = self.v2.iter().map(|v2| &v2.fee).chain(self.v3.iter().flat_map(|v3| &v3.fees));
        let is_plain =
            |name: &String| *name == name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let rules = [
            (!self.name.trim().is_empty(), "it needs a name"),
            (self.spoken_names.contains(&self.key.to_string()), "spoken_names must include its key"),
            (
                self.spoken_names.iter().all(|name| !name.is_empty() && is_plain(name)),
                "spoken_names must be in lower case, with single spaces",
            ),
            (
                self.anchors().all(|anchor| self.token(anchor).is_some()),
                "tokens must include wrapped_native and stablecoin",
            ),
            (!self.is_stablecoin(self.wrapped_native), "wrapped_native and stablecoin must differ"),
            (
                self.tokens.iter().all(|token| token.decimals <= crate::tokens::erc20::MAX_DECIMALS),
                "a token has at most 36 decimals",
            ),
            (
                self.v4.is_none()
                    || (self.v2.iter().filter(|v2| v2.universal_router).count() <= 1
                        && self.v3.iter().filter(|v3| v3.universal_router).count() <= 1),
                "the Universal Router knows one v2 and one v3, so the others need universal_router: false",
            ),
            (
                self.nfts.as_ref().is_none_or(|nfts| {
                    nfts.currency.is_none_or(|currency| {
                        nfts.seadrop.is_none()
                            && !self.is_anchor(currency)
                            && self
                                .token(currency)
                                .is_some_and(|token| token.decimals == 18 && token.feed.is_some())
                    })
                }),
                "nfts.currency must be among tokens, with 18 decimals and a feed, and rules out seadrop",
            ),
            (fees.into_iter().all(|fee| *fee < 1_000_000), "a fee is in millionths"),
            (
                self.bridge
                    .iter()
                    .flat_map(|bridge| bridge.carries.values())
                    .all(|carried| self.tokens.iter().any(|token| token.address == *carried)),
                "tokens must include those that the bridge carries",
            ),
            (
                !self.launches
                    || self
                        .v3
                        .first()
                        .is_some_and(|v3| v3.router_kind == V3Router::Second && v3.fees.contains(&10_000)),
                "launches need a v3 with swap_router_02 and the fee 10000",
            ),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(format!("{}: {rule}", self.key)))
    }
}

/// The built-in chains, and those of an operator's file. One with a built-in chain's key replaces it. So does one with
/// its id or one of its names, since a release may build in a chain that an operator already has under another key.
pub fn extended_with(json: &str) -> Result<Vec<ChainInfo>, String> {
    let (mut chains, own): (_, Vec<ChainInfo>) =
        (built_in(), serde_json::from_str(json).map_err(|error| error.to_string())?);
    let mut keys = std::collections::HashSet::new();
    for info in &own {
        info.check()?;
        if !keys.insert(&info.key) {
            return Err(format!("it has two chains with the key {}", info.key));
        }
    }
    let clash = |one: &ChainInfo, other: &ChainInfo| {
        one.key != other.key
            && (one.chain_id == other.chain_id
                || one.spoken_names.iter().any(|name| other.spoken_names.contains(name)))
    };
    let default = chains[0].key.clone();
    chains.retain(|other| {
        other.key == default || keys.contains(&other.key) || !own.iter().any(|info| clash(info, other))
    });
    for info in own {
        match chains.iter_mut().find(|other| other.key == info.key) {
            Some(built_in) => *built_in = info,
            None => chains.push(info),
        }
    }
    for (at, info) in chains.iter().enumerate() {
        if let Some(other) = chains[..at].iter().find(|other| clash(info, other)) {
            return Err(format!("{} has the chain_id or a spoken name of {}", info.key, other.key));
        }
    }
    Ok(chains)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT_IN: &str = include_str!("../../chains.json");

    #[test]
    fn the_built_in_chains_pass_the_checks_of_an_operators_file() {
        assert_eq!(
            extended_with(BUILT_IN).unwrap().iter().map(|info| info.chain_id).collect::<Vec<_>>(),
            [4663, 56, 8453, 1, 42161, 10, 137]
        );
    }

    #[test]
    fn a_feed_with_a_daily_heartbeat_is_not_stale_while_its_update_is_on_the_way() {
        let info = &built_in()[0];
        for feed in info.tokens.iter().filter_map(|token| token.feed).chain([info.native.feed]) {
            assert_eq!(feed.max_age_seconds, 24 * 60 * 60 + 60, "{}", feed.address);
        }
    }

    fn renamed(key: &str, as_key: &str) -> String {
        let books: Vec<serde_json::Value> = serde_json::from_str(BUILT_IN).unwrap();
        let mut book = books.into_iter().find(|book| book["key"] == key).unwrap();
        (book["key"], book["spoken_names"]) = (as_key.into(), [as_key].into());
        format!("[{book}]")
    }

    #[test]
    fn a_new_chain_cannot_pass_for_the_default_one() {
        assert_eq!(
            extended_with(&renamed("robinhood", "rh")).unwrap_err(),
            "rh has the chain_id or a spoken name of robinhood"
        );
    }

    #[test]
    fn an_operators_own_ethereum_keeps_its_key() {
        let keys = Vec::from_iter(
            extended_with(&renamed("ethereum", "eth")).unwrap().iter().map(|info| info.key.to_string()),
        );
        assert_eq!(keys, ["robinhood", "bnb", "base", "arbitrum", "optimism", "polygon", "eth"]);
    }

    #[test]
    fn a_fault_in_one_of_several_venues_is_named() {
        let error = extended_with(&BUILT_IN.replace(r#""fee": 2500"#, r#""fees": 2500"#)).unwrap_err();
        assert!(error.contains("unknown field `fees`"), "{error}");
        let error =
            extended_with(&BUILT_IN.replace(r#""universal_router": false"#, r#""universal_router": true"#));
        assert!(error.unwrap_err().contains("knows one v2"));
    }
}
