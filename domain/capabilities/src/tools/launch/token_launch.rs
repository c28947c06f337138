use alloy_primitives::U160;
use countersign_market::{amounts, nfts::steps::now, tokens::native};
use countersign_providers::tokens::launchpad::NewToken;
use countersign_rules::{
    address::Hash,
    amount::{Amount, AskedAmount},
    asset::{Asset, Token},
    bounds::{Bounds, Spend},
    launch::{DECIMALS, Name, Symbol, opening_price},
    number::{Dollars, Number},
    particulars::{LaunchTerms, Particulars},
    permission::Permission,
    plan::{Plan, Step},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
    text::quoted,
};
use countersign_store::secret::random_bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

const DEADLINE_SECONDS: u64 = 10 * 60;

pub struct TokenLaunch;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    name: Name,
    /// Up to 11 letters and digits.
    symbol: Symbol,
    /// Default 1,000,000,000.
    supply: Option<Number>,
    /// Default 10,000.
    starting_market_cap_usd: Option<Dollars>,
    /// Native coin to spend on a first buy: "0.1" or "$25".
    initial_buy: Option<AskedAmount>,
}

#[derive(Deserialize, Serialize)]
pub struct Launch {
    name: Name,
    symbol: Symbol,
    supply: Amount,
    opening_price: U160,
    seed: Hash,
    first_buy: Amount,
    /// As they were asked for.
    #[serde(default)]
    terms: Option<LaunchTerms>,
}

fn within(field: &str, given: Option<&Number>, [least, default, most]: [&str; 3]) -> Result<Number, Refusal> {
    let number = given.map_or_else(|| default.parse(), |given| Ok(given.clone()))?;
    if !(least.parse()?..=most.parse()?).contains(&number) {
        return Err(ErrorCode::InvalidInput.because(format!("{field}: Give from {least} to {most}.")));
    }
    Ok(number)
}

impl Input {
    /// The supply and the market cap.
    async fn checked(&self, call: &Call<'_>) -> Result<(Number, Number), Refusal> {
        call.chain.deployed_launchpad().await?;
        for chain in call.market().chains.iter() {
            if call
                .market()
                .verified_tokens(chain)
                .await?
                .iter()
                .any(|known| known.token.symbol.eq_ignore_ascii_case(&self.symbol.to_string()))
            {
                return Err(ErrorCode::InvalidInput.because(format!(
                    "symbol: {} is a verified token's, on {}. Choose another.",
                    self.symbol, chain.info.name
                )));
            }
        }
        if let Some(buy) = &self.initial_buy {
            amounts::check(buy, &native(call.chain))?;
        }
        let supply =
            within("supply", self.supply.as_ref(), ["1,000", "1,000,000,000", "1,000,000,000,000,000"])?;
        Amount::exactly(&supply, DECIMALS)?;
        let cap = self.starting_market_cap_usd.as_ref().map(|cap| &cap.0);
        Ok((supply, within("starting_market_cap_usd", cap, ["100", "10,000", "1,000,000,000"])?))
    }
}

impl Tool for TokenLaunch {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_launch",
        title: "Launch a token",
        description: "Creates a token with no owner, and locks all of it in a Uniswap pool for ever. The wallet gets only its initial_buy and the pool's fees.",
        group: Group::Launch,
        scope: Scope::Launch,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Launchpad, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["launch"],
            patterns: &[
                "(launch|create|deploy|make) [a|the|my] [new] [token|coin|memecoin] [called|named] {name:title} ~ [with|and] [the|a] (ticker|symbol) {symbol:token}",
                "(launch|create|deploy|make) [a|the|my] [new] [token|coin|memecoin] [with [the] (ticker|symbol)] {symbol:token} ~ [and] (called|named|[with] [the] name) {name:title}",
            ],
            clauses: &[
                "[with|and] [a] [total] supply [of] {supply:number}",
                "[with|and] {supply:number} (tokens|[total] supply)",
                "[with|and|at] [a] [starting|initial] market cap [of] {starting_market_cap_usd:dollars}",
                "[with|and|at] [a] {starting_market_cap_usd:dollars} [starting|initial] market cap",
                "[with|and] [a|an] (initial|first|dev) buy [of] ({initial_buy:dollars}|{initial_buy:number} {chain:coin})",
            ],
            examples: &["launch a token called \"Night Owl\" with ticker OWL"],
        }),
    };
}

