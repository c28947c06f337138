use countersign_market::{amounts, swaps};
use countersign_providers::{
    node::rehearsal::Rehearsal,
    tokens::{erc20, probe::Probe},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, AskedAmount, Bps},
    asset::{Asset, Token, TokenName},
    bounds::{Bounds, Receive, Spend, rounding},
    custody::Custody,
    plan::{self, Plan, Step},
    policy::NOTABLE_TOKEN_FEE,
    recipient::Recipient,
    refusal::Refusal,
    report::Warning,
    scope::Scope,
    sentence::Forms,
    spender::Handling,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::phrases::holding;
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
    tools::recipients,
};

pub struct TokenTransfer;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address.
    token: TokenName,
    /// "1.5" (shares, for a stock), "$25", "25%" or "all".
    amount: AskedAmount,
    /// An address, an alias from the address book, or an ENS name.
    recipient: Recipient,
}

#[derive(Deserialize, Serialize)]
pub struct Transfer {
    token: Token,
    amount: Amount,
    to: Address,
    least_arriving: Amount,
    /// What the token takes on top of the amount. Only the owner's withdrawal allows any.
    #[serde(default)]
    surcharge: Amount,
}

impl Tool for TokenTransfer {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_transfer",
        title: "Send a token",
        description: "Sends a token or the native coin. It may complete at once; on \"awaiting_wallet\", give the person signing_url, where they sign.",
        group: Group::Tokens,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["send", "transfer", "pay", "move"],
            patterns: &[
                concat!(
                    "(send [over|back]|transfer|pay|move|withdraw) ",
                    holding!("token"),
                    " ~ [over|back] (to|into) [my|the [following]|this] [address|wallet [address]|recipient] {recipient:recipient}"
                ),
                concat!("(send|transfer|pay) [to] [my] {recipient:recipient} ", holding!("token")),
                concat!("to [my] {recipient:recipient} (send|transfer|pay) ", holding!("token")),
                "(send|transfer|pay) {amount:dollars} to [my] {recipient:recipient} in {token:token}",
            ],
            clauses: &["from my (wallet|account)"],
            examples: &["send 5 USDG to savings", "send 0.01 ETH to 0x…"],
        }),
    };
}

impl Transaction for TokenTransfer {
    type Intent = Transfer;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let (token, _, recipient) = token_and_recipient(call, input).await?;
        amounts::check(&input.amount, &token).map_err(|refusal| refusal.at("amount"))?;
        let is_withdrawal = call.caller.is_owner && call.wallet.custody == Custody::Embedded;
        // An account can have several wallets that sign in, so the title names the address.
        let verb = if is_withdrawal { "Withdraw" } else { "Send" };
        Ok(format!("{verb} {} to {recipient}", token.describe_asked(&input.amount)))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Transfer, Refusal> {
        let (token, to, _) = token_and_recipient(call, input).await?;
        let (chain, wallet) = (call.chain, call.wallet.address);
        let amount = match (token.asset, &input.amount) {
            (Asset::Native, AskedAmount::All) if call.caller.is_owner => {
                amounts::withdrawable_coins(chain, wallet, to).await?
            }
            (_, asked) => call.market().exact_amount(chain, wallet, &token, asked).await?,
        };
        let (delivered, surcharge) = try_out(call, &token, to, amount).await?;
        // The owner can withdraw a token whatever fee it takes on the way.
        let (least_arriving, surcharge) =
            if call.caller.is_owner { (Amount::ONE, surcharge) } else { (delivered, Amount::ZERO) };
        Ok(Transfer { token, amount, to, least_arriving, surcharge })
    }

    async fn plan(_: &Planning<'_>, transfer: &Transfer) -> Result<Plan, Refusal> {
        let Transfer { ref token, amount, to, least_arriving, surcharge } = *transfer;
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
        Ok(plan)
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

async fn token_and_recipient(call: &Call<'_>, input: &Input) -> Result<(Token, Address, Recipient), Refusal> {
    let token = call.market().resolve(call.chain, &input.token).await?;
    recipients::require_fit(&input.recipient, Some((&token, &input.amount)))?;
    let (to, told) = recipients::resolve(call, &input.recipient, token.asset.contract()).await?;
    Ok((token, to, told))
}
