//! A swap as a spender makes it: paid with what it pulls from the wallet, and delivered to the wallet.

use countersign_rules::{
    asset::Asset,
    spender::{Handling, Pull},
};

use super::{Exact, Router, Swap, universal_router};
use crate::{chain::contracts::ChainInfo, tokens::erc20};

impl Swap<'_> {
    /// `None` for an exact output that the Universal Router cannot make: the other routers would leave the change with the spender.
    pub fn handling(&self, info: &ChainInfo) -> Option<Handling> {
        let token = self.hops().next().filter(|_| !self.pays_native).map(|hop| hop.from);
        let (asset, amount) =
            (token.map_or(Asset::Native, |contract| Asset::Erc20 { contract }), self.most_in);
        let (execution, to, approval) =
            match info.v4.as_ref().filter(|_| self.is_reached_by(Router::Universal, info)) {
                Some(venue) => {
                    let (execution, payee) = universal_router::prepaid(self, venue, info.wrapped_native)?;
                    (execution, token.map(|_| payee), None)
                }
                None => {
                    let execution = self.execution(info).filter(|_| self.exact == Exact::Input)?;
                    let approval = token.map(|token| erc20::approve(token, execution.call.to, amount));
                    (execution, None, approval)
                }
            };
        Some(Handling {
            pulls: vec![Pull { asset, amount, to }],
            router: Some(execution.call.to),
            trail: Some(execution.trail),
            calls: approval.into_iter().chain([execution.call]).collect(),
        })
    }
}
