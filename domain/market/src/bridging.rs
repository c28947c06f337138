//! Routes over the bridge, from our own table, and the steps of a deposit.

use countersign_providers::{
    Chain,
    services::across::{ChainToken, Pairing, Quote, Transfer},
    tokens::erc20,
};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::{Asset, Token},
    bounds::{Arrival, Bounds, Spend},
    particulars::BridgeFee,
    plan::{Crossing, Evidence, Plan, Step},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    spender::Handling,
};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::{
    Market, amounts,
    swaps::{allowance_steps, pooled},
};

const NOTABLE_FEE: Bps = Bps(200);
const ABSURD_FEE: Bps = Bps(1_000);
/// A relayer's fee follows the gas price, so a quote that is shown must bear a little more.
const LEEWAY: Bps = Bps(10);

/// The two are worth the same, unit for unit.
#[derive(Clone, Serialize, Deserialize)]
pub struct BridgeRoute {
    pub leaves: Token,
    pub arrives: Token,
}

pub struct BridgeQuote {
    pub quote: Quote,
    /// Of what leaves.
    pub fee: Amount,
    pub share: Bps,
}

fn one(decimals: u8) -> Amount {
    (0..decimals).fold(Amount::ONE, |units, _| units.times(10))
}

/// Whether Across quotes that pairing, which is one of `from`'s.
pub async fn is_served(from: &Chain, pairing: Pairing) -> Result<bool, Refusal> {
    let token = from.info.tokens.iter().find(|token| token.address == pairing.leaves.address);
    from.bridge_fees.serves(pairing, one(token.map_or(0, |token| token.decimals))).await
}

/// As somebody would name it to the bridge.
pub fn carried_symbol(chain: &Chain, carried: ChainToken) -> &str {
    let mut tokens = chain.info.tokens.iter().filter(|token| token.address != chain.info.wrapped_native);
    tokens
        .find(|token| token.address == carried.address)
        .map_or(&chain.info.native.symbol, |token| &token.symbol)
}

pub fn carries_coin(chain: &Chain) -> bool {
    chain
        .info
        .bridge
        .iter()
        .flat_map(|bridge| bridge.carries.values())
        .any(|carried| *carried == chain.info.wrapped_native)
}

/// Across is asked only about pairings that another could stand in for. If it cannot say, the quote will fail.
async fn open_pairings(from: &Chain, all: &[Pairing], wanted: Vec<Pairing>) -> Vec<Pairing> {
    let is_open = async |pairing: Pairing| {
        let is_alone = !all.iter().any(|other| other.is_alternative_to(&pairing));
        (is_alone || is_served(from, pairing).await != Ok(false)).then_some(pairing)
    };
    join_all(wanted.into_iter().map(is_open)).await.into_iter().flatten().collect()
}

impl BridgeRoute {
    /// As much of what leaves as that amount of what arrives, before any fee.
    pub fn worth_of(&self, arriving: Amount) -> Amount {
        arriving.scaled(one(self.leaves.decimals), one(self.arrives.decimals))
    }
}

impl BridgeQuote {
    pub fn caution(&self) -> Option<Warning> {
        (self.share > NOTABLE_FEE).then(|| {
            Warning::new(
                "high_bridge_fee",
                format!("The bridge keeps {} of this. Larger amounts cost less in proportion.", self.share),
            )
        })
    }
}

impl Market {
    /// The token on `from` that the bridge turns into `asset`, or else the stablecoin there.
    pub async fn token_that_arrives_as(
        &self,
        from: &Chain,
        to: &Chain,
        asset: Asset,
    ) -> Result<Token, Refusal> {
        let arrives = asset.contract().unwrap_or(to.info.wrapped_native);
        let pairing =
            Pairing::all(&from.info, &to.info).into_iter().find(|pairing| pairing.arrives.address == arrives);
        let leaves = match pairing.map_or(from.info.stablecoin, |pairing| pairing.leaves.address) {
            contract if contract == from.info.wrapped_native => Asset::Native,
            contract => Asset::Erc20 { contract },
        };
        self.token_or_unknown(from, leaves).await
    }

    /// To the token that it usually arrives as.
    pub async fn bridge_route(
        &self,
        from: &Chain,
        to: &Chain,
        leaves: Token,
    ) -> Result<BridgeRoute, Refusal> {
        self.bridge_route_to(from, to, leaves, None).await
    }

    /// The contract would take any output token, so that never comes from the API. A wrapped coin arrives unwrapped.
    pub async fn bridge_route_to(
        &self,
        from: &Chain,
        to: &Chain,
        leaves: Token,
        wanted: Option<&Token>,
    ) -> Result<BridgeRoute, Refusal> {
        if from.key() == to.key() {
            return Err(ErrorCode::InvalidInput.because("from_chain and to_chain are the same chain."));
        }
        from.bridge().and(to.bridge())?;
        let arriving = |pairing: &Pairing| match pairing.arrives.address {
            contract if contract == to.info.wrapped_native => Asset::Native,
            contract => Asset::Erc20 { contract },
        };
        let fits = |pairing: &Pairing| {
            pairing.leaves.address == pooled(from, &leaves)
                && wanted.is_none_or(|token| token.asset == arriving(pairing))
        };
        let all = Pairing::all(&from.info, &to.info);
        let fitting = open_pairings(from, &all, all.iter().copied().filter(fits).collect()).await;
        if let Some(pairing) = fitting.first() {
            return Ok(BridgeRoute { leaves, arrives: self.token_or_unknown(to, arriving(pairing)).await? });
        }
        let describe = |pairing: &Pairing| {
            format!("{} as {}", carried_symbol(from, pairing.leaves), carried_symbol(to, pairing.arrives))
        };
        let carried: Vec<String> =
            open_pairings(from, &all, all.clone()).await.iter().map(describe).collect();
        Err(ErrorCode::NoRoute.because(format!(
            "The bridge does not carry {}{} from {} to {}. It carries {}; swap for one of those first.",
            leaves.label(),
            wanted.map_or(String::new(), |token| format!(" as {}", token.label())),
            from.info.name,
            to.info.name,
            carried.join(", ")
        )))
    }

