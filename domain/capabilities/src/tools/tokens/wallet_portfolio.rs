use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address, asset::ChainKey, number::in_thousands, portfolio::Profit, refusal::Refusal,
    scope::Scope, sentence::Forms, usd::Usd,
};
use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    paging::Paging,
    portfolio::{CollectionHeld, Figures, Place, PositionView},
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    views::Freshness,
};

const MOST_COLLECTIONS: usize = 10;

pub struct WalletPortfolio;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Every linked wallet and chain, NFTs included.
    everywhere: Option<bool>,
    /// Any public address, in place of wallet.
    address: Option<Address>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    #[serde(flatten)]
    here: Option<Here>,
    #[serde(flatten)]
    everywhere: Option<Everywhere>,
    /// Of tokens. Totals are of verified ones alone: whoever makes another can give it any price and any history.
    total_usd_value: Usd,
    /// The value of what has no known cost, and so is in neither profit.
    unknown_cost_usd: Usd,
    unrealized_pnl_usd: String,
    realized_pnl_usd: String,
    /// What the last 24 hours' prices did to the tokens that are held now. Null if the index has none of those.
    day_change_usd: Option<String>,
    /// The verified first, and then by value.
    positions: Vec<PositionView>,
    as_of: DateTime<Utc>,
    partial: bool,
    unavailable_sources: Vec<String>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Here {
    wallet: Address,
    chain: ChainKey,
    /// Nothing earlier has a known cost.
    indexed_from_block: Option<u64>,
    freshness: Option<Freshness>,
}

#[derive(Serialize, JsonSchema)]
struct Everywhere {
    /// Of tokens and NFTs.
    total_usd: Usd,
    nfts_usd: Usd,
    /// The ten most valuable collections. nft_portfolio lists the items.
    nfts: Vec<CollectionHeld>,
}

impl Tool for WalletPortfolio {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "wallet_portfolio",
        title: "Portfolio",
        description: "Holdings with their value, cost, profit and the day's change. For all that the person owns, give everywhere.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[<whats>] [my|the] [current|total|overall] [{chain:chain}] [wallet|token] (portfolio [value|summary|overview|performance|pnl]|positions|holdings|pnl|p&l|profit [(and|or) loss]|cost basis|net worth|gains [and losses])",
                "(how is|how's) my portfolio [doing|performing]",
                "(how much is|<whats>) my (portfolio|wallet) worth",
                "how much have i (made|lost) [or (made|lost)]",
                "[<whats>] [the] [total] value of my (portfolio|wallet)",
                "what do i (own|hold|have) {everywhere=true}",
            ],
            clauses: &["<show>"],
            examples: &["how is my portfolio doing", "what do I own"],
        }),
    };
}

impl Read for WalletPortfolio {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;
    const SHOWS_ATTENTION: bool = true;
    const READS_OTHER_CHAINS: bool = true;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (as_of, holder, is_everywhere) =
            (Utc::now(), call.holder(input.address)?, input.everywhere == Some(true));
        let (mut positions, mut collections, mut unavailable_sources) = (Vec::new(), Vec::new(), Vec::new());
        let (mut here, mut unread) = (None, Vec::new());
        let places = if is_everywhere { places(call, input.address) } else { vec![(holder, call.chain)] };
        let read = |&(holder, chain)| {
            call.services.read_wallet(
                chain,
                holder,
                Box::pin(Place::read(call, chain, holder, is_everywhere)),
            )
        };
        for (&(wallet, chain), place) in
            places.iter().zip(join_all(Vec::from_iter(places.iter().map(read))).await)
        {
            let mut place = match place {
                Err(refusal) if is_everywhere && refusal.error.is_transient() => {
                    unread.push(chain.info.name.as_str());
                    unavailable_sources.push(chain.key().to_string());
                    continue;
                }
                place => place?,
            };
            if is_everywhere {
                place
                    .positions
                    .iter_mut()
                    .for_each(|one| (one.wallet, one.chain) = (Some(wallet), Some(chain.key().clone())));
            } else {
                let freshness = Freshness::of(call.pool(), chain).await?;
                place.unavailable_sources.extend(freshness.is_none().then_some("cost_basis"));
                here = Some(Here {
                    wallet,
                    chain: chain.key().clone(),
                    indexed_from_block: place.indexed_from,
                    freshness,
                });
            }
            positions.append(&mut place.positions);
            collections.append(&mut place.collections);
            unavailable_sources.extend(place.unavailable_sources.into_iter().map(str::to_owned));
        }
        unavailable_sources.sort();
        unavailable_sources.dedup();
        let (totals, everywhere) =
            (Totals::of(&positions), is_everywhere.then(|| with_nfts(&positions, collections)));
        let mut summary = totals.summary(call, input.address, everywhere.as_ref());
        unread.sort();
        unread.dedup();
        if !unread.is_empty() {
            summary += &format!(" That leaves out {}, which could not be read.", unread.join(" and "));
        }
        positions.sort_by_key(|one| Reverse((one.balance.verified, one.balance.usd_value)));
        let (positions, next_cursor) = input.paging.ranked(positions, 20)?;
        Ok(Output {
            summary,
            here,
            everywhere,
            positions,
            as_of,
            next_cursor,
            total_usd_value: totals.value,
            unknown_cost_usd: totals.figures.of_unknown_cost,
            unrealized_pnl_usd: totals.figures.unrealized.to_string(),
            realized_pnl_usd: totals.figures.realized.to_string(),
            day_change_usd: totals.figures.day.map(|day| day.to_string()),
            partial: !unavailable_sources.is_empty(),
            unavailable_sources,
        })
    }
}

