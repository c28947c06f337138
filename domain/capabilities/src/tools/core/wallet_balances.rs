use chrono::{DateTime, Utc};
use countersign_market::balances::Holdings;
use countersign_rules::{
    address::Address,
    asset::{ChainKey, TokenName},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    paging::Paging,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    views::Balance,
};

pub struct WalletBalances;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address; default: all that are known.
    token: Option<TokenName>,
    /// Any public address, in place of wallet.
    address: Option<Address>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    wallet: Address,
    chain: ChainKey,
    balances: Vec<Balance>,
    as_of: DateTime<Utc>,
    /// An unverified token that arrived earlier may be missing.
    indexed_from_block: Option<u64>,
    partial: bool,
    unavailable_sources: Vec<&'static str>,
    next_cursor: Option<String>,
}

impl Tool for WalletBalances {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "wallet_balances",
        title: "Wallet balances",
        description: "Live balances on one chain: of one token, or of all that the wallet is known to hold.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[what's|whats|what is|what are] [all] [of] [my|the] [current|total|full|available] [{chain:chain}] [wallet|wallet's|account] [token|crypto] (balance|balances|holdings|tokens|assets|funds|portfolio)",
                "[what's|whats|what is|what are] [my|the] [current|total|full|available] {token:token} [token] (balance|holdings)",
                "[what's|whats|what is] [my|the] [current|total] (balance|holdings) [of|for|in] {token:token}",
                "how (much|many) [money|crypto|[shares of] {token:token}] [tokens|shares] (do i [currently|still] (have|hold|own)|have i got|is there|is|are) [left]",
                "do i (have|hold|own) [any] {token:token}",
                "(what|which) [tokens|coins|assets] (do i (have|hold|own)|are in my wallet)",
                "(what's|whats|what is) in my wallet",
                "my wallet",
                "{token:token}",
            ],
            clauses: &["<show>", "(in|of) my (wallet|account)", "in (usd|dollars)"],
            examples: &["show my balances", "how much USDT do I have on bnb"],
        }),
    };
}

impl Read for WalletBalances {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;
    const SHOWS_ATTENTION: bool = true;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (market, chain, wallet, as_of) =
            (call.market(), call.chain, call.holder(input.address)?, Utc::now());
        let (holdings, what) = match &input.token {
            Some(name) => {
                let token = market.resolve(chain, name).await?;
                let what = format!("{} balance", token.label());
                (market.holdings_of(chain, wallet, token).await?, what)
            }
            None => (call.holdings(chain, wallet).await?, "balances".to_owned()),
        };
        let Holdings { all, unavailable_sources, indexed_from } = holdings;
        let balances = match input.token {
            Some(_) => vec![all.first().and_then(Balance::of).ok_or_else(|| {
                ErrorCode::ProviderReadFailed.because("The token's contract gave no balance.")
            })?],
            None => Balance::all_held(&all),
        };
        let order = |balance: &Balance| balance.token.unwrap_or(Address::ZERO).to_string();
        let (balances, next_cursor) = input.paging.page(balances, 30, order);
        let partial = !unavailable_sources.is_empty();
        Ok(Output {
            summary: match input.address {
                Some(address) => format!("The {what} of {address} on {}.", chain.info.name),
                None => format!("The wallet's {what} on {}.", chain.info.name),
            },
            indexed_from_block: indexed_from,
            wallet,
            chain: chain.key().clone(),
            balances,
            as_of,
            partial,
            unavailable_sources,
            next_cursor,
        })
    }
}
