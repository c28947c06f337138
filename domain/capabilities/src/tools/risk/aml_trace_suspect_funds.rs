use super::{Tracer, tracer};
use crate::{
    tool::{Spec, Tool},
    trace::{Input, Request, TraceKind},
};

pub struct AmlTraceSuspectFunds;

impl Tool for AmlTraceSuspectFunds {
    type Input = Input;
    const SPEC: Spec = tracer(
        "aml_trace_suspect_funds",
        "Follow a suspect's funds",
        "Follows what a suspect sent, in time order, to services and pools, over 5 hops by default.",
        &[
            "[trace|follow] [[the] [suspect] (funds|money|tokens) [from|of|sent by]] [the] [suspect] [the|this] [address|wallet] {address:address}",
            "where did [the|this] [address|wallet] {address:address} (send|move) [the|its] (funds|money|tokens)",
        ],
        &["trace the funds of 0x…"],
    );
}

impl Tracer for AmlTraceSuspectFunds {
    fn request(input: &Input) -> Request {
        input.request(TraceKind::SuspectFunds)
    }
}
