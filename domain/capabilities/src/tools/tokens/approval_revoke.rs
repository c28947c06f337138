use countersign_market::{
    approvals::{Allowance, read_allowances},
    swaps::{approval_step, permit2_step},
};
use countersign_providers::{Chain, nfts, node::ahead::as_mined};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token, TokenName},
    bounds::Bounds,
    plan::{Plan, Step},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::with_contract;
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct ApprovalRevoke;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address.
    token: TokenName,
    /// The address that may spend it.
    spender: Address,
}

#[derive(Deserialize, Serialize)]
pub struct Revocation {
    token: Token,
    contract: Address,
    spender: Address,
}

impl Tool for ApprovalRevoke {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "approval_revoke",
        title: "Revoke an approval",
        description: "Sets a spender's allowance of a token to zero, in Permit2 too, or ends its approval for a whole NFT collection. It works in safe mode too.",
        group: Group::Tokens,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["revoke"],
            patterns: &[
                "(revoke|remove|cancel|clear|reset) [all] [my|the] [unlimited] {token:token} [token|spending] [approval|approvals|allowance] ~ [granted|given] (for|from|to) [the] [spender|contract] {spender:address}",
                "(revoke|cancel|clear|reset) [my|the] [unlimited] (approval|allowance) (of|for|on) {token:token} ~ [granted|given] (for|from|to) [the] [spender|contract] {spender:address}",
                "revoke (access|approval|allowance) (of|for|from) {spender:address} (to [spend]|on) [my] {token:token}",
                "(stop|revoke) {spender:address} from spending my {token:token}",
                "(revoke|remove|cancel) [my|the] (approval|allowance) for {spender:address} to spend [my] {token:token}",
            ],
            clauses: &[],
            examples: &["revoke my USDG approval for 0x…"],
        }),
    };
}

impl Revocation {
    async fn open(&self, chain: &Chain, owner: Address) -> Result<Vec<Allowance>, Refusal> {
        let both =
            [false, true].map(|via_permit2| Allowance::of_token(self.contract, self.spender, via_permit2));
        Ok(read_allowances(chain, owner, both).await?.into_iter().map(|(allowance, _)| allowance).collect())
    }
}

impl Transaction for ApprovalRevoke {
    type Intent = Revocation;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let (revocation, wallet) = (Self::resolve(call, input).await?, call.wallet.address);
        let (label, spender) = (revocation.token.label(), revocation.spender);
        let is_open = match revocation.token.asset.is_nft() {
            true => call.chain.may_take(revocation.contract, wallet, spender, &[]).await?,
            false => !revocation.open(call.chain, wallet).await?.is_empty(),
        };
        if !is_open {
            return Err(ErrorCode::NotFound
                .because(format!("{spender} has no allowance of this wallet's {label}."))
                .advising("token_approvals lists those there are."));
        }
        Ok(format!("Revoke the approval of {label} for {spender}"))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Revocation, Refusal> {
        let (token, contract) = match (with_contract(call, &input.token).await, &input.token) {
            (Err(refusal), &TokenName::Address(contract)) if refusal.error == ErrorCode::InvalidInput => {
                call.market().collection_at(call.chain, contract).await?.ok_or(refusal)?;
                (call.market().token_or_unknown(call.chain, Asset::AnyItem { contract }).await?, contract)
            }
            (token, _) => token?,
        };
        Ok(Revocation { token, contract, spender: input.spender })
    }

    async fn plan(planning: &Planning<'_>, revocation: &Revocation) -> Result<Plan, Refusal> {
        let Revocation { ref token, contract, spender } = *revocation;
        if token.asset.is_nft() {
            let label = format!("Clear the approval of {}", token.label());
            let step = Step::call(label, &token.chain, nfts::revoke(contract, spender), Bounds::default());
            return Ok(Plan { is_retreat: true, ..Plan::of(vec![step]) });
        }
        // A swap in flight would use up an allowance, and leaves it standing if it reverts.
        let open = || revocation.open(planning.chain, planning.wallet);
        let (on_top, mined) = futures::try_join!(open(), as_mined(open()))?;
        let is_open =
            |via_permit2| on_top.iter().chain(&mined).any(|allowance| allowance.via_permit2 == via_permit2);
        // If both have gone meanwhile, saying zero once more ends the action and harms nothing.
        let own =
            (is_open(false) || !is_open(true)).then(|| approval_step(token, contract, spender, Amount::ZERO));
        let kept = is_open(true).then(|| permit2_step(token, contract, spender, Amount::ZERO, 0));
        Ok(Plan::of(own.into_iter().chain(kept).collect()))
    }
}
