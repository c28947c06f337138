use super::{Tracer, tracer};
use crate::{
    tool::{Spec, Tool},
    trace::{InputWithTransaction, Request, TraceKind},
};

pub struct AmlTraceVictimFunds;

impl Tool for AmlTraceVictimFunds {
    type Input = InputWithTransaction;
    const SPEC: Spec = tracer(
        "aml_trace_victim_funds",
        "Follow stolen funds",
        "Follows what left a victim's address, in time order, to services and pools, over 5 hops by default.",
        &[
            "[trace|follow] [[the|my] [stolen|victim] (funds|money|tokens) [stolen|taken] [from|of]] [the] [victim] [the|this] [address|wallet] {address:address} [in (transaction|tx) {transaction:hex}]",
            "where did [the|my] [stolen] (funds|money|tokens) [stolen|taken] (from|of) [the|this] [address|wallet] {address:address} go",
        ],
        &["trace the funds stolen from 0x…"],
    );
}

impl Tracer for AmlTraceVictimFunds {
    fn request(input: &InputWithTransaction) -> Request {
        input.request(TraceKind::VictimFunds)
    }
}
