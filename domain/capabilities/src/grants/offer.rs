//! What a wallet is asked for to make a grant, and the taking of what it then gives.

use alloy_primitives::{Bytes, U64};
use chrono::{TimeDelta, Utc};
use countersign_market::tokens::native;
use countersign_providers::{Chain, delegation, tokens::erc20};
use countersign_rules::{
    address::{Address, Hash},
    amount::{Amount, AskedAmount, Bps},
    asset::{Asset, ChainKey, Token, TokenName},
    grant::{Grant, Periodic},
    mandate::{Mandate, Surroundings, Terms},
    refusal::{ErrorCode, Refusal},
    typed,
};
use countersign_store::accounts::grants;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{
    WalletCall,
    review::{is_owners_word, would_switch_on},
    spenders::{Float, risk},
};
use crate::Call;

const DAY: u64 = 86_400;
/// MetaMask moves any other period to the nearest of these.
const PERIODS: [u64; 6] = [3_600, DAY, 7 * DAY, 14 * DAY, 30 * DAY, 365 * DAY];
const MOST_DAYS: u64 = 730;
/// Each is read for every action of the wallet.
const MOST_GRANTS: usize = 100;
/// A wallet refuses a start before today, and the chain's newest block may be old.
const MOST_BACKDATING_SECONDS: u64 = 60;
/// An order for so many dollars takes more tokens when their price falls.
const PRICE_MARGIN: Bps = Bps(2_500);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GrantKind {
    Periodic,
    Allowance,
}

#[derive(Deserialize, TS)]
pub struct GrantRequest {
    pub wallet: Address,
    pub chain: ChainKey,
    kind: GrantKind,
    /// These two are as they were typed. The amount is for each period, or an allowance's total.
    token: String,
    amount: String,
    /// An allowance has neither of these.
    period_seconds: u64,
    days: u64,
}

#[derive(Serialize, TS)]
pub struct GrantOffer {
    /// Of an allowance, as the list of grants will have it.
    id: Option<Hash>,
    spender: Address,
    chain_id: u64,
    /// Such as "100 USDG a day, until 2027-02-01 12:00 UTC".
    terms: String,
    /// What a thief could take, in words.
    risk: String,
    /// For a periodic grant: one entry for `wallet_requestExecutionPermissions`, as JSON text.
    permission: Option<String>,
    /// For an allowance.
    approval: Option<WalletCall>,
    /// Set while the spender needs gas money, with how much that is, such as "0.01 ETH".
    float: Option<WalletCall>,
    float_amount: Option<String>,
    /// The grant turns unattended trading on, with no further signature.
    switches_on: bool,
}

/// The grant that would cover an order, as a form would have it.
#[derive(Clone, Serialize, TS)]
pub struct GrantNeeded {
    wallet: Address,
    chain: ChainKey,
    token: String,
    symbol: String,
    is_coin: bool,
    /// For each period of a periodic grant, and in all for an allowance.
    amount: String,
    total: String,
    period_seconds: u64,
    days: u64,
}

impl GrantNeeded {
    pub fn of(mandate: &Mandate, around: &Surroundings) -> Option<Self> {
        mandate.lack_of_grant(around, None)?;
        let ((token, each), terms, tally) = (mandate.draw()?, &mandate.terms, mandate.tally());
        let is_in_dollars = terms.spending().is_some_and(|(_, size)| size.dollars.is_some());
        let each = if is_in_dollars { each.plus(PRICE_MARGIN) } else { each };
        let total = match terms {
            Terms::Snipe(snipe) => snipe.budget.saturating_sub(tally.spent).max(each),
            _ => each.times(terms.firings_left(tally.fills, tally.spent).max(1).into()),
        };
        let seconds = |span: TimeDelta| span.num_seconds().unsigned_abs().max(1);
        // The longest period that has one turn at the most. What fires once can be taken once.
        let (period_seconds, amount) = match terms.schedule().map(|schedule| seconds(schedule.every.length()))
        {
            Some(every) => {
                let period =
                    PERIODS[..4].iter().copied().rfind(|period| *period <= every).unwrap_or(PERIODS[0]);
                (period, each.times(period.div_ceil(every)).min(total))
            }
            None => (365 * DAY, total),
        };
        Some(Self {
            wallet: mandate.wallet,
            chain: mandate.chain.clone(),
            token: token.name_for_tools(),
            is_coin: token.asset == Asset::Native,
            // A stock's shares are shown rounded down.
            amount: token.display(amount.saturating_add(rounding_of(&token))),
            total: token.display(total.saturating_add(rounding_of(&token))),
            period_seconds,
            days: (seconds(mandate.expires_at - Utc::now()).div_ceil(DAY) + 1).min(MOST_DAYS),
            symbol: token.symbol,
        })
    }
}

fn rounding_of(token: &Token) -> Amount {
    if token.multiplier.is_some() { Amount::from(100) } else { Amount::ZERO }
}

