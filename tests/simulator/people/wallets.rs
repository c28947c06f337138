//! A customer's own wallet, which may do anything with a payload but send one that it said it had rejected.

use alloy_primitives::Bytes;
use countersign_rules::lifecycle::{Event, TakenStep};

use crate::{
    chain::{Errand, Kind, Network, Op, Transaction},
    faults::Fault,
    store::network_of,
    world::{Number, World},
};

#[derive(Clone, Copy)]
pub struct Prompt {
    pub errand: Errand,
    pub network: Network,
    pub op: Op,
}

impl Prompt {
    pub fn of(action: Number, step: &TakenStep) -> Self {
        let errand = Errand { action, step: step.id, ordinal: step.ordinal, is_limited: false };
        Self { errand, network: network_of(step), op: Op::of_step(step) }
    }
}

const UNRELATED: Op = Op::of(Kind::PayStranger, 1);

impl World {
    pub(super) fn answer(&mut self, prompt: Prompt) {
        let Errand { action, step, .. } = prompt.errand;
        if self.strikes(Fault::TabCloses, 3) {
            return;
        }
        let event = if self.strikes(Fault::WalletRejects, 4) {
            Some(Event::Declined { step })
        } else if prompt.op.kind == Kind::FillOrder {
            self.requests[action].is_order_signed = true;
            let is_returned = !self.strikes(Fault::OrderIsNotReturned, 2);
            is_returned.then(|| Event::OrdersSigned { step, signatures: vec![Bytes::new()] })
        } else {
            let sent = self.send_payload(prompt);
            let other = self
                .dice
                .any(&self.issued)
                .filter(|other| other.op.kind != sent.op.kind)
                .map(|other| other.hash);
            let hash = match self.strikes(Fault::WrongHashIsReported, 3) {
                true => other.unwrap_or_else(|| self.new_hash()),
                false => sent.hash,
            };
            (!self.strikes(Fault::HashIsNotReported, 2)).then_some(Event::Reported { step, hash })
        };
        if let Some(event) = event {
            _ = self.tell(action, event);
        }
    }

    fn send_payload(&mut self, Prompt { errand, network, mut op }: Prompt) -> Transaction {
        let wallet = self.requests[errand.action].wallet;
        if op.kind != Kind::Deposit && self.strikes(Fault::WalletUsesRelayer, 3) {
            return self.send(network, wallet, None, op, Some(errand));
        }
        if op.approval().is_some() && self.strikes(Fault::ApprovalIsEdited, 2) {
            op.amount = self.dice.one_of(&[op.amount / 2, op.amount * 2]);
        }
        let send = |world: &mut Self, op, errand| {
            world.send_as(network, wallet, world.chain(network).nonce_in_wallet(wallet), op, errand)
        };
        if self.strikes(Fault::WalletSendsAnotherFirst, 3) {
            send(self, UNRELATED, None);
        }
        let sent = send(self, op, Some(errand));
        if op.kind != Kind::Deposit && self.strikes(Fault::WalletSendsTwice, 3) {
            self.requests[errand.action].was_sent_twice = true;
            send(self, op, Some(errand));
        }
        sent
    }

    pub fn resend_from_wallets(&mut self) {
        for sent in
            self.issued.iter().filter(|sent| self.signed.iter().all(|signed| signed.hash != sent.hash))
        {
            self.chains[sent.network as usize].admit(*sent);
        }
    }

    pub fn outbid_in_wallet(&mut self, fault: Fault) -> Option<()> {
        let is_the_wallets = |pooled: &&Transaction| {
            pooled.errand.is_some() && self.signed.iter().all(|signed| signed.hash != pooled.hash)
        };
        let pooled = self.chains.iter().flat_map(|chain| &chain.pool).filter(is_the_wallets);
        let Transaction { network, wallet, nonce, op, errand, .. } = *self.dice.any(pooled)?;
        let (op, errand) = match fault {
            Fault::WalletSpeedsUp => (op, errand),
            Fault::WalletCancels => (Op::NOTHING, None),
            _ => (UNRELATED, None),
        };
        self.send_as(network, wallet, nonce?, op, errand);
        Some(())
    }
}
