//! The signers, and the way from their bytes to a node.

use alloy_primitives::Bytes;
use countersign_rules::{
    address::Hash,
    lifecycle::{Changes, Proposal, Reception, Signatures, Signed, ToSign},
    refusal::ErrorCode,
};

use super::{Job, Proposed};
use crate::{
    chain::{Errand, Network, Op, Transaction, Wallet, units},
    faults::Fault,
    promises::Promise,
    world::{Number, World},
};

impl World {
    pub(super) fn sign(&mut self, network: Network, wanted: &ToSign) -> Signatures {
        let mut signatures =
            Signatures { transactions: Vec::new(), orders: vec![Bytes::new(); wanted.orders.len()] };
        for unsigned in &wanted.transactions {
            let hash = self.new_hash();
            self.signed.push(Transaction {
                hash,
                network,
                wallet: Wallet::at(unsigned.sender),
                nonce: Some(unsigned.nonce),
                op: Op::of_call(&unsigned.call),
                upgrades: unsigned.upgrade.is_some(),
                gas_limit: unsigned.gas.limit,
                max_fee: units(unsigned.gas.offer.max_fee),
                errand: None,
            });
            signatures.transactions.push(Signed { unsigned: unsigned.clone(), hash, raw: Bytes::new() });
        }
        signatures
    }

    pub(super) fn sign_remotely(&mut self, mut proposals: Vec<Proposed>, wanted: &ToSign) {
        let first = &mut proposals[0];
        if self.switches.has_remote_signer {
            first.signatures = self.sign(Network::of(&first.read.action.chain), wanted);
            self.start(Job::Propose(proposals));
        } else if matches!(first.proposal, Proposal::Advance(_)) {
            self.propose_refusal(first.action, first.read.clone(), ErrorCode::Forbidden);
        }
    }

    /// From their commit on, the bytes may reach a block.
    pub(super) fn issue(&mut self, action: Number, changes: &Changes) {
        for (step, attempt) in changes.new_attempts() {
            let is_limited = match self
                .issued
                .iter()
                .find_map(|issued| issued.errand.filter(|errand| errand.step == step.id))
            {
                Some(first) => first.is_limited,
                None => self.is_limited(action, &changes.after.action),
            };
            let errand = Some(Errand { action, step: step.id, ordinal: step.ordinal, is_limited });
            let signed = self.signed.iter().find(|signed| signed.hash == attempt.hash);
            self.issued.extend(signed.map(|signed| Transaction { errand, ..*signed }));
        }
        if changes.orders.as_ref().is_some_and(|(_, signatures)| !signatures.is_empty()) {
            self.requests[action].is_order_signed = true;
        }
    }

    pub(super) fn broadcast(&mut self, hash: Hash) -> Reception {
        let stored = self
            .issued
            .iter()
            .find(|issued| issued.hash == hash)
            .filter(|_| self.store.has_attempt(hash))
            .copied();
        self.require(stored.is_some(), Promise::OnlyStoredBytesAreSent, || {
            "the node was sent others".to_owned()
        });
        let Some(transaction) = stored.filter(|_| !self.strikes(Fault::BroadcastIsLost, 3)) else {
            return Reception::Unclear;
        };
        let reception = self.chain_mut(transaction.network).receive(transaction);
        self.narrate(|| format!("   {transaction} is sent: {reception:?}"));
        if self.strikes(Fault::ReplyIsLost, 2) { Reception::Unclear } else { reception }
    }
}