impl Transaction for TokenLaunch {
    type Intent = Launch;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let (supply, cap) = input.checked(call).await?;
        let buy = input
            .initial_buy
            .as_ref()
            .map(|buy| format!(", and buy it with {}", native(call.chain).describe_asked(buy)));
        Ok(format!(
            "Launch {} as {}, with a supply of {} at a market cap of ${}{}",
            quoted(&input.name.to_string()),
            input.symbol,
            supply.grouped(),
            cap.grouped(),
            buy.unwrap_or_default()
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Launch, Refusal> {
        let ((supply, cap), coin) = (input.checked(call).await?, native(call.chain));
        let in_coins = async |asked: &AskedAmount| {
            call.market().exact_amount(call.chain, call.wallet.address, &coin, asked).await
        };
        let terms = Some(LaunchTerms { supply: supply.clone(), market_cap_usd: cap.clone() });
        let supply = Amount::exactly(&supply, DECIMALS)?;
        Ok(Launch {
            terms,
            name: input.name.clone(),
            symbol: input.symbol.clone(),
            supply,
            opening_price: opening_price(supply, in_coins(&AskedAmount::Dollars(cap)).await?).ok_or_else(
                || {
                    ErrorCode::InvalidInput
                        .because("No pool can open at so low a price. Give a smaller supply.")
                },
            )?,
            seed: Hash(random_bytes::<32>().into()),
            first_buy: match &input.initial_buy {
                Some(buy) => in_coins(buy).await?,
                None => Amount::ZERO,
            },
        })
    }

    async fn plan(planning: &Planning<'_>, launch: &Launch) -> Result<Plan, Refusal> {
        let (&Planning { chain, wallet, .. }, &Launch { supply, opening_price, seed, first_buy, .. }) =
            (planning, launch);
        let (name, symbol, coin) = (launch.name.to_string(), launch.symbol.to_string(), native(chain));
        let (launchpad, now, ()) = futures::try_join!(
            chain.deployed_launchpad(),
            now(chain),
            amounts::require_balance(chain, wallet, &coin, first_buy)
        )?;
        let deadline = now + DEADLINE_SECONDS;
        let call = launchpad.launch(
            NewToken { name: name.clone(), symbol: symbol.clone(), supply, opening_price, seed, first_buy },
            deadline,
        );
        let label = format!("Launch {symbol}");
        let creates = chain.foresee_launch(wallet, &call).await?.map(|contract| Token {
            asset: Asset::Erc20 { contract },
            symbol,
            name,
            decimals: DECIMALS,
            verified: false,
            ..coin
        });
        // No bound names the token: its address changes if somebody opens a pool for it first. The amount does not.
        let bounds = Bounds {
            spend: Vec::from_iter((!first_buy.is_zero()).then(|| Spend::up_to(Asset::Native, first_buy))),
            ..Bounds::default()
        };
        let message = "The whole supply goes into a pool that nobody can ever withdraw. The wallet gets only what it buys, and the pool's 1% fee.";
        Ok(Plan {
            permission: Some(Permission::Launch),
            creates,
            particulars: Box::new(Particulars { launch: launch.terms.clone(), ..Particulars::default() }),
            warnings: vec![Warning::new("locked_liquidity", message)],
            ..Plan::of(vec![Step {
                deadline: Some(deadline),
                ..Step::call(label, chain.key(), call, bounds)
            }])
        })
    }
}
