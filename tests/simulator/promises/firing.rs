//! Once the faults have stopped, each mandate is given its trigger, and has to act on it.

use countersign_rules::{
    ids::MandateId,
    mandate::{HoldCode, Kind, Mandate, Status, Terms},
    usd::Usd,
};

use super::Promise;
use crate::{
    chain::{Network, STRANGER, TOKEN, Wallet},
    engine::{RESERVE, Worker},
    people::{Cap, size_of},
    store::is_final,
    tally::Sight,
    world::{World, time},
};

/// No miss holds a mandate back for longer.
const LONGEST_REST: u64 = 60 * 60;
/// They outlast a dip, and a snipe meets a listing that it can afford.
const MOST_LOOKS: usize = 16;

impl World {
    pub fn check_that_mandates_fire(&mut self) {
        for id in Vec::from_iter(self.store.mandates.iter().map(|mandate| mandate.id)) {
            self.wait(LONGEST_REST + 1);
            // What others sent behind a gap in the nonces would take a firing's place.
            self.chain_mut(Network::Home).pool.clear();
            self.switches.has_remote_signer = true;
            if let Some(mandate) =
                self.store.mandate(id).filter(|it| self.broken.is_none() && self.is_ready(it))
            {
                self.check_that_it_fires(&mandate);
            }
        }
    }

    fn check_that_it_fires(&mut self, mandate: &Mandate) {
        self.narrate(|| format!("The trigger of mandate {} holds.", mandate.id.0.as_u128() >> 8));
        let (id, first, is_unaided) = (mandate.id, self.requests.len(), self.needs_nobody(mandate));
        self.chain_mut(Network::Home).terms.price =
            if mandate.terms.kind() == Kind::Limit { 120 } else { 40 };
        for _ in 0..MOST_LOOKS {
            if self.requests.len() == first {
                self.wait(9);
                self.mine();
                self.review(Worker::First, |other: MandateId| other == id);
            }
        }
        self.settle();
        let obstacle = self.store.mandate(id).and_then(|it| Some(it.obstacle?.code));
        let is_kept = match is_unaided {
            true => self.fills_of(id).iter().any(|fill| fill.action >= first),
            false => self.requests.len() > first || obstacle == Some(HoldCode::NeedsCountersignature),
        };
        self.require(is_kept, Promise::DueMandateFires, || {
            format!("it has not, and is held by {obstacle:?}")
        });
        self.count(Sight::FilledOnceCalm, is_unaided);
    }

    /// It is live, funded, and held by no switch.
    fn is_ready(&self, mandate: &Mandate) -> bool {
        let (fills, cap, size) =
            (self.fills_of(mandate.id), Cap::of(&mandate.terms), size_of(&mandate.terms));
        let is_live = (fills.len() as u64) < cap.fills
            && fills.iter().map(|fill| fill.spent).sum::<u64>() + size <= cap.spent
            && mandate.cancelled_at.is_none()
            && mandate.expires_at > time(self.now + LONGEST_REST)
            && mandate.ending(time(self.now)) != Some(Status::Exhausted);
        let account = self.chain(Network::Home).account(self.setup.wallet);
        let is_funded = match self.setup.position.is_some_and(|position| position.asset == TOKEN) {
            true => account.tokens >= size && account.coins >= RESERVE,
            false => account.coins >= size + RESERVE,
        };
        let float = self.chain(Network::Home).account(Wallet::Spender).coins;
        let is_funded = is_funded
            && self.setup.wallet.spender().is_none_or(|_| account.granted >= size && float >= RESERVE);
        let settings = self.switches.preferences_for(Some(mandate));
        let is_on = mandate.paused_by.is_none()
            && self.switches.works(mandate.acting_connection_id)
            && settings.delegated
            && !(settings.safe_mode || settings.dry_run);
        // A payload that the owner's wallet is silent about may still be sent.
        let mut firings = mandate.open.iter().filter_map(|firing| firing.action.as_ref());
        is_live && is_funded && is_on && firings.all(|action| is_final(action.state))
    }

    /// With room for the price and the fee, which policy counts at its ceiling for a wrapping, an approval and a swap.
    fn needs_nobody(&self, mandate: &Mandate) -> bool {
        let value = Usd((size_of(&mandate.terms) * 5 / 4 + 3 * RESERVE).into());
        let fits = value <= self.switches.preferences.per_action_limit_usd.usd()
            && Usd(self.store.used_besides(None).0 + value.0) <= self.switches.limit();
        match &mandate.terms {
            Terms::Snipe(_) => fits,
            Terms::Transfer(transfer) if transfer.to == STRANGER => mandate.is_countersigned,
            _ => mandate.is_countersigned || fits,
        }
    }
}
