use countersign_rules::{
    flags::Flag, preferences::Limit, refusal::Refusal, scope::Scope, sentence::Forms, usd::Usd,
};
use countersign_store::{
    accounts::{connections, customers},
    actions::reservations,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    grants::GrantView,
    tool::{Group, Mode, NoInput, Read, Risk, Spec, Tool},
};

pub struct SpendLimits;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    /// Whether an action of this wallet can run with no signing link.
    unattended: bool,
    safe_mode: bool,
    dry_run: bool,
    per_action_limit_usd: Limit,
    account: Daily,
    connection: Daily,
    /// Of the person's own wallet. What none covers needs a link.
    grants: Vec<GrantView>,
}

#[derive(Serialize, JsonSchema)]
struct Daily {
    daily_limit_usd: Limit,
    /// In 24 hours. An action counts at its worst case until final.
    used_usd: Usd,
    left_usd: Usd,
}

impl Tool for SpendLimits {
    type Input = NoInput;
    const SPEC: Spec = Spec {
        id: "spend_limits",
        title: "Spending limits",
        description: "How much can be spent unattended: the limits, what is used and what is left. Past them, an action needs a signing link.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[what's|whats|what is|what are] [my|the] [current|remaining] [daily] [spend|spending|trading] (limit|limits|budget)",
                "how much [more] can (i|you) [still] spend [today]",
            ],
            clauses: &["<show>"],
            examples: &["what are my limits"],
        }),
    };
}

impl Read for SpendLimits {
    type Output = Output;
    const MODE: Mode = Mode::Direct;
    const SHOWS_ATTENTION: bool = true;

    async fn read(call: &Call<'_>, _: NoInput) -> Result<Output, Refusal> {
        let (pool, customer, connection) = (call.pool(), call.caller.customer, call.caller.connection);
        let (preferences, flags) =
            (customers::preferences(pool, customer).await?, call.services.cached_flags().await?);
        let used = reservations::used(pool, customer, Some(connection)).await?;
        let daily = |limit: Limit, used_usd: Usd, most: Usd| Daily {
            daily_limit_usd: limit,
            used_usd,
            left_usd: Usd(limit.usd().0.saturating_sub(used_usd.0)).min(most),
        };
        let account = daily(preferences.daily_limit_usd, used.by_account, Usd(u128::MAX));
        let own_limit =
            connections::daily_limit(pool, connection).await?.unwrap_or(preferences.daily_limit_usd);
        let of_connection = daily(own_limit, used.by_connection, account.left_usd);
        let reserved = reservations::unsettled(pool, customer).await?.min(account.used_usd);
        let grants = GrantView::all(call, |wallet| wallet == call.wallet.address).await?;
        let of_grants = " The wallet's grants cap each token too, and a token with no grant needs a link.";
        Ok(Output {
            summary: summary(&account, &of_connection, reserved)
                + if grants.is_empty() { "" } else { of_grants },
            grants,
            unattended: call.wallet.has_server_signer()
                && preferences.allow_unattended()
                && flags.is_on(Flag::McpDelegatedTradingEnabled, customer),
            safe_mode: preferences.safe_mode || flags.is_on(Flag::SafeMode, customer),
            dry_run: preferences.dry_run || flags.is_on(Flag::DryRun, customer),
            per_action_limit_usd: preferences.per_action_limit_usd,
            connection: of_connection,
            account,
        })
    }
}

fn summary(account: &Daily, connection: &Daily, reserved: Usd) -> String {
    let mut summary = format!(
        "The account has used ${} of its daily limit of ${}, and this connection has ${} left.",
        account.used_usd, account.daily_limit_usd, connection.left_usd
    );
    if reserved > Usd(0) {
        summary += &format!(
            " Of what is used, ${reserved} is for actions and NFT orders that are not yet final. They count at the most that they could cost, with the highest network fee, and fall to their real cost once they are final."
        );
    }
    summary
}
