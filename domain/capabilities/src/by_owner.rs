//! What the owner asks for on the account page. Each is an ordinary action, which no switch holds back; only a
//! restore makes withdrawals wait.

use countersign_app::Caller;
use countersign_providers::tokens::probe::Probe;
use countersign_rules::{
    address::{Address, Hash},
    amount::{Amount, AskedAmount},
    asset::ChainKey,
    custody::Custody,
    ids::{ClientRequestId, CustomerId},
    nft::TokenId,
    refusal::{ErrorCode, Refusal},
    requester::Requester,
    scope::Scopes,
    typed,
};
use countersign_store::accounts::{connections, withdrawals};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{Answer, Call, Toolbox, registry::Entry, submit::submit};

#[derive(Deserialize, TS)]
pub struct WithdrawRequest {
    client_request_id: ClientRequestId,
    chain: ChainKey,
    /// Null for the native coin.
    token: Option<Address>,
    /// "1.5", "$25" or "all".
    amount: String,
    /// Without it, funds go from the embedded wallet to the sign-in wallet.
    #[ts(optional)]
    from_privy: Option<PrivyWithdrawal>,
}

/// A Privy wallet is itself the sign-in wallet, and these pages are its owner's only way to use it.
#[derive(Deserialize, TS)]
pub struct PrivyWithdrawal {
    wallet: Address,
    /// An address, as it was typed.
    recipient: String,
}

#[derive(Deserialize, Serialize, TS)]
pub struct RevokeRequest {
    client_request_id: ClientRequestId,
    chain: ChainKey,
    wallet: Address,
    token: Address,
    spender: Address,
}

/// From the embedded wallet to the sign-in wallet, or from a Privy wallet to an address.
#[derive(Deserialize, TS)]
pub struct WithdrawItemRequest {
    client_request_id: ClientRequestId,
    chain: ChainKey,
    /// These three are as they were typed.
    contract_address: String,
    token_id: String,
    /// Of an ERC-1155 item: a whole number or "all". One if it is left out.
    #[ts(optional)]
    quantity: Option<String>,
    #[ts(optional)]
    from_privy: Option<PrivyWithdrawal>,
}

#[derive(Deserialize, Serialize, TS)]
pub struct CancelOrderRequest {
    client_request_id: ClientRequestId,
    chain: ChainKey,
    wallet: Address,
    order_hash: Hash,
    protocol_address: Address,
}

/// Payments from a file.
#[derive(Deserialize, Serialize, TS)]
pub struct PaymentsRequest {
    client_request_id: ClientRequestId,
    chain: ChainKey,
    wallet: Address,
    transfers: Vec<countersign_rules::payment_file::Payment>,
}

impl Toolbox {
    /// Gives the action. Unlike a withdrawal, it is held to every switch.
    pub async fn pay(&self, customer: CustomerId, request: PaymentsRequest) -> Result<Answer, Refusal> {
        self.require_no_hold().await?;
        self.call_as(&self.owner(customer).await?, "batch_transfer", json!(request)).await
    }

    async fn require_no_hold(&self) -> Result<(), Refusal> {
        if withdrawals::are_held(&self.pool).await? {
            return Err(ErrorCode::SafeMode.because(
                "The server was restored from a backup, and withdrawals wait until its operator has checked the accounts. Your funds stay where they are.",
            ));
        }
        Ok(())
    }

    pub async fn owner(&self, customer: CustomerId) -> Result<Caller, Refusal> {
        let connection = connections::without_credential(&self.pool, customer, &Requester::owner()).await?;
        Ok(Caller { is_owner: true, ..Caller::load(&self.pool, customer, connection, Scopes::all()).await? })
    }

    pub async fn call_as(&self, caller: &Caller, tool: &str, arguments: Value) -> Result<Answer, Refusal> {
        self.call_tool(
            caller,
            self.tool(tool)?,
            serde_json::from_value(arguments).map_err(Refusal::internal)?,
        )
        .await
    }

    fn tool(&self, id: &str) -> Result<&Entry, Refusal> {
        self.registry.get(id).ok_or_else(|| Refusal::internal(format!("there is no {id}")))
    }

    /// Gives the action.
    pub async fn revoke_approval(
        &self,
        customer: CustomerId,
        request: RevokeRequest,
    ) -> Result<Answer, Refusal> {
        self.call_as(&self.owner(customer).await?, "approval_revoke", json!(request)).await
    }

