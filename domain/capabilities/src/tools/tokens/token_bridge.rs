use countersign_market::{amounts, bridging::BridgeRoute};
use countersign_providers::Chain;
use countersign_rules::{
    amount::{Amount, AskedAmount},
    asset::{ChainKey, TokenName},
    plan::Plan,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::phrases::{between_chains, holding};
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct TokenBridge;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address, on from_chain.
    token: TokenName,
    /// What leaves, the fee included: "0.05", "$25", "25%" or "all".
    amount: AskedAmount,
    /// Default: robinhood.
    from_chain: Option<ChainName>,
    /// The chain to arrive on, such as bnb.
    to_chain: ChainName,
    /// What must arrive, where there is a choice.
    to_token: Option<TokenName>,
}

/// As `chain` takes it. Folded, so that a retry in other letters is the same request.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(from = "String")]
pub struct ChainName(String);

impl From<String> for ChainName {
    fn from(name: String) -> Self {
        Self(name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase())
    }
}

impl ChainName {
    pub fn chain<'a>(&self, call: &Call<'a>, field: &str) -> Result<&'a Chain, Refusal> {
        let key = call.services.registry.vocabulary.chain_named(&self.0).ok_or_else(|| {
            ErrorCode::InvalidInput.because(format!(
                "{field} is no chain of this server's. meta_network_capabilities lists them."
            ))
        })?;
        Ok(call.market().chains.get(key)?)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Deposit {
    pub route: BridgeRoute,
    pub amount: Amount,
}

impl Input {
    pub(super) fn chains<'a>(&self, call: &Call<'a>) -> Result<(&'a Chain, &'a Chain), Refusal> {
        let from = self.from_chain.as_ref().map_or(Ok(call.chain), |name| name.chain(call, "from_chain"))?;
        Ok((from, self.to_chain.chain(call, "to_chain")?))
    }

    async fn route(&self, call: &Call<'_>) -> Result<BridgeRoute, Refusal> {
        let (from, to) = self.chains(call)?;
        from.bridge()?;
        let market = call.market();
        let leaves = market.resolve(from, &self.token).await?;
        let wanted = match &self.to_token {
            Some(name) => Some(market.resolve(to, name).await?),
            None => None,
        };
        let route = market.bridge_route_to(from, to, leaves, wanted.as_ref()).await?;
        amounts::check(&self.amount, &route.leaves).map(|()| route)
    }

    pub(super) async fn deposit(&self, call: &Call<'_>) -> Result<Deposit, Refusal> {
        let (route, (from, _)) = (self.route(call).await?, self.chains(call)?);
        Ok(Deposit {
            amount: call
                .market()
                .exact_amount(from, call.wallet.address, &route.leaves, &self.amount)
                .await?,
            route,
        })
    }
}

impl Deposit {
    /// `needed` must arrive, for what the action then does on the other chain.
    pub async fn plan(&self, planning: &Planning<'_>, needed: Option<Amount>) -> Result<Plan, Refusal> {
        let shown =
            planning.approved.and_then(|bounds| bounds.arrival.as_ref()).map(|arrival| arrival.at_least);
        planning
            .market
            .bridge_plan(
                &self.route,
                planning.wallet,
                self.amount,
                shown.max(needed).unwrap_or_default(),
                needed.is_some(),
            )
            .await
    }
}

impl Tool for TokenBridge {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_bridge",
        title: "Bridge to another chain",
        description: "Moves ETH or the stablecoin to the same wallet on another chain, through Across. It is \"submitted\" until it arrives; on \"awaiting_wallet\", give the person signing_url.",
        group: Group::Tokens,
        scope: Scope::Bridge,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Bridge, Requirement::Signature],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &["bridge"],
            patterns: &[concat!("(bridge|move) ", holding!("token"), " ~ ", between_chains!())],
            clauses: &["(via|through|using|with) across", "(to|in) my [own] wallet", "as {to_token:token}"],
            examples: &["bridge 0.05 ETH from robinhood to bnb"],
        }),
    };
}

impl Transaction for TokenBridge {
    type Intent = Deposit;

    fn first_chain(call: &Call<'_>, input: &Input) -> Result<Option<ChainKey>, Refusal> {
        Ok(Some(input.chains(call)?.0.key().clone()))
    }

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let (BridgeRoute { leaves, arrives }, (from, to)) = (input.route(call).await?, input.chains(call)?);
        Ok(format!(
            "Bridge {} from {} to {}, as {}",
            leaves.describe_asked(&input.amount),
            from.info.name,
            to.info.name,
            arrives.label()
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Deposit, Refusal> {
        input.deposit(call).await
    }

    async fn plan(planning: &Planning<'_>, deposit: &Deposit) -> Result<Plan, Refusal> {
        deposit.plan(planning, None).await
    }
}