    fn pairing(&self, route: &BridgeRoute) -> Result<Pairing, Refusal> {
        let side = |token: &Token| {
            let chain = self.chains.get(&token.chain)?;
            Ok::<_, Refusal>(ChainToken { address: pooled(chain, token), chain_id: chain.info.chain_id })
        };
        Ok(Pairing { leaves: side(&route.leaves)?, arrives: side(&route.arrives)? })
    }

    pub async fn bridge_quote(
        &self,
        route: &BridgeRoute,
        wallet: Address,
        input: Amount,
    ) -> Result<BridgeQuote, Refusal> {
        let fees = &self.chains.get(&route.leaves.chain)?.bridge_fees;
        let quote = fees.quote(self.pairing(route)?, wallet, input).await?;
        let back = route.worth_of(quote.output);
        let share = back.shortfall_from(input);
        let fault = match share {
            _ if back > input => "promises more than it is given, which no relayer would pay".to_owned(),
            share if share > ABSURD_FEE => {
                format!("keeps {share} as its fee, over the limit of {ABSURD_FEE}")
            }
            share => return Ok(BridgeQuote { quote, fee: input.saturating_sub(back), share }),
        };
        Err(ErrorCode::PolicyRejected
            .because(format!("The bridge's quote {fault}. Try later, or a larger amount.")))
    }

    /// Fails if less than `least` would arrive.
    pub async fn bridge_plan(
        &self,
        route: &BridgeRoute,
        wallet: Address,
        input: Amount,
        least: Amount,
        goes_on: bool,
    ) -> Result<Plan, Refusal> {
        let BridgeRoute { leaves, arrives } = route;
        let (chain, destination) = (self.chains.get(&leaves.chain)?, self.chains.get(&arrives.chain)?);
        let spender = chain.bridge()?.spoke_pool;
        let ((), quoted, lifetime, head) = futures::try_join!(
            amounts::require_balance(chain, wallet, leaves, input),
            self.bridge_quote(route, wallet, input),
            chain.quote_lifetime(),
            chain.head()
        )?;
        if futures::try_join!(chain.is_plain_wallet(wallet), destination.is_plain_wallet(wallet))?
            != (true, true)
        {
            return Err(ErrorCode::Unsupported.because("A contract wallet's address can be somebody else's on another chain, so nothing is bridged to one."));
        }
        let output = quoted.quote.output;
        if output < least {
            return Err(ErrorCode::PriceMoved.because(format!(
                "The bridge's fee has risen: only {} would arrive.",
                arrives.describe(output)
            )));
        }
        let schedule = quoted.quote.schedule(head.timestamp.try_into().unwrap_or(u32::MAX), lifetime)?;
        let mut steps = match leaves.asset.contract() {
            Some(contract) => allowance_steps(chain, wallet, leaves, contract, spender, input).await?,
            None => Vec::new(),
        };
        let pairing = self.pairing(route)?;
        let transfer = Transfer {
            wallet,
            origin_chain_id: pairing.leaves.chain_id,
            destination_chain_id: pairing.arrives.chain_id,
            input_token: pairing.leaves.address,
            output_token: pairing.arrives.address,
            input,
            output,
            fill_deadline: schedule.fill_deadline,
            exclusivity: schedule.exclusivity,
        };
        let is_native = leaves.asset == Asset::Native;
        let deposit =
            transfer.deposit(spender, is_native, schedule.quoted_at, chain.bridge_fees.integrator());
        // The deposit names the wallet as its depositor, so a refund does not go to a spender that sends it.
        let approval = leaves.asset.contract().map(|token| erc20::approve(token, spender, input));
        let handling = Handling::through_spender(
            [(leaves.asset, input)],
            approval.into_iter().chain([deposit.clone()]).collect(),
        );
        let (to, asset) = (arrives.chain.clone(), arrives.asset);
        let bounds = Bounds {
            spend: vec![Spend::up_to(leaves.asset, input)],
            arrival: Some(Arrival { chain: to.clone(), asset, at_least: output.less(LEEWAY).max(least) }),
            ..Bounds::default()
        };
        let label = format!("Bridge {} to {}", leaves.describe(input), destination.info.name);
        steps.push(Step {
            evidence: Evidence::Fill(Crossing { to, asset, amount: output, goes_on }),
            deadline: Some(schedule.send_by.into()),
            ..Step::call(label, chain.key(), deposit, bounds).handled_by(handling)
        });
        let caution = Vec::from_iter(quoted.caution());
        let mut plan =
            Plan { for_owner: caution.clone(), warnings: caution, payees: vec![spender], ..Plan::of(steps) };
        let (amount, symbol) = (leaves.display(quoted.fee), leaves.symbol.clone());
        plan.particulars.bridge_fee = Some(BridgeFee { amount, symbol, share_bps: quoted.share });
        Ok(plan)
    }
}