impl GrantRequest {
    /// Refuses what the form has wrong, at its field.
    pub async fn read(&self, call: &Call<'_>) -> Result<(Token, Amount), Refusal> {
        let (market, chain) = (call.market(), call.chain);
        let name: TokenName = typed::read("token", &self.token)?;
        let amount = typed::fine_amount(&self.amount).map_err(|refusal| refusal.at("amount"))?;
        let amount: AskedAmount = typed::read("amount", &amount)?;
        let reading = async {
            let token = market.resolve(chain, &name).await.map_err(|refusal| refusal.at("token"))?;
            let amount = market.exact_amount(chain, self.wallet, &token, &amount).await;
            Ok((token, amount.map_err(|refusal| refusal.at("amount"))?))
        };
        let (token, amount) = call.services.read_wallet(chain, self.wallet, Box::pin(reading)).await?;
        let wrong = |field, why: String| Err(ErrorCode::InvalidInput.because(why).at(field));
        match self.kind {
            GrantKind::Allowance if token.asset == Asset::Native => wrong(
                "token",
                format!(
                    "This wallet can grant tokens, and not {} itself. Wrap some, and grant the wrapped coin.",
                    token.symbol
                ),
            ),
            GrantKind::Periodic if !PERIODS.contains(&self.period_seconds) => {
                wrong("period_seconds", "Choose an hour, or 1, 7, 14, 30 or 365 days.".to_owned())
            }
            GrantKind::Periodic if !(1..=MOST_DAYS).contains(&self.days) => {
                wrong("days", format!("A grant lasts from 1 to {MOST_DAYS} days."))
            }
            _ => Ok((token, amount)),
        }
    }

    /// An allowance is watched from now on, so that it is found even if the page is closed at the wallet's prompt.
    pub async fn offer(
        &self,
        call: &Call<'_>,
        spender: Address,
        (token, amount): (Token, Amount),
    ) -> Result<GrantOffer, Refusal> {
        let (chain, wallet) = (call.chain, self.wallet);
        require_room(call).await?;
        let (float, head) = futures::try_join!(
            Float::read(call.services, chain, wallet, spender),
            chain.unless_silent(chain.head())
        )?;
        let mut grant = delegation::allowance_grant(
            &chain.info,
            wallet,
            spender,
            token.asset.contract().unwrap_or(Address::ZERO),
        );
        let (mut permission, mut approval) = (None, None);
        match token.asset.contract().filter(|_| self.kind == GrantKind::Allowance) {
            Some(contract) => {
                let approving = erc20::approve(contract, spender, amount);
                if !chain.unless_silent(chain.would_succeed(wallet, &[&approving])).await? {
                    let why = "This token refuses the allowance. If the wallet has a grant for it already, revoke that first.";
                    return Err(ErrorCode::InvalidInput.because(why).at("token"));
                }
                grants::offer(call.pool(), call.caller.customer, &grant).await?;
                approval = Some(approving.into());
            }
            None => {
                let now = Utc::now().timestamp().unsigned_abs();
                let starts_at = head.timestamp.clamp(now - MOST_BACKDATING_SECONDS, now);
                let (period_seconds, expires_at) = (self.period_seconds, Some(starts_at + self.days * DAY));
                let periodic = Periodic {
                    cap: amount,
                    period_seconds,
                    starts_at,
                    expires_at,
                    nonce: None,
                    context: Bytes::new(),
                };
                grant = Grant { asset: token.asset, periodic: Some(periodic), ..grant };
                permission = permission_request(chain, &grant);
            }
        }
        let top_up = float.top_up();
        Ok(GrantOffer {
            id: approval.is_some().then_some(grant.id),
            spender,
            chain_id: chain.info.chain_id,
            terms: grant.in_words(&token, amount),
            risk: risk(&grant, amount, &token),
            permission,
            approval,
            float_amount: top_up.as_ref().map(|payment| native(chain).describe(payment.value)),
            float: top_up.map(Into::into),
            switches_on: is_owners_word(&grant, &token)
                && would_switch_on(&call.caller.wallets, call.caller.preferences),
        })
    }
}

/// It names no payee. A thief could pass the funds on all the same, and a swap could not pull them to its router.
fn permission_request(chain: &Chain, grant: &Grant) -> Option<String> {
    let periodic = grant.periodic.as_ref()?;
    let mut data = json!({
        "periodAmount": periodic.cap.0,
        "periodDuration": periodic.period_seconds,
        "startTime": periodic.starts_at,
        "justification": "Lets your AI clients trade and pay from this wallet through Countersign, up to this amount, without asking you each time.",
    });
    if let Some(contract) = grant.asset.contract() {
        data["tokenAddress"] = json!(contract);
    }
    let kind = if grant.asset == Asset::Native { "native-token-periodic" } else { "erc20-token-periodic" };
    let request = json!({
        "chainId": U64::from(chain.info.chain_id),
        "from": grant.wallet,
        "to": grant.spender,
        "permission": { "type": kind, "isAdjustmentAllowed": true, "data": data },
        "rules": [{ "type": "expiry", "data": { "timestamp": periodic.expires_at } }],
    });
    Some(request.to_string())
}

async fn require_room(call: &Call<'_>) -> Result<(), Refusal> {
    if grants::of(call.pool(), call.caller.customer).await?.len() >= MOST_GRANTS {
        return Err(ErrorCode::InvalidInput.because(format!(
            "An account has at most {MOST_GRANTS} grants, counting those that have ended within a day."
        )));
    }
    Ok(())
}

impl Call<'_> {
    /// Takes the periodic grant that the wallet has signed. It is in force once a review finds it so on the chain.
    pub async fn take_grant(&self, context: &[u8]) -> Result<(), Refusal> {
        let spender =
            self.wallet.spender.ok_or_else(|| ErrorCode::NotFound.because("That wallet has no spender."))?;
        let grant = delegation::periodic_grant(&self.chain.info, self.wallet.address, spender, context)?;
        require_room(self).await?;
        Ok(grants::offer(self.pool(), self.caller.customer, &grant).await.map(drop)?)
    }
}