    /// Gives the action.
    pub async fn withdraw(
        &self,
        customer: CustomerId,
        sign_in_wallet: Address,
        request: WithdrawRequest,
    ) -> Result<Answer, Refusal> {
        let WithdrawRequest { client_request_id, chain, token, amount, from_privy } = request;
        let caller = self.owner(customer).await?;
        let (wallet, recipient) = self.way_out(&caller, sign_in_wallet, from_privy).await?;
        let native = &self.market.chains.get(&chain)?.info.native.symbol;
        let amount = typed::fine_amount(&amount).map_err(|refusal| refusal.at("amount"))?;
        let arguments = json!({
            "token": token.map_or_else(|| native.clone(), |token| token.to_string()),
            "amount": typed::read::<AskedAmount>("amount", &amount)?,
            "recipient": recipient,
            "wallet": wallet,
            "chain": chain,
            "client_request_id": client_request_id,
        });
        self.call_as(&caller, "token_transfer", arguments).await
    }

    /// Gives the action.
    pub async fn withdraw_item(
        &self,
        customer: CustomerId,
        sign_in_wallet: Address,
        request: WithdrawItemRequest,
    ) -> Result<Answer, Refusal> {
        let caller = self.owner(customer).await?;
        let (wallet, recipient) = self.way_out(&caller, sign_in_wallet, request.from_privy).await?;
        let contract: Address = typed::read("contract_address", &request.contract_address)?;
        let id: TokenId = typed::read("token_id", &request.token_id)?;
        let call = Call::new(self, &caller, Some(&request.chain), Some(wallet))?;
        let holding = call.at_one_block(units_held(&call, contract, id));
        let units = units_asked(request.quantity.as_deref(), call.chain.unless_silent(holding).await?)?;
        let mut fields = json!({ "contract_address": contract, "recipient": recipient, "token_ids": [id] });
        if units != Amount::ONE {
            fields["units"] = json!(units);
        }
        let submitting =
            submit(&call, self.tool("nft_transfer")?, fields, None, Some(&request.client_request_id));
        Box::pin(submitting).await.map(Answer::Queued)
    }

    /// Gives the action.
    pub async fn cancel_order(
        &self,
        customer: CustomerId,
        request: CancelOrderRequest,
    ) -> Result<Answer, Refusal> {
        self.call_as(&self.owner(customer).await?, "nft_cancel_order", json!(request)).await
    }

    /// The wallet that a withdrawal leaves, and where it goes.
    async fn way_out(
        &self,
        caller: &Caller,
        sign_in_wallet: Address,
        from_privy: Option<PrivyWithdrawal>,
    ) -> Result<(Address, Address), Refusal> {
        self.require_no_hold().await?;
        Ok(match from_privy {
            Some(withdrawal) => (withdrawal.wallet, Self::recipient_of(caller, withdrawal)?),
            None => {
                let wallet = caller.wallets.iter().find(|wallet| wallet.custody == Custody::Embedded);
                let missing = || ErrorCode::NotFound.because("This account has no embedded wallet.");
                (wallet.ok_or_else(missing)?.address, sign_in_wallet)
            }
        })
    }

    fn recipient_of(owner: &Caller, withdrawal: PrivyWithdrawal) -> Result<Address, Refusal> {
        let wallet = owner.wallets.iter().find(|own| own.address == withdrawal.wallet);
        if wallet.is_none_or(|wallet| wallet.custody != Custody::Privy) {
            return Err(ErrorCode::NotFound.because("This account has no such Privy wallet."));
        }
        typed::read("recipient", &withdrawal.recipient)
    }
}

/// Always at least one.
async fn units_held(call: &Call<'_>, contract: Address, id: TokenId) -> Result<Amount, Refusal> {
    let (chain, holder) = (call.chain, call.wallet.address);
    let known = call.market().collection_at(chain, contract).await?.ok_or_else(|| {
        let message = format!("{} has no NFT collection at this address.", chain.info.name);
        ErrorCode::NotFound.because(message).at("contract_address")
    })?;
    let held = chain.probe_untrusted(&[Probe::Balance { holder, asset: known.item(id) }]).await?;
    held.into_iter().flatten().find(|held| !held.is_zero()).ok_or_else(|| {
        let message = format!("The wallet does not hold {}.", known.label_items(&[id]));
        ErrorCode::InsufficientFunds.because(message).at("token_id")
    })
}

fn units_asked(quantity: Option<&str>, held: Amount) -> Result<Amount, Refusal> {
    let Some(quantity) = quantity else { return Ok(Amount::ONE) };
    let units = match typed::read("quantity", quantity)? {
        AskedAmount::All => Some(held),
        AskedAmount::Units(number) => Amount::exactly(&number, 0).ok().filter(|units| *units <= held),
        AskedAmount::Dollars(_) | AskedAmount::Percent(_) => None,
    };
    units.ok_or_else(|| {
        ErrorCode::InvalidInput
            .because(format!("The wallet holds {held}. Give a whole number up to that, or all."))
            .at("quantity")
    })
}
