use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use countersign_market::holders::{self, HolderSource};
use countersign_providers::{
    tokens::probe::Probe,
    venues::{Hop, Pool},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::Asset,
    refusal::{Candidate, ErrorCode, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
    usd::Usd,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::Serialize;

use super::subject::{Subject, identity_warnings};
use crate::{
    Call,
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

const MAX_LISTED: usize = 10;

pub struct TokenEconomics;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    #[serde(flatten)]
    token: Candidate,
    total_supply: String,
    /// At the zero and dead addresses. What a contract destroys outright has left `total_supply`.
    burned: String,
    circulating_supply: String,
    price_usd: Option<String>,
    market_cap_usd: Option<Usd>,
    /// The wrapped coin and stablecoin that its V2 and V3 pools hold: the most that sellers could take out of them.
    liquidity_usd: Usd,
    pools: Vec<PoolView>,
    top_holders: Vec<Holder>,
    holders_source: HolderSource,
    warnings: Vec<Warning>,
    as_of: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
struct PoolView {
    venue: String,
    pool: String,
    paired_with: Address,
    fee_bps: Bps,
    /// Null for V4, whose pools share one balance.
    liquidity_usd: Option<Usd>,
    /// About how large a sale lowers the price by 2%, if the liquidity at today's price reaches that far.
    depth_2_percent_usd: Option<Usd>,
}

#[derive(Serialize, JsonSchema)]
struct Holder {
    address: Address,
    /// The venue, if it is one's pool.
    label: Option<String>,
    amount: String,
    share_of_supply_bps: Bps,
}

impl Tool for TokenEconomics {
    type Input = Subject;
    const SPEC: Spec = Spec {
        id: "token_economics",
        title: "Token economics",
        description: "A token's supply, burned amount, market cap, liquidity and top holders.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[<whats>|who are] [the] [token] (economics|tokenomics|[total|circulating] supply|market cap|marketcap|mcap|liquidity|[top [10|ten]|biggest|largest] holders|distribution) [of|for] <token>",
                "[<whats>] <token> [economics|tokenomics|[total|circulating] supply|market cap|marketcap|mcap|liquidity|[top] holders]",
                "who (holds|owns) [the most] <token>",
                "how (much|many) <token> [tokens] (has|have) been (burned|burnt)",
                "how much liquidity does <token> have",
            ],
            clauses: &["<show>"],
            examples: &["tokenomics of MEME"],
        }),
    };
}

impl Task for TokenEconomics {
    type Prepared = Output;
    type Output = Output;

    async fn check(call: &Call<'_>, input: &Subject) -> Result<(), Refusal> {
        call.chain.require_configured()?;
        input.contract(call).await.map(drop)
    }

    async fn commit(_: &Call<'_>, _: &mut Tx, output: Output) -> Result<Output, Refusal> {
        Ok(output)
    }

    async fn prepare(call: &Call<'_>, input: Subject) -> Result<Output, Refusal> {
        let ((token, contract), market, chain, as_of) =
            (input.contract(call).await?, call.market(), call.chain, Utc::now());
        let nowhere = [Address::ZERO, Address::DEAD];
        let probes = [Probe::Supply { contract }]
            .into_iter()
            .chain(nowhere.map(|holder| Probe::Balance { holder, asset: token.asset }))
            .collect::<Vec<_>>();
        let (amounts, priced) =
            futures::try_join!(chain.probe_untrusted(&probes), market.seek_price(chain, &token))?;
        let hops = market.token_hops(chain, contract).await?;
        let supply = amounts[0].ok_or_else(|| {
            ErrorCode::Unsupported.because("The token's contract does not state its supply.")
        })?;
        let burned: Amount = amounts[1..].iter().flatten().copied().sum();
        let circulating = supply.saturating_sub(burned);

        let custodians: Vec<Address> = hops.iter().filter_map(|hop| custodian(call, hop)).collect();
        let (mut pools, (holders, holders_source)) =
            futures::try_join!(pools(call, &hops), holders::largest(chain, contract, &custodians))?;
        let liquidity_usd = pools.iter().filter_map(|pool| pool.liquidity_usd).sum();
        pools.sort_by_key(|pool| Reverse(pool.depth_2_percent_usd));
        pools.truncate(MAX_LISTED);
        let describe = |(address, amount): (Address, Amount)| Holder {
            address,
            label: hops
                .iter()
                .find(|hop| custodian(call, hop) == Some(address))
                .map(|hop| hop.venue(&chain.info).to_owned()),
            amount: token.display(amount),
            share_of_supply_bps: supply.saturating_sub(amount).shortfall_from(supply),
        };
        let top_holders = Vec::from_iter(
            holders
                .into_iter()
                .filter(|(holder, _)| !nowhere.contains(holder))
                .take(MAX_LISTED)
                .map(describe),
        );
        let largest = top_holders.iter().find(|holder| holder.label.is_none());
        let largest = largest.map(|holder| {
            format!(
                " Pools apart, its largest holder is {}, with {}.",
                holder.address, holder.share_of_supply_bps
            )
        });
        Ok(Output {
            summary: format!(
                "On {}, {} circulate, and its pools hold ${liquidity_usd} to buy them with.{}",
                chain.info.name,
                token.describe(circulating),
                largest.unwrap_or_default()
            ),
            total_supply: token.display(supply),
            burned: token.display(burned),
            circulating_supply: token.display(circulating),
            price_usd: priced.as_ref().map(|priced| token.unit_price(&priced.price).to_string()),
            market_cap_usd: priced.map(|priced| priced.price.value_of(circulating, token.decimals)),
            liquidity_usd,
            pools,
            top_holders,
            holders_source,
            warnings: identity_warnings(market, chain, &token).await?,
            token: token.candidate(),
            as_of,
        })
    }
}

/// The contract that holds a pool's tokens.
fn custodian(call: &Call<'_>, hop: &Hop) -> Option<Address> {
    match hop.pool {
        Pool::V2(pool) | Pool::V3(pool) => Some(pool),
        Pool::V4(_) => call.chain.info.v4.as_ref().map(|v4| v4.pool_manager),
    }
}

async fn pools(call: &Call<'_>, hops: &[Hop]) -> Result<Vec<PoolView>, Refusal> {
    let held = |hop: &Hop| Probe::Balance {
        holder: custodian(call, hop).unwrap_or(Address::ZERO),
        asset: Asset::Erc20 { contract: hop.to },
    };
    let (balances, mut pools) =
        (call.chain.probe_all(&hops.iter().map(held).collect::<Vec<_>>()).await?, Vec::new());
    for (hop, balance) in hops.iter().zip(balances) {
        let anchor = call.market().anchor(call.chain, hop.to).await?;
        let value = |amount: Option<Amount>| Some(anchor.as_ref()?.value_of(amount?));
        pools.push(PoolView {
            venue: hop.venue(&call.chain.info).to_owned(),
            pool: hop.pool_name(),
            paired_with: hop.to,
            fee_bps: hop.fee(),
            liquidity_usd: value(balance.filter(|_| !matches!(hop.pool, Pool::V4(_)))),
            // In a constant-product pool, the price moves twice as far as a reserve does.
            depth_2_percent_usd: value(Some(hop.to_depth.scaled(Amount::ONE, 100.into()))),
        });
    }
    Ok(pools)
}
