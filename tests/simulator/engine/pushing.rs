//! Sends unmined transactions again, and reads what it takes to raise or cancel them.

use countersign_rules::{
    action_state::ActionState,
    fees::Estimate,
    ids::StepId,
    lifecycle::{Attempt, FeeMarket, Proposal, Reception, Timing, Unmined},
};

use super::{Job, Proposed};
use crate::{
    chain::{Network, Op, Wallet, amount},
    store::network_of,
    world::{Number, World, time},
};

impl World {
    pub fn push_unmined(&mut self) {
        let mut open = Vec::new();
        for row in &self.store.rows {
            let own = row.snapshot.steps.iter().filter(|step| step.is_own() && step.state.is_open());
            open.extend(
                own.map(|step| (step.nonce, row.number, step.id, network_of(step), Wallet::at(step.sender))),
            );
        }
        open.sort_by_key(|(nonce, ..)| *nonce);
        for (nonce, action, step, network, wallet) in open {
            let Some(height) = self.ask_node(network, 0) else { return };
            if nonce >= Some(self.chain(network).account_at(height, wallet).nonce) {
                self.push(action, step, network, wallet);
            }
        }
    }

    fn push(&mut self, action: Number, id: StepId, network: Network, wallet: Wallet) -> Option<()> {
        let (read, timing) = (self.store.row(action)?.snapshot.clone(), Timing::default());
        let step = read.step(id)?;
        let latest = step.attempts.first()?;
        let reception = match step.cancel_requested && !latest.is_cancel {
            true => Reception::Unclear,
            false => self.send_affordable(&step.attempts),
        };
        let owner_waits = self.store.rows.iter().map(|row| &row.snapshot.action).any(|queued| {
            queued.state == ActionState::Queued
                && queued.is_by_owner()
                && queued.countersignature.is_some()
                && (&queued.chain, queued.sender) == (&step.planned.chain, step.sender)
        });
        let chain = self.chain(network);
        let rates = chain.terms.rates();
        let mut unmined = Unmined {
            step: id,
            attempt: latest.ordinal,
            reception,
            price: rates.price,
            head_at: time(chain.block(chain.height()).time),
            owner_waits,
            market: None,
        };
        unmined.is_news(&read, timing).then_some(())?;
        unmined.market = unmined.calls_for(&read, timing).map(|_| FeeMarket {
            rates,
            coins: amount(chain.account(wallet).coins),
            gas_to_cancel: Some(Estimate(Op::NOTHING.gas(&chain.terms)).least_limit()),
            is_private: false,
        });
        self.start(Job::Propose(vec![Proposed::new(action, read, Proposal::Push(unmined), None)]));
        Some(())
    }

    /// The newest attempt, or an older and cheaper one of its kind.
    fn send_affordable(&mut self, attempts: &[Attempt]) -> Reception {
        let alike = attempts.iter().take_while(|attempt| attempt.is_cancel == attempts[0].is_cancel);
        let mut receptions = alike.map(|attempt| self.broadcast(attempt.hash));
        receptions.find(|reception| *reception != Reception::NoFunds).unwrap_or(Reception::NoFunds)
    }
}
