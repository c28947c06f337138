use countersign_rules::{
    origin::Actor,
    preferences::{Adjustment, Preferences},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use countersign_store::{Tx, accounts::customers};

use crate::{
    Call,
    tool::{Group, Risk, Spec, Task, Tool},
    views::Summarised,
};

pub struct ProfileManage;

impl Tool for ProfileManage {
    type Input = Adjustment;
    const SPEC: Spec = Spec {
        id: "profile_manage",
        title: "Tighten settings",
        description: "Tightens the account's settings. Only the person can loosen them again, in a browser.",
        group: Group::Core,
        scope: Scope::Profile,
        risk: Risk::ChangesAccount,
        requirements: &[],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &["set", "lower", "reduce", "raise", "increase", "turn", "enable", "disable", "confirm"],
            patterns: &[
                "(set|lower|reduce|raise|increase) [my|the] daily [spend|spending] limit to ({daily_limit_usd:dollars}|{daily_limit_usd:number})",
                "(set|lower|reduce|raise|increase) [my|the] (per (action|trade|transaction) limit|limit per (action|trade|transaction)) to ({per_action_limit_usd:dollars}|{per_action_limit_usd:number})",
                "((turn on|enable) safe mode|turn safe mode on) {safe_mode=true}",
                "((turn off|disable) safe mode|turn safe mode off) {safe_mode=false}",
                "((turn on|enable) dry run [mode]|turn dry run [mode] on) {dry_run=true}",
                "((turn off|disable) dry run [mode]|turn dry run [mode] off) {dry_run=false}",
                "(confirm (every|each) (action|trade)|(turn on|enable) (confirmation|confirmations)) {confirm_every_action=true}",
                "(turn off|disable) (unattended trading|delegation) {delegated=false}",
            ],
            clauses: &[],
            examples: &["set my daily limit to $200", "turn on safe mode"],
        }),
    };
}

impl Task for ProfileManage {
    type Prepared = Adjustment;
    type Output = Summarised<Preferences>;

    async fn check(call: &Call<'_>, adjustment: &Adjustment) -> Result<(), Refusal> {
        if *adjustment == Adjustment::default() {
            return Err(ErrorCode::InvalidInput.because("Name at least one setting to change."));
        }
        tightened(call, customers::preferences(call.pool(), call.caller.customer).await?, *adjustment)
            .map(drop)
    }

    async fn prepare(_: &Call<'_>, adjustment: Adjustment) -> Result<Adjustment, Refusal> {
        Ok(adjustment)
    }

    async fn commit(
        call: &Call<'_>,
        tx: &mut Tx,
        adjustment: Adjustment,
    ) -> Result<Summarised<Preferences>, Refusal> {
        let before = customers::lock(tx, call.caller.customer).await?;
        let after = tightened(call, before, adjustment)?;
        customers::set_preferences(
            tx,
            call.caller.customer,
            before,
            after,
            Actor::Client(call.caller.connection),
        )
        .await?;
        Ok(Summarised { summary: summary(adjustment), result: after })
    }
}

fn summary(adjustment: Adjustment) -> String {
    let Adjustment {
        confirm_every_action,
        delegated,
        safe_mode,
        dry_run,
        per_action_limit_usd,
        daily_limit_usd,
    } = adjustment;
    let switch =
        |name: &str, on: Option<bool>| on.map(|on| format!("{name} is {}.", if on { "on" } else { "off" }));
    let settings = [
        switch("Unattended trading", delegated),
        switch("Confirming every action", confirm_every_action),
        switch("Safe mode", safe_mode),
        switch("Dry run", dry_run),
        per_action_limit_usd.map(|limit| format!("The limit for one action is ${limit}.")),
        daily_limit_usd.map(|limit| format!("The daily limit is ${limit}.")),
    ];
    settings.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn tightened(call: &Call<'_>, before: Preferences, adjustment: Adjustment) -> Result<Preferences, Refusal> {
    Some(before.adjusted(adjustment)).filter(|after| !after.are_looser_than(before)).ok_or_else(|| {
        let page = &call.services.settings.web_origin;
        ErrorCode::Forbidden
            .because(format!("That would loosen a setting, which only the person can do, at {page}/account."))
    })
}
