//! A year's tax report, for AI clients and for the account page.

use std::collections::{BTreeMap, btree_map};

use chrono::{DateTime, Datelike, Utc};
use countersign_market::books::{Dated, Year};
use countersign_rules::{
    address::{Address, Hash},
    asset::{Asset, ChainKey},
    nft::TokenId,
    number::in_thousands,
    portfolio::Profit,
    refusal::{ErrorCode, Refusal},
    report::Warning,
    tax::Method,
    usd::Usd,
};
use countersign_store::accounts::customers::Wallet;
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use crate::Toolbox;

const FIRST_YEAR: i32 = 2015;

#[derive(Serialize, JsonSchema, TS)]
pub struct TaxReport {
    pub summary: String,
    pub year: i32,
    pub method: Method,
    pub totals: TaxTotals,
    /// The oldest first. One that draws on several lots has a row for each.
    pub disposals: Vec<DisposalView>,
    pub warnings: Vec<Warning>,
    pub next_cursor: Option<String>,
}

/// The first five are of the sales whose gain is known.
#[derive(Serialize, JsonSchema, TS)]
pub struct TaxTotals {
    sales: usize,
    proceeds_usd: Usd,
    cost_usd: Usd,
    fees_usd: Usd,
    gain_usd: String,
    sales_of_unknown_gain: usize,
    /// What those sales brought in, as far as that is known.
    proceeds_of_unknown_gain_usd: Usd,
    sent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, TS, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DisposalKind {
    Sale,
    /// To somebody else. It has no proceeds and no gain here.
    Sent,
}

/// Null is unknown, and never zero.
#[derive(Serialize, JsonSchema, TS)]
pub struct DisposalView {
    pub kind: DisposalKind,
    pub chain: ChainKey,
    pub symbol: String,
    /// Null for the native coin.
    pub token: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub token_id: Option<TokenId>,
    pub amount: String,
    /// Null for an average, and for what came before the records.
    pub acquired_at: Option<DateTime<Utc>>,
    pub disposed_at: DateTime<Utc>,
    pub proceeds_usd: Option<Usd>,
    pub cost_usd: Option<Usd>,
    /// The network fees of acquiring it and of disposing of it, as far as they are known.
    pub fees_usd: Usd,
    /// The proceeds, less the cost and the fees.
    pub gain_usd: Option<String>,
    pub hash: Option<Hash>,
}

/// By default, this one.
pub fn year(asked: Option<i32>) -> Result<i32, Refusal> {
    let now = Utc::now().year();
    Some(asked.unwrap_or(now))
        .filter(|year| (FIRST_YEAR..=now).contains(year))
        .ok_or_else(|| ErrorCode::InvalidInput.because(format!("year must be from {FIRST_YEAR} to {now}.")))
}

impl Toolbox {
    /// With every row.
    pub async fn tax_report(
        &self,
        customer: countersign_rules::ids::CustomerId,
        wallets: &[Wallet],
        year: i32,
        method: Method,
    ) -> Result<TaxReport, Refusal> {
        let Year { disposals: all, trades_without_coin } =
            Box::pin(self.market.disposals(customer, wallets, year, method)).await?;
        let count = |is_it: fn(&Dated) -> bool| all.iter().filter(|one| one.is_sale && is_it(one)).count();
        let warnings = [
            (
                trades_without_coin,
                "coin_side_missing",
                "Trades that were made elsewhere against the native coin",
                "No log shows the coin's side, so that is missing here.",
            ),
            (
                count(|sale| sale.lacks_a_fee && sale.disposal.gain().is_some()),
                "fees_missing",
                "Sales with a network fee that is unknown",
                "Their gain is too high by that fee.",
            ),
            (
                count(|sale| sale.acquired_at.is_none() && sale.disposal.cost.is_none()),
                "undated_holdings",
                "Sales of what arrived with no record",
                "It is taken to be the oldest lot, whenever it came.",
            ),
        ];
        let warnings = Vec::from_iter(
            warnings
                .into_iter()
                .filter(|(count, ..)| *count > 0)
                .map(|(count, code, what, effect)| Warning::new(code, format!("{what}: {count}. {effect}"))),
        );
        let (totals, mut tokens, mut disposals) = (TaxTotals::of(&all), BTreeMap::new(), Vec::new());
        for Dated { disposal, is_sale, chain, asset, hash, acquired_at, disposed_at, .. } in all {
            let named = asset
                .contract()
                .filter(|_| asset.is_nft())
                .map_or(asset, |contract| Asset::AnyItem { contract });
            let token = match tokens.entry((chain.clone(), named)) {
                btree_map::Entry::Occupied(known) => known.into_mut(),
                btree_map::Entry::Vacant(unknown) => unknown
                    .insert(self.market.token_or_unknown(self.market.chains.get(&chain)?, named).await?),
            };
            disposals.push(DisposalView {
                kind: if is_sale { DisposalKind::Sale } else { DisposalKind::Sent },
                chain,
                acquired_at,
                disposed_at,
                hash,
                symbol: token.symbol.clone(),
                token: asset.contract(),
                token_id: asset.token_id(),
                amount: token.display(disposal.amount),
                proceeds_usd: disposal.proceeds,
                cost_usd: disposal.cost,
                fees_usd: disposal.fees,
                gain_usd: disposal.gain().map(|gain| gain.to_string()),
            });
        }
        Ok(TaxReport {
            summary: totals.summary(year, method),
            year,
            method,
            totals,
            disposals,
            warnings,
            next_cursor: None,
        })
    }
}

impl TaxTotals {
    fn of(all: &[Dated]) -> Self {
        let sales = all.iter().filter(|one| one.is_sale).map(|one| &one.disposal);
        let (known, unknown): (Vec<&countersign_rules::tax::Disposal>, Vec<_>) =
            sales.partition(|sale| sale.gain().is_some());
        Self {
            sales: known.len(),
            proceeds_usd: known.iter().filter_map(|sale| sale.proceeds).sum(),
            cost_usd: known.iter().filter_map(|sale| sale.cost).sum(),
            fees_usd: known.iter().map(|sale| sale.fees).sum(),
            gain_usd: known.iter().filter_map(|sale| sale.gain()).sum::<Profit>().to_string(),
            sales_of_unknown_gain: unknown.len(),
            proceeds_of_unknown_gain_usd: unknown.iter().filter_map(|sale| sale.proceeds).sum(),
            sent: all.len() - known.len() - unknown.len(),
        }
    }

    fn summary(&self, year: i32, method: Method) -> String {
        let lots = |count: usize| {
            if count == 1 { "1 lot".to_owned() } else { format!("{} lots", in_thousands(count)) }
        };
        let mut summary = format!(
            "In {year} (UTC), by the method {method}, the account sold {} of known cost for ${}, with a gain in dollars of {}.",
            lots(self.sales),
            in_thousands(self.proceeds_usd),
            in_thousands(&self.gain_usd)
        );
        if self.sales_of_unknown_gain > 0 {
            summary += &format!(
                " It also sold {} whose gain is unknown{}.",
                lots(self.sales_of_unknown_gain),
                match self.proceeds_of_unknown_gain_usd {
                    Usd(0) => String::new(),
                    known => format!(", for at least ${}", in_thousands(known)),
                }
            );
        }
        if self.sent > 0 {
            summary += &format!(" It sent {} to others, which counts in no gain.", lots(self.sent));
        }
        summary
    }
}
