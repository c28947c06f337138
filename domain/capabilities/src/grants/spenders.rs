//! What the account page shows of each spender: its grants, its gas float, and what a thief could take.

use chrono::Utc;
use countersign_market::tokens::native;
use countersign_providers::{Chain, delegation, tokens::probe::Probe};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::{Asset, ChainKey, Token},
    grant::{self, Grant, GrantState},
    ids::CustomerId,
    plan::Call,
    refusal::Refusal,
    usd::Usd,
};
use countersign_store::accounts::{
    customers,
    grants::{self, StoredGrant},
};
use futures::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use super::{GrantView, WalletCall, require_grantable};
use crate::Toolbox;

/// Several times what a payment uses, so that most of the float arrives.
const RETURN_GAS: u64 = 200_000;

/// A wallet's spender on one chain.
#[derive(Serialize, TS)]
pub struct SpenderView {
    wallet: Address,
    chain: ChainKey,
    spender: Address,
    /// False if the chain did not answer. The grants are then as it last said, and the float is not known.
    is_current: bool,
    /// Such as "0.01 ETH".
    float: Option<String>,
    /// Set while the float is low.
    top_up: Option<WalletCall>,
    can_return_float: bool,
    /// Those in force, and those that have ended within a day.
    grants: Vec<OwnGrant>,
    /// Of all grants and the float, what a thief could take at once and until the grants expire. Null if any of it has
    /// no price or no bound.
    most_now_usd: Option<Usd>,
    most_ever_usd: Option<Usd>,
}

#[derive(Serialize, TS)]
pub struct OwnGrant {
    id: Hash,
    #[serde(flatten)]
    view: GrantView,
    verified: bool,
    /// Why it cannot be used, as the end of a sentence that begins with the grant.
    obstacle: Option<String>,
    /// What a thief could take, in words. Null once it has ended, as is `revocation`.
    risk: Option<String>,
    revocation: Option<WalletCall>,
}

pub(super) struct Float {
    spender: Address,
    pub amount: Amount,
    gas_price: Amount,
}

impl Float {
    pub async fn read(
        services: &Toolbox,
        chain: &Chain,
        wallet: Address,
        spender: Address,
    ) -> Result<Self, Refusal> {
        let balance = Probe::Balance { holder: spender, asset: Asset::Native };
        let reading = async { futures::try_join!(chain.probe(balance), chain.rates()) };
        let (amount, rates) = services.read_wallet(chain, wallet, Box::pin(reading)).await?;
        Ok(Self { spender, amount, gas_price: rates.price })
    }

    pub fn is_worth_returning(&self) -> bool {
        self.amount > self.gas_price.times(RETURN_GAS)
    }

    pub fn top_up(&self) -> Option<Call> {
        Some(Call {
            to: self.spender,
            value: grant::refill(self.amount, self.gas_price)?,
            data: Default::default(),
        })
    }
}

/// What a thief could take under it now, and ever. The second is `None` if it has no bound.
pub(super) fn exposure(grant: &Grant, left: Amount) -> (Amount, Option<Amount>) {
    let now = Utc::now().timestamp().unsigned_abs();
    let ever = grant.periodic.as_ref().map_or(Some(left), |periodic| periodic.most_until_expiry(left, now));
    (left, ever.filter(|most| !most.is_unlimited()))
}

pub(super) fn risk(grant: &Grant, left: Amount, token: &Token) -> String {
    let thief = "A thief who broke into this server could take";
    let (now, ever) = exposure(grant, left);
    let Some(periodic) = &grant.periodic else {
        let all = ever
            .map_or_else(|| format!("all of the wallet's {}", token.label()), |most| token.describe(most));
        return format!("{thief} {all}, at any time until you revoke it.");
    };
    let (at_once, cap, period) =
        (token.describe(now), token.describe(periodic.cap), periodic.period_in_words());
    match ever {
        Some(most) if most == now => {
            format!("{thief} {at_once}, at any time until it expires or you revoke it.")
        }
        Some(most) => format!(
            "{thief} {at_once} at once, and then {cap} {period} until you revoke it. That is at most {} before it expires.",
            token.describe(most)
        ),
        None => format!(
            "{thief} {at_once} at once, and then {cap} {period} until you revoke it. It never expires."
        ),
    }
}

impl Toolbox {
    /// Those that have a grant or a float.
    pub async fn spenders(&self, customer: CustomerId) -> Result<Vec<SpenderView>, Refusal> {
        let (wallets, stored) =
            futures::try_join!(customers::wallets(&self.pool, customer), grants::of(&self.pool, customer))?;
        let mut views = Vec::new();
        for (wallet, spender) in wallets.iter().filter_map(|wallet| Some((wallet, wallet.spender?))) {
            for chain in self.market.chains.iter().filter(|chain| require_grantable(wallet, chain).is_ok()) {
                let own = stored
                    .iter()
                    .filter(|one| (one.grant.spender, &one.grant.chain) == (spender, chain.key()));
                views.push(Box::pin(self.spender(chain, wallet.address, spender, own.cloned().collect())));
            }
        }
        let mut views = join_all(views).await;
        views.retain(|view| view.can_return_float || !view.grants.is_empty());
        Ok(views)
    }

    async fn spender(
        &self,
        chain: &Chain,
        wallet: Address,
        spender: Address,
        stored: Vec<StoredGrant>,
    ) -> SpenderView {
        let (reading, float) =
            futures::join!(self.read_grants(chain, &stored), Float::read(self, chain, wallet, spender));
        let (is_current, float, coin) = (reading.is_ok() && float.is_ok(), float.ok(), native(chain));
        let mut current = reading.map_or(stored, |reading| reading.grants);
        current.retain(|one| one.standing.state != GrantState::Offered);
        let worth = async |token: &Token, amount: Option<Amount>| match amount.filter(|_| is_current)? {
            amount if amount.is_zero() => Some(Usd(0)),
            amount if amount.is_unlimited() => None,
            amount => self.market.value(chain, token, amount).await,
        };
        let of_float = worth(&coin, float.as_ref().map(|float| float.amount)).await;
        let (mut grants, mut now_usd, mut ever_usd) = (Vec::new(), vec![of_float], vec![of_float]);
        for one @ StoredGrant { grant, standing, .. } in &current {
            let (token, is_in_force) = (self.token_of(chain, grant).await, standing.state.is_in_force());
            if is_in_force {
                let (now, ever) = exposure(grant, standing.left);
                now_usd.push(worth(&token, Some(now)).await);
                ever_usd.push(worth(&token, ever).await);
            }
            grants.push(OwnGrant {
                id: grant.id,
                view: GrantView::new(one, &token),
                verified: token.verified,
                obstacle: standing.state.obstacle().map(str::to_owned),
                risk: is_in_force.then(|| risk(grant, standing.left, &token)),
                revocation: delegation::revocation(grant).filter(|_| is_in_force).map(Into::into),
            });
        }
        SpenderView {
            wallet,
            chain: chain.key().clone(),
            spender,
            is_current,
            float: float.as_ref().map(|float| coin.describe(float.amount)),
            top_up: float.as_ref().and_then(Float::top_up).map(Into::into),
            can_return_float: float.as_ref().is_some_and(Float::is_worth_returning),
            grants,
            most_now_usd: now_usd.into_iter().sum(),
            most_ever_usd: ever_usd.into_iter().sum(),
        }
    }
}