/// A chain or a wallet that the call names narrows them.
fn places<'a>(call: &Call<'a>, address: Option<Address>) -> Vec<(Address, &'a Chain)> {
    let mut places = Vec::new();
    for chain in call.market().chains.iter().filter(|chain| chain.is_configured()) {
        if call.named_chain && chain.key() != call.chain.key() {
            continue;
        }
        let own = call.caller.wallets.iter().filter(|own| {
            own.counts_on(chain.key()) && (!call.named_wallet || own.address == call.wallet.address)
        });
        let holders = address.map_or_else(|| own.map(|own| own.address).collect(), |address| vec![address]);
        places.extend(holders.into_iter().map(|holder| (holder, &**chain)));
    }
    places
}

fn with_nfts(positions: &[PositionView], mut nfts: Vec<CollectionHeld>) -> Everywhere {
    let nfts_usd = nfts.iter().filter(|held| held.verified).filter_map(|held| held.usd_value).sum();
    nfts.sort_by_key(|held| Reverse((held.verified, held.usd_value)));
    nfts.truncate(MOST_COLLECTIONS);
    Everywhere { total_usd: [Totals::of(positions).value, nfts_usd].into_iter().sum(), nfts_usd, nfts }
}

/// Of the verified tokens.
struct Totals {
    value: Usd,
    figures: Figures,
}

impl Totals {
    fn of(positions: &[PositionView]) -> Self {
        let verified = || positions.iter().filter(|one| one.balance.verified);
        let all = || verified().map(|one| one.figures);
        let figures = Figures {
            unrealized: all().map(|one| one.unrealized).sum(),
            realized: all().map(|one| one.realized).sum(),
            of_unknown_cost: all().map(|one| one.of_unknown_cost).sum(),
            day: all()
                .filter_map(|one| one.day)
                .reduce(|one, other| [one, other].into_iter().sum::<Profit>()),
        };
        Self { value: verified().filter_map(|one| one.balance.usd_value).sum(), figures }
    }

    fn summary(&self, call: &Call<'_>, address: Option<Address>, everywhere: Option<&Everywhere>) -> String {
        let (Figures { unrealized, realized, of_unknown_cost, day }, dollars) =
            (self.figures, |usd: Usd| format!("${}", in_thousands(usd)));
        let place =
            if everywhere.is_some() && !call.named_chain { "every chain" } else { &call.chain.info.name };
        let whose = match address {
            Some(address) => address.to_string(),
            None if everywhere.is_some() && !call.named_wallet => "the account".to_owned(),
            None => "the wallet".to_owned(),
        };
        let worth = match everywhere {
            Some(all) => format!("{}, of which {} is in NFTs", dollars(all.total_usd), dollars(all.nfts_usd)),
            None => dollars(self.value),
        };
        let mut sentences = vec![format!("The verified holdings of {whose} on {place} are worth {worth}.")];
        let unmeasured = Usd(self.value.0.saturating_sub(day.map_or(0, |day| day.proceeds.0)));
        let in_words = |profit: Profit| {
            let size = dollars(Usd(profit.proceeds.0.abs_diff(profit.cost.0)));
            format!("{} of {size}", if profit.proceeds < profit.cost { "loss" } else { "gain" })
        };
        let apart = match unmeasured {
            Usd(0) => String::new(),
            rest => format!(", apart from {} that has no price from a day ago", dollars(rest)),
        };
        sentences
            .extend(day.map(|day| format!("The last 24 hours' prices make a {}{apart}.", in_words(day))));
        let profit = format!("an unrealized {} and a realized {}", in_words(unrealized), in_words(realized));
        sentences.push(match of_unknown_cost {
            Usd(0) => format!("The tokens have {profit}."),
            unknown => {
                format!("Tokens worth {} have no known cost, and the others have {profit}.", dollars(unknown))
            }
        });
        if everywhere.is_none()
            && address.is_none()
            && places(&Call { named_chain: false, named_wallet: false, ..*call }, None).len() > 1
        {
            sentences.push("For every wallet and chain, give everywhere: true.".to_owned());
        }
        sentences.join(" ")
    }
}
