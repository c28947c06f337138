//! What a transfer and each payment of a batch have in common.

use countersign_market::{amounts, swaps};
use countersign_providers::{
    node::rehearsal::Rehearsal,
    tokens::{erc20, probe::Probe},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, AskedAmount, Bps},
    asset::{Asset, Token},
    bounds::{Bounds, Receive, Spend, rounding},
    payment_file::Payment,
    plan::{self, Plan, Step},
    policy::NOTABLE_TOKEN_FEE,
    recipient::Recipient,
    refusal::Refusal,
    report::Warning,
    spender::Handling,
};
use serde::{Deserialize, Serialize};

use crate::{Call, tools::recipients};

#[derive(Deserialize, Serialize)]
pub struct Transfer {
    pub token: Token,
    pub amount: Amount,
    pub to: Address,
    least_arriving: Amount,
    /// What the token takes on top of the amount. Only the owner's withdrawal allows any.
    #[serde(default)]
    surcharge: Amount,
}

/// A payment with its names looked up.
pub struct Understood<'a> {
    pub token: Token,
    pub asked: &'a AskedAmount,
    pub to: Address,
    /// As it should be told: an alias as the address book spells it.
    pub recipient: Recipient,
}

impl<'a> Understood<'a> {
    pub async fn new(call: &Call<'_>, payment: &'a Payment) -> Result<Self, Refusal> {
        let (token, asked) = (call.market().resolve(call.chain, &payment.token).await?, &payment.amount);
        recipients::require_fit(&payment.recipient, Some((&token, asked)))?;
        let (to, recipient) = recipients::resolve(call, &payment.recipient, token.asset.contract()).await?;
        amounts::check(asked, &token).map_err(|refusal| refusal.at("amount"))?;
        Ok(Self { token, asked, to, recipient })
    }

    /// The owner can make a withdrawal whatever fee its token takes on the way.
    pub async fn resolve(self, call: &Call<'_>, is_withdrawal: bool) -> Result<Transfer, Refusal> {
        let (Self { token, asked, to, .. }, chain, wallet) = (self, call.chain, call.wallet.address);
        let amount = match (token.asset, asked) {
            (Asset::Native, AskedAmount::All) if is_withdrawal => {
                amounts::withdrawable_coins(chain, wallet, to).await?
            }
            _ => call.market().exact_amount(chain, wallet, &token, asked).await?,
        };
        let (delivered, surcharge) = try_out(call, &token, to, amount).await?;
        let (least_arriving, surcharge) =
            if is_withdrawal { (Amount::ONE, surcharge) } else { (delivered, Amount::ZERO) };
        Ok(Transfer { token, amount, to, least_arriving, surcharge })
    }
}

impl Transfer {
    /// It has one step.
    pub fn plan(&self) -> Plan {
        let Transfer { ref token, amount, to, least_arriving, surcharge } = *self;
        let call = match token.asset.contract() {
            Some(contract) => erc20::transfer(contract, to, amount),
            None => plan::Call { to, value: amount, data: Default::default() },
        };
        let bounds = Bounds {
            spend: vec![Spend::up_to(token.asset, amount.saturating_add(surcharge))],
            receive: vec![Receive::at_least(token.asset, to, least_arriving)],
            ..Bounds::default()
        };
        let mut plan = Plan::of(vec![
            Step::call(format!("Send {}", token.describe(amount)), &token.chain, call, bounds)
                .handled_by(Handling::payment(token.asset, amount, to)),
        ]);
        let fee = least_arriving.shortfall_from(amount);
        if fee > Bps(0) && least_arriving > Amount::ONE {
            let arriving = token.describe(least_arriving);
            plan.warnings.push(Warning::new(
                "token_fee",
                format!("The token keeps a fee of its own, so the recipient gets {arriving}."),
            ));
        }
        plan.for_owner.extend(
            (fee > NOTABLE_TOKEN_FEE)
                .then(|| Warning::new("high_token_fee", format!("The token keeps {fee} of this transfer."))),
        );
        plan
    }
}

/// What would arrive, since a token may keep a fee, and what it would take on top. If nothing would arrive, all of
/// it, which the pipeline then refuses.
async fn try_out(
    call: &Call<'_>,
    token: &Token,
    to: Address,
    amount: Amount,
) -> Result<(Amount, Amount), Refusal> {
    let (wallet, asset, as_asked) = (call.wallet.address, token.asset, (amount, Amount::ZERO));
    let Some(contract) = asset.contract().filter(|_| !swaps::is_money(call.chain, token)) else {
        return Ok(as_asked);
    };
    let (transfer, [own, theirs]) = (
        [erc20::transfer(contract, to, amount)],
        [wallet, to].map(|holder| Probe::Balance { holder, asset }),
    );
    let rehearsed = call.chain.rehearse(Rehearsal::of(wallet, &transfer, vec![own, theirs])).await?;
    let Some(sent) = rehearsed.first().filter(|sent| sent.gain(theirs) > Amount::ONE) else {
        return Ok(as_asked);
    };
    // A token that shares its fee among its holders gives the recipient more than it logs, and that part varies.
    let logged = sent.transfers.iter().filter(|one| (one.asset, one.to) == (asset, to)).map(|one| one.amount);
    let logged = Some(logged.sum::<Amount>()).filter(|logged| !logged.is_zero()).unwrap_or(amount);
    let surcharge =
        Some(sent.loss(own).saturating_sub(amount)).filter(|more| *more > rounding(asset, amount));
    Ok((sent.gain(theirs).min(logged).min(amount), surcharge.unwrap_or_default()))
}
