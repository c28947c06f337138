pub mod aml_address_risk;
pub mod aml_trace_deposit_sources;
pub mod aml_trace_suspect_funds;
pub mod aml_trace_victim_funds;
pub mod asset_check;
pub mod asset_report;
mod faults;

use countersign_rules::{refusal::Refusal, scope::Scope, sentence::Forms};
use countersign_store::Tx;

use crate::{
    Call,
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
    trace::{self, Request, Trace},
};

/// The tracing tools differ only in what they ask for.
pub trait Tracer: Tool {
    fn request(input: &Self::Input) -> Request;
}

impl<T: Tracer> Task for T {
    type Prepared = Trace;
    type Output = Trace;

    async fn check(call: &Call<'_>, input: &T::Input) -> Result<(), Refusal> {
        T::request(input).check(call).await
    }

    async fn prepare(call: &Call<'_>, input: T::Input) -> Result<Trace, Refusal> {
        T::request(&input).run(call).await
    }

    async fn commit(_: &Call<'_>, tx: &mut Tx, trace: Trace) -> Result<Trace, Refusal> {
        trace::keep(tx, trace).await
    }
}

const fn tracer(
    id: &'static str,
    title: &'static str,
    description: &'static str,
    patterns: &'static [&'static str],
    examples: &'static [&'static str],
) -> Spec {
    let clauses = &["[for|up to|within|over|with] [at most] {max_hops:count} (hop|hops) [deep]", "<show>"];
    Spec {
        id,
        title,
        description,
        group: Group::Risk,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms { verbs: &[], patterns, clauses, examples }),
    }
}
