use countersign_market::nfts::steps;
use countersign_providers::nfts;
use countersign_rules::{
    address::Address,
    amount::Amount,
    bounds::{Bounds, Receive, Spend},
    nft::{Collection, TokenId},
    plan::{Plan, Step},
    recipient::Recipient,
    refusal::Refusal,
    scope::Scope,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::{self, TokenIds};
use crate::{
    Call,
    tool::{Planning, Requirement, Spec, Tool, Transaction},
    tools::recipients,
};

pub struct NftTransfer;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    contract_address: Address,
    /// 1 to 20.
    token_ids: TokenIds<20>,
    /// An address, or an alias from the address book.
    recipient: Recipient,
    /// Of an ERC-1155 item. It is not in the schema, so only the owner's withdrawal can give it.
    #[schemars(skip)]
    units: Option<Amount>,
}

#[derive(Deserialize, Serialize)]
pub struct Transfer {
    collection: Collection,
    ids: Vec<TokenId>,
    to: Address,
    /// Of each item, if not one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    units: Option<Amount>,
}

fn label(collection: &Collection, ids: &[TokenId], units: Option<Amount>) -> String {
    let count = units.map(|units| format!("{units} of ")).unwrap_or_default();
    format!("{count}{}", collection.label_items(ids))
}

impl Tool for NftTransfer {
    type Input = Input;
    const SPEC: Spec = Spec {
        scope: Scope::Transfer,
        requirements: &[Requirement::Chain, Requirement::Signature],
        ..super::trading(
            "nft_transfer",
            "Send NFTs",
            "Sends items of one collection, each in a transaction of its own; of an ERC-1155 item, one unit.",
        )
    };
}

impl Transaction for NftTransfer {
    type Intent = Transfer;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let (known, TokenIds(ids)) =
            (inputs::at_contract(call, input.contract_address).await?, &input.token_ids);
        recipients::require_fit(&input.recipient, None)?;
        let (_, told) = recipients::resolve(call, &input.recipient, Some(input.contract_address)).await?;
        steps::require_held(call.chain, call.wallet.address, &known, ids).await?;
        Ok(format!(
            "{} {} to {told}",
            if call.caller.is_owner { "Withdraw" } else { "Send" },
            label(&known, ids, input.units)
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Transfer, Refusal> {
        let collection = inputs::at_contract(call, input.contract_address).await?.collection;
        let (to, _) = recipients::resolve(call, &input.recipient, Some(input.contract_address)).await?;
        Ok(Transfer { collection, ids: input.token_ids.0.clone(), to, units: input.units })
    }

    async fn plan(planning: &Planning<'_>, transfer: &Transfer) -> Result<Plan, Refusal> {
        let (Planning { chain, wallet, .. }, Transfer { collection, ids, to, units }) = (planning, transfer);
        let is_unsent = |id: &TokenId| !planning.has_spent(collection.item(*id));
        let left: Vec<TokenId> = ids.iter().copied().filter(is_unsent).collect();
        steps::require_held(chain, *wallet, collection, &left).await?;
        let step = |id: TokenId| {
            let (item, amount) = (collection.item(id), units.unwrap_or(Amount::ONE));
            let bounds = Bounds {
                spend: vec![Spend::up_to(item, amount)],
                receive: vec![Receive::at_least(item, *to, amount)],
                ..Bounds::default()
            };
            let call =
                nfts::transfer(collection.contract_address, collection.standard, id, amount, *wallet, *to);
            Step::call(format!("Send {}", label(collection, &[id], *units)), chain.key(), call, bounds)
        };
        Ok(Plan::of(left.into_iter().map(step).collect()))
    }
}
