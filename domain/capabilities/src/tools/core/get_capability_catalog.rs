use countersign_rules::{flags::Flag, refusal::Refusal, scope::Scope};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    registry::Entry,
    tool::{Group, Mode, NoInput, Read, Requirement, Risk, Spec, Tool},
};

pub struct GetCapabilityCatalog;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    capabilities: Vec<Capability>,
}

#[derive(Serialize, JsonSchema)]
struct Capability {
    id: &'static str,
    mode: Mode,
    scope: String,
    /// Absent for a tool that only reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    risk: Option<Risk>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    requirements: &'static [Requirement],
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable_because: Option<&'static str>,
}

impl Tool for GetCapabilityCatalog {
    type Input = NoInput;
    const SPEC: Spec = Spec {
        id: "get_capability_catalog",
        title: "Capability catalog",
        description: "Every tool of this server, with the scope it needs and whether this connection can use it now.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Read for GetCapabilityCatalog {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, _: NoInput) -> Result<Output, Refusal> {
        let services = call.services;
        services.look_for_launchpads().await;
        let has_links =
            services.cached_flags().await?.is_on(Flag::EnableSigningHandoffs, call.caller.customer);
        let can_sign = has_links || call.runs_unattended().await?;
        let unmet = |requirement: &Requirement| match requirement {
            Requirement::Signature => (!can_sign).then_some("handoff_disabled"),
            _ => services
                .market
                .chains
                .iter()
                .all(|chain| requirement.is_met_on(chain) == Some(false))
                .then_some("not_configured"),
        };
        let describe = |entry: &Entry| {
            let Spec { id, scope, risk, requirements, .. } = entry.spec;
            let lacks_scope = !services.registry.permits(entry, call.caller.scopes);
            let unavailable_because =
                lacks_scope.then_some("insufficient_scope").or_else(|| requirements.iter().find_map(unmet));
            let (scope, available) =
                (services.settings.scope_prefix.name(scope), unavailable_because.is_none());
            let risk = entry.changes_something().then_some(risk);
            Capability { id, mode: entry.mode, scope, risk, requirements, available, unavailable_because }
        };
        Ok(Output { capabilities: services.registry.entries().iter().map(describe).collect() })
    }
}
