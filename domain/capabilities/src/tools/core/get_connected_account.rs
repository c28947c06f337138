use countersign_rules::{address::Address, asset::ChainKey, refusal::Refusal, scope::Scope};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    grants::GrantView,
    tool::{Group, Mode, NoInput, Read, Risk, Spec, Tool},
};

pub struct GetConnectedAccount;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    canonical_wallet: Option<Address>,
    linked_wallets: Vec<LinkedWallet>,
    x_identity: Option<String>,
    delegation: Delegation,
    confirmation: Confirmation,
    /// What the chain lets the server take from the person's own wallets.
    grants: Vec<GrantView>,
    /// What this connection may do.
    scopes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct LinkedWallet {
    address: Address,
    canonical: bool,
    /// The server can sign with it.
    embedded: bool,
    /// Set for a contract wallet, which is linked on that chain only.
    chain: Option<ChainKey>,
}

#[derive(Serialize, JsonSchema)]
struct Delegation {
    /// Whether the server may act for a wallet unattended.
    enabled: bool,
}

#[derive(Serialize, JsonSchema)]
struct Confirmation {
    /// Whether the person signs every action of this wallet.
    required: bool,
}

impl Tool for GetConnectedAccount {
    type Input = NoInput;
    const SPEC: Spec = Spec {
        id: "get_connected_account",
        title: "Connected account",
        description: "The person's wallets, whether they sign each action, and this connection's scopes.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Read for GetConnectedAccount {
    type Output = Output;
    const MODE: Mode = Mode::Direct;
    const SHOWS_ATTENTION: bool = true;

    async fn read(call: &Call<'_>, _: NoInput) -> Result<Output, Refusal> {
        let wallets = call.caller.wallets.iter();
        Ok(Output {
            canonical_wallet: wallets.clone().find(|wallet| wallet.is_canonical).map(|wallet| wallet.address),
            linked_wallets: wallets
                .map(|wallet| LinkedWallet {
                    address: wallet.address,
                    canonical: wallet.is_canonical,
                    embedded: wallet.has_server_signer() && !wallet.has_grants,
                    chain: wallet.chain.clone(),
                })
                .collect(),
            x_identity: call.caller.x_username.clone(),
            delegation: Delegation {
                enabled: call.caller.preferences.delegated
                    && call.caller.wallets.iter().any(|wallet| wallet.has_server_signer()),
            },
            confirmation: Confirmation { required: !call.runs_unattended().await? },
            grants: GrantView::all(call, |_| true).await?,
            scopes: call.services.settings.scope_prefix.names(call.caller.scopes),
        })
    }
}
