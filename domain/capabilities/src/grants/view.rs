//! A grant as AI clients and the account page both see it.

use chrono::{DateTime, Utc};
use countersign_market::reports::display_allowance;
use countersign_rules::{
    address::Address,
    asset::{ChainKey, Token},
    grant::GrantState,
    refusal::Refusal,
};
use countersign_store::accounts::grants::{self, StoredGrant};
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use crate::Call;

#[derive(Serialize, JsonSchema, TS)]
pub struct GrantView {
    chain: ChainKey,
    wallet: Address,
    symbol: String,
    token: Option<Address>,
    /// Only "live" can be used.
    #[schemars(with = "String")]
    state: GrantState,
    /// For each period. Null for a plain allowance.
    cap: Option<String>,
    period_seconds: Option<u64>,
    left: String,
    expires_at: Option<DateTime<Utc>>,
}

impl GrantView {
    pub(super) fn new(StoredGrant { grant, standing, .. }: &StoredGrant, token: &Token) -> Self {
        let periodic = grant.periodic.as_ref();
        Self {
            chain: grant.chain.clone(),
            wallet: grant.wallet,
            symbol: token.symbol.clone(),
            token: grant.asset.contract(),
            state: standing.state,
            cap: periodic.map(|periodic| token.display(periodic.cap)),
            period_seconds: periodic.map(|periodic| periodic.period_seconds),
            left: display_allowance(token, standing.left),
            expires_at: periodic.and_then(|periodic| periodic.expiry()),
        }
    }

    /// Those in force, of the wallets that `is_wanted`. Where a chain does not answer, they are as it last said.
    pub(crate) async fn all(
        call: &Call<'_>,
        is_wanted: impl Fn(Address) -> bool,
    ) -> Result<Vec<Self>, Refusal> {
        if !call.caller.wallets.iter().any(|wallet| wallet.has_grants && is_wanted(wallet.address)) {
            return Ok(Vec::new());
        }
        let mut stored = grants::of(call.pool(), call.caller.customer).await?;
        stored.retain(|one| is_wanted(one.grant.wallet) && one.standing.state.is_in_force());
        let reading = call.market().chains.iter().map(|chain| {
            let own = Vec::from_iter(stored.iter().filter(|one| one.grant.chain == *chain.key()).cloned());
            async move {
                let current =
                    call.services.read_grants(chain, &own).await.map_or(own, |reading| reading.grants);
                let in_force = current.iter().filter(|one| one.standing.state.is_in_force());
                let views = in_force
                    .map(async |one| Self::new(one, &call.services.token_of(chain, &one.grant).await));
                join_all(views).await
            }
        });
        Ok(join_all(reading).await.into_iter().flatten().collect())
    }
}
