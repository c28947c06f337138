//! Turns `$25`, `25%` and `all` into an exact amount.

use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    amount::{Amount, AskedAmount},
    asset::{Asset, Token},
    fees::PLAIN_TRANSFER_GAS,
    plan::Call,
    refusal::{ErrorCode, Refusal},
};

use crate::{Market, prices::PriceSource, swaps::is_money, tokens::native};

/// What `all` of the native coin leaves: enough for a two-pool swap at a few times today's gas price, since
/// the link may be signed a quarter of an hour later and wallets set their own margin.
pub const RESERVED_GAS: u64 = 1_000_000;

/// What a withdrawal of all of the native coin leaves, in multiples of its own fee. A node wants two and a half in hand,
/// and the rest is for a rise before the owner signs.
const WITHDRAWAL_FEES: u64 = 8;

/// Refuses an amount that is wrong for the token whatever the wallet holds.
pub fn check(asked: &AskedAmount, token: &Token) -> Result<(), Refusal> {
    match asked {
        AskedAmount::Units(number) => token.amount(number).map(drop),
        _ => Ok(()),
    }
}

pub async fn require_balance(
    chain: &Chain,
    wallet: Address,
    token: &Token,
    amount: Amount,
) -> Result<(), Refusal> {
    let balance = chain.probe(Probe::Balance { holder: wallet, asset: token.asset }).await?;
    if balance < amount {
        return Err(ErrorCode::InsufficientFunds.because(format!(
            "This needs {}, and the wallet has {} on {}. Add funds or ask for less.",
            token.describe(amount),
            token.describe(balance),
            chain.info.name
        )));
    }
    Ok(())
}

/// All of the native coin that the owner can take out. Nothing is kept for later trades.
pub async fn withdrawable_coins(chain: &Chain, wallet: Address, to: Address) -> Result<Amount, Refusal> {
    // Paying an account that does not exist yet can cost more gas than calling it.
    let payment = Call { to, value: Amount::ONE, data: Default::default() };
    let (balance, rates, gas) = futures::join!(
        chain.probe(Probe::Balance { holder: wallet, asset: Asset::Native }),
        chain.rates(),
        chain.estimate_gas(wallet, &payment)
    );
    let (balance, rates) = (balance?, rates?);
    let gas = if balance.is_zero() { PLAIN_TRANSFER_GAS } else { gas?.0 };
    let fee = rates.price.times(gas).saturating_add(rates.surcharge.on(&[], gas));
    let (reserve, coin) = (fee.times(WITHDRAWAL_FEES), native(chain));
    if balance <= reserve {
        return Err(ErrorCode::InsufficientFunds.because(format!(
            "The wallet has {} on {}, and a withdrawal of all keeps back {} to be sure of its network fee. To take out part of what is left, give an amount.",
            coin.describe(balance),
            chain.info.name,
            coin.describe(reserve)
        )));
    }
    Ok(balance.saturating_sub(reserve))
}

impl Market {
    /// What [`Market::exact_amount`] will probably give, without waiting for a price or a rehearsal. A feed seldom moves.
    pub(crate) async fn likely_amount(
        &self,
        chain: &Chain,
        wallet: Address,
        token: &Token,
        asked: &AskedAmount,
    ) -> Option<Amount> {
        match asked {
            AskedAmount::Dollars(dollars) => {
                let (_, priced) = self.last_prices.get(&(chain.key().clone(), token.asset)).await?;
                priced?.price.amount_worth(dollars, token.decimals).ok()
            }
            AskedAmount::All if token.asset != Asset::Native => {
                chain.probe(Probe::Balance { holder: wallet, asset: token.asset }).await.ok()
            }
            _ => None,
        }
    }

    /// What each wallet can part with of each asset, which of the native coin leaves the network fee. Each comes with
    /// the most that is wanted of it. A token that does not answer counts as none.
    pub async fn spendable(
        &self,
        chain: &Chain,
        wanted: &[((Address, Asset), Amount)],
    ) -> Result<Vec<Amount>, Refusal> {
        let probes =
            Vec::from_iter(wanted.iter().map(|&((holder, asset), _)| Probe::Balance { holder, asset }));
        let reserving = async {
            let has_coin = wanted.iter().any(|((_, asset), _)| *asset == Asset::Native);
            Ok(if has_coin { chain.steady_gas_price().await?.times(RESERVED_GAS) } else { Amount::ZERO })
        };
        let (balances, reserve) = futures::try_join!(chain.probe_untrusted(&probes), reserving)?;
        let spare = wanted.iter().zip(balances).map(|(&((wallet, asset), most), balance)| async move {
            let balance = balance.unwrap_or_default();
            match asset.contract() {
                None => balance.saturating_sub(reserve),
                // All that is left may be wanted, and some tokens keep the last unit.
                Some(contract) if !balance.is_zero() && balance < most && !chain.info.is_anchor(contract) => {
                    chain.most_movable(wallet, contract, balance).await.unwrap_or(balance)
                }
                Some(_) => balance,
            }
        });
        Ok(futures::future::join_all(Vec::from_iter(spare)).await)
    }

    /// Always above zero.
    pub async fn exact_amount(
        &self,
        chain: &Chain,
        wallet: Address,
        token: &Token,
        asked: &AskedAmount,
    ) -> Result<Amount, Refusal> {
        let held = || async {
            let balance = chain.probe(Probe::Balance { holder: wallet, asset: token.asset }).await?;
            let reserve = if token.asset == Asset::Native {
                chain.steady_gas_price().await?.times(RESERVED_GAS)
            } else {
                Amount::ZERO
            };
            if balance <= reserve {
                return Err(ErrorCode::InsufficientFunds.because(format!(
                    "The wallet has no {} to spare on {}.",
                    token.label(),
                    chain.info.name
                )));
            }
            Ok((balance, balance.saturating_sub(reserve)))
        };
        let of_balance = |amount: Amount, balance: Amount| async move {
            match token.asset.contract() {
                Some(contract) if amount == balance && !is_money(chain, token) => {
                    chain.most_movable(wallet, contract, balance).await
                }
                _ => Ok(amount),
            }
        };
        let amount = match asked {
            AskedAmount::Units(number) => token.amount(number)?,
            AskedAmount::Percent(percent) => {
                let (balance, _) = held().await?;
                of_balance(AskedAmount::percent_of(percent, balance)?, balance).await?
            }
            AskedAmount::All => {
                let (balance, spare) = held().await?;
                of_balance(spare, balance).await?
            }
            AskedAmount::Dollars(dollars) => {
                let priced = self
                    .seek_price(chain, token)
                    .await?
                    .filter(|priced| priced.source != PriceSource::PausedFeed)
                    .ok_or_else(|| {
                        ErrorCode::NoPrice.because(format!(
                            "{} has no current dollar price. Give the amount in {}.",
                            token.label(),
                            if token.multiplier.is_some() { "shares" } else { "tokens" }
                        ))
                    })?;
                priced.price.amount_worth(dollars, token.decimals)?
            }
        };
        if amount.is_zero() {
            return Err(ErrorCode::InvalidInput.because(format!(
                "{asked} is less than the smallest unit of {}. Ask for more.",
                token.label()
            )));
        }
        Ok(amount)
    }
}
