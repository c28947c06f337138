use alloy_primitives::{Bytes, Selector};
use countersign_market::{amounts, tokens::native};
use countersign_providers::foreign::{Function, decode_call};
use countersign_rules::{
    address::Address,
    amount::{Amount, AskedAmount},
    asset::{Asset, TokenName},
    bounds::{Bounds, Extent},
    number::Number,
    permission::Permission,
    plan::{self, Plan},
    refusal::{ErrorCode, Refusal},
    report::{DecodedCall, Warning},
    scope::Scope,
    sentence::Forms,
    text::quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

/// The call is part of every result, which has a size of its own to keep to.
const MAX_DATA_BYTES: usize = 8 * 1024;
const MAX_SPEND_ENTRIES: usize = 8;

pub struct ContractAction;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// The contract.
    to: Address,
    /// Of the native coin, such as "0.1".
    #[serde(default, deserialize_with = "zero_as_none")]
    #[schemars(with = "Option<String>", !default)]
    value: Option<Number>,
    /// Hex calldata, in place of function and args.
    #[schemars(with = "Option<String>")]
    data: Option<Bytes>,
    /// Such as "stake(uint256)".
    function: Option<String>,
    /// Numbers in raw units; a list or struct as JSON.
    args: Option<Vec<String>>,
    /// The tokens that may leave unattended; default none.
    max_spend: Option<Vec<Allowed>>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Allowed {
    token: TokenName,
    amount: AskedAmount,
}

#[derive(Deserialize, Serialize)]
pub struct Intent {
    call: DecodedCall,
    value: Amount,
    max_spend: Vec<(Asset, Amount)>,
}

fn zero_as_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Number>, D::Error> {
    let is_zero =
        |text: &String| text.contains('0') && matches!(text.trim().trim_matches('0'), "" | "." | "x");
    Option::<String>::deserialize(deserializer)?
        .filter(|text| !is_zero(text))
        .map(|text| text.parse().map_err(serde::de::Error::custom))
        .transpose()
}

impl Tool for ContractAction {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "contract_action",
        title: "Call a contract",
        description: "Sends any call to a contract, after showing what it would move. The person signs at signing_url, unless they have allowed that function. For trades and transfers, use their own tools.",
        group: Group::Contracts,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["call", "execute", "invoke"],
            patterns: &[
                "(call|execute|invoke|run) [the] [function] {function:function} [function] ~ (on|of|at) <contract> {to:address}",
                "on <contract> {to:address} (call|execute|invoke|run) {function:function}",
                "(call|execute|invoke) <contract> {to:address} ~ with [the] (data|calldata) {data:hex}",
            ],
            clauses: &[
                "(with|for|passing|using) [the] [args|arguments|argument|parameters|params] {args:arguments}",
                "[with|and] (sending|paying|[a] value [of]) {value:number} {chain:coin}",
                "(with|and [send]) {value:number} {chain:coin} [value]",
            ],
            examples: &["call deposit() on 0x… with 0.1 ETH"],
        }),
    };
}

