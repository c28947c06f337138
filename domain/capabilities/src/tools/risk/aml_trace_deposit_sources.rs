use super::{Tracer, tracer};
use crate::{
    tool::{Spec, Tool},
    trace::{InputWithTransaction, Request, TraceKind},
};

pub struct AmlTraceDepositSources;

impl Tool for AmlTraceDepositSources {
    type Input = InputWithTransaction;
    const SPEC: Spec = tracer(
        "aml_trace_deposit_sources",
        "Find a deposit's sources",
        "Follows what a deposit address received back to its sources, over 5 hops by default.",
        &[
            "[trace|find] [back] [[the] [deposit] (source|sources|origin|deposits) [of|for|to]] [the] [deposit] [the|this] [address|wallet] {address:address} [in (transaction|tx) {transaction:hex}]",
            "who (funded|paid) [the|this] [address|wallet] {address:address}",
            "where did [the] (funds|money|tokens|deposits) (at|in|of|to) [the|this] [address|wallet] {address:address} come from",
        ],
        &["trace the sources of 0x…"],
    );
}

impl Tracer for AmlTraceDepositSources {
    fn request(input: &InputWithTransaction) -> Request {
        input.request(TraceKind::DepositSources)
    }
}
