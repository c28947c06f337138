use super::{Tracer, tracer};
use crate::{
    tool::{Spec, Tool},
    trace::{Input, Request, TraceKind},
};

pub struct AmlAddressRisk;

impl Tool for AmlAddressRisk {
    type Input = Input;
    const SPEC: Spec = tracer(
        "aml_address_risk",
        "Address risk",
        "An address's direct and indirect exposure to blocked addresses, by value, over 3 hops by default. Finding none does not show that it is safe.",
        &[
            "[<whats>] [the] [aml] (risk|exposure) [check|report] [of|for|on] [the|this] [address|wallet] {address:address}",
            "[screen|assess|how risky is] [the|this] [address|wallet] {address:address}",
            "is [the|this] [address|wallet] {address:address} (risky|tainted)",
        ],
        &["risk of 0x…"],
    );
}

impl Tracer for AmlAddressRisk {
    fn request(input: &Input) -> Request {
        input.request(TraceKind::AddressRisk)
    }
}