impl Transaction for ContractAction {
    type Intent = Intent;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let Intent { call: decoded, value, .. } = Self::resolve(call, input).await?;
        let paying = if value.is_zero() {
            String::new()
        } else {
            format!(", paying {}", native(call.chain).describe(value))
        };
        Ok(format!("{} at {}{paying}", label(&decoded), decoded.contract))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Intent, Refusal> {
        let invalid = |message: String| Err(ErrorCode::InvalidInput.because(message));
        let (function, data) = match (&input.function, &input.data, &input.args) {
            (Some(function), None, args) => {
                Function::with_arguments(function, args.as_deref().unwrap_or_default())
                    .map(|(function, data)| (Some(function), data))?
            }
            (None, Some(data), args) if args.as_ref().is_none_or(Vec::is_empty) => (None, data.clone()),
            _ => {
                return invalid(
                    "Give either data, or function with its args. For a call with no data, data is 0x."
                        .to_owned(),
                );
            }
        };
        let allowed = input.max_spend.as_deref().unwrap_or_default();
        if data.len() > MAX_DATA_BYTES || allowed.len() > MAX_SPEND_ENTRIES {
            return invalid(format!(
                "A call has at most {MAX_DATA_BYTES} bytes of data, and max_spend at most {MAX_SPEND_ENTRIES} tokens."
            ));
        }
        let value =
            input.value.as_ref().map_or(Ok(Amount::ZERO), |value| native(call.chain).amount(value))?;
        call.chain.require_code(input.to).await?;
        let mut max_spend: Vec<(Asset, Amount)> = Vec::new();
        for Allowed { token, amount } in allowed {
            let token = call.market().resolve(call.chain, token).await?;
            if max_spend.iter().any(|(asset, _)| *asset == token.asset) {
                return invalid(format!("max_spend names {} twice.", token.label()));
            }
            max_spend.push((
                token.asset,
                call.market().exact_amount(call.chain, call.wallet.address, &token, amount).await?,
            ));
        }
        Ok(Intent { call: decode_call(input.to, &data, function.as_ref()), value, max_spend })
    }

    async fn plan(planning: &Planning<'_>, intent: &Intent) -> Result<Plan, Refusal> {
        let (Planning { market, chain, wallet, approved, .. }, DecodedCall { contract, data, .. }) =
            (planning, &intent.call);
        amounts::require_balance(chain, *wallet, &native(chain), intent.value).await?;
        let call = plan::Call { to: *contract, value: intent.value, data: data.clone() };
        let (step, payees) =
            market.foreign_step(chain, *wallet, label(&intent.call), call, *approved).await?;

        let mut for_owner = Vec::new();
        for spend in &step.bounds.spend {
            let stated =
                intent.max_spend.iter().find(|(asset, _)| *asset == spend.asset).map(|(_, amount)| *amount);
            // The value was asked for outright.
            let most =
                stated.unwrap_or(if spend.asset == Asset::Native { intent.value } else { Amount::ZERO });
            if spend.at_most > most {
                let leaving = market.token_or_unknown(chain, spend.asset).await?.describe(spend.at_most);
                for_owner.push(
                    Warning::new(
                        "over_max_spend",
                        format!("It takes {leaving} from the wallet, which is more than max_spend allows."),
                    )
                    .or_to_people(format!(
                        "It takes {leaving} from the wallet, which is more than the request said it would."
                    )),
                );
            }
        }
        let selector = Selector::right_padding_from(&data[..data.len().min(4)]);
        let permission =
            Some(Permission::Function { chain: chain.key().clone(), contract: *contract, selector });
        let warnings = warnings(&intent.call, &step.bounds);
        Ok(Plan {
            permission,
            for_owner,
            payees,
            foreign_call: Some(intent.call.clone()),
            warnings,
            ..Plan::of(vec![step])
        })
    }
}

fn label(call: &DecodedCall) -> String {
    let name = call.function.as_deref().and_then(|signature| signature.split('(').next());
    format!("Call {}", name.map_or("the contract".to_owned(), quoted))
}

fn warnings(call: &DecodedCall, bounds: &Bounds) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for approval in &bounds.approvals {
        if approval.extent == Extent::WholeCollection
            || approval.extent.amount().is_some_and(Amount::is_unlimited)
        {
            let message = format!(
                "This is an unlimited approval: {} could take all that the wallet holds of {}, now or at any later time, until it is revoked.",
                approval.spender, approval.contract
            );
            warnings.push(Warning::new("unlimited_approval", message));
        }
    }
    if call.function.is_none() && !call.data.is_empty() {
        warnings.push(Warning::new(
            "undecoded_call",
            "This server cannot read the call's data, so nothing here says what it asks for.",
        ));
    }
    warnings.push(Warning::new(
        "unseen_changes",
        "Simulation cannot see changes other than balances and approvals, such as to an owner, a role or a deposit held elsewhere. Nothing holds the contract to what it did in simulation.",
    ));
    warnings
}
