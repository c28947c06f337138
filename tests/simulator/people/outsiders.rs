//! Those who act on the chain without the server: relayers, takers, and whoever else has a wallet's key.

use crate::{
    chain::{Errand, Kind, Network, Op, TOKEN, Transaction, Wallet},
    faults::Fault,
    world::World,
};

impl World {
    /// With the wallet's key.
    pub fn send_as(
        &mut self,
        network: Network,
        wallet: Wallet,
        nonce: u64,
        op: Op,
        errand: Option<Errand>,
    ) -> Transaction {
        self.send(network, wallet, Some(nonce), op, errand)
    }

    /// At somebody else's cost.
    pub fn send_for(&mut self, network: Network, wallet: Wallet, op: Op) {
        self.send(network, wallet, None, op, None);
    }

    pub(super) fn send(
        &mut self,
        network: Network,
        wallet: Wallet,
        nonce: Option<u64>,
        op: Op,
        errand: Option<Errand>,
    ) -> Transaction {
        let (hash, terms) = (self.new_hash(), self.chain(network).terms);
        let (gas_limit, max_fee) = (op.gas(&terms) * 5 / 4, terms.base_fee * 2);
        let transaction =
            Transaction { hash, network, wallet, nonce, op, upgrades: false, gas_limit, max_fee, errand };
        self.chain_mut(network).admit(transaction);
        self.issued.extend(errand.map(|_| transaction));
        self.narrate(|| format!("   {transaction} is sent from elsewhere"));
        transaction
    }

    pub fn take_a_nonce(&mut self) -> Option<()> {
        let wallet = self.setup.wallet;
        // A wallet that has been given a payload replaces it only on purpose.
        matches!(wallet, Wallet::Embedded | Wallet::Privy).then_some(())?;
        let nonce = self.chain(Network::Home).account(wallet).nonce;
        self.send_as(Network::Home, wallet, nonce, Op::of(Kind::PayStranger, 1), None);
        Some(())
    }

    pub fn drain_wallet(&mut self) -> Option<()> {
        let wallet = self.setup.wallet;
        self.send_for(Network::Home, wallet, Op::of(Kind::Drain, 0));
        // Ahead of whatever the wallet has waiting.
        self.chain_mut(Network::Home).pool.rotate_right(1);
        Some(())
    }

    pub fn revoke_the_grant(&mut self) -> Option<()> {
        (self.setup.wallet == Wallet::Permitted).then_some(())?;
        self.send_for(Network::Home, Wallet::Permitted, Op::of(Kind::Revoke, 0));
        self.chain_mut(Network::Home).pool.rotate_right(1);
        Some(())
    }

    /// In what its mandates spend.
    pub fn pay_the_wallet(&mut self) -> Option<()> {
        let position = self.setup.position?;
        let kind = if position.asset == TOKEN { Kind::Gift } else { Kind::TopUp };
        self.send_for(Network::Home, self.setup.wallet, Op::of(kind, position.size));
        self.chain_mut(Network::Home).pool.rotate_right(1);
        Some(())
    }

    pub fn submit_a_permit(&mut self) -> Option<()> {
        let request = self.dice.any(&self.requests)?;
        self.send_for(Network::Home, request.wallet, Op::of(Kind::ApproveRouter, request.amount));
        Some(())
    }

    pub fn close_an_order(&mut self, fault: Fault) -> Option<()> {
        let request = self.dice.any(self.requests.iter().filter(|request| request.is_order_signed))?;
        let kind = if fault == Fault::OrderIsFilled { Kind::FillOrder } else { Kind::CancelOrder };
        self.send_for(Network::Home, request.wallet, Op { kind, ..request.order() });
        Some(())
    }

    /// The bridge delivers each deposit that a block shows, or refunds it once it no longer can.
    pub fn relay(&mut self) {
        let [home, away] = &self.chains;
        let deposits =
            home.receipts.iter().filter(|it| it.succeeded() && it.transaction.op.kind == Kind::Deposit);
        let mut due = Vec::new();
        for deposit in deposits.map(|receipt| &receipt.transaction) {
            let (wallet, op) = (deposit.holder(), Op { pull: None, ..deposit.op });
            let (network, next) = match away.has_outlived(op) {
                _ if away.find_up_to(u64::MAX, Kind::Deliver, op.amount).is_some() => continue,
                true => (Network::Home, Op::of(Kind::Refund, op.amount)),
                false if Some(self.now) > op.deadline => continue,
                false => (Network::Away, Op { kind: Kind::Deliver, ..op }),
            };
            let chain = self.chain(network);
            if chain.find_up_to(u64::MAX, next.kind, op.amount).is_none()
                && chain.pool.iter().all(|it| it.op != next)
            {
                due.push((network, wallet, next));
            }
        }
        for (network, wallet, op) in due {
            if !self.strikes(Fault::RelayerStaysAway, 1) {
                self.send_for(network, wallet, op);
            }
        }
    }
}
