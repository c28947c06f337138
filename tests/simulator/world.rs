//! All that there is in one history. The other modules give it its moves.

use std::{fmt, rc::Rc};

use alloy_primitives::B256;
use chrono::{DateTime, Utc};
use countersign_rules::{
    address::Hash,
    ids::MandateId,
    lifecycle::Snapshot,
    mandate::{Mandate, Tape},
};
use strum::VariantArray;
use uuid::Uuid;

use crate::{
    chain::{Chain, Network, Transaction, Wallet},
    dice::Dice,
    engine::{Job, Worker},
    faults::{Fault, Faults},
    people::{Position, Request, Switches, Tab, Want},
    promises::Promise,
    store::Store,
    tally::{Sight, Tally},
};

/// An action's place among the history's requests.
pub type Number = usize;

/// While faults may only delay, less time passes than any action or payload lives.
const LONGEST_DELAY: u64 = 120;

#[derive(Clone, Copy)]
pub struct Setup {
    pub faults: Faults,
    /// Every action has what it needs, and so has to complete.
    pub only_delays: bool,
    /// Most requests are for these, so that they get in each other's way.
    pub wallet: Wallet,
    pub want: Want,
    /// The chain keeps no transaction that it cannot mine at once.
    pub has_sequencer: bool,
    pub token_needs_reset: bool,
    /// The wallets can pay for one transaction at a time.
    pub is_poor: bool,
    pub tight_limit: Option<TightLimit>,
    /// The permitted wallet's grant covers one or two actions.
    pub has_small_grant: bool,
    pub is_spender_upgraded: bool,
    /// The owner still signs once the faults have stopped.
    pub owner_stays: bool,
    /// Set if the history has mandates.
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TightLimit {
    Account,
    Connection,
}

impl Setup {
    pub fn drawn(dice: &mut Dice) -> Self {
        let (only_delays, rarity) = (dice.one_in(6), dice.one_of(&[2, 3, 5]));
        let position = (!only_delays && dice.below(5) < 2).then(|| Position::drawn(dice));
        // A firing, its retry and a reorg of both need a long stretch in which little else goes wrong.
        let rarity = rarity * if position.is_some() { dice.one_of(&[1, 4]) } else { 1 };
        let is_met = |fault: &Fault| match fault {
            _ if fault.needs_a_mandate() && position.is_none() => false,
            Fault::Reorg | Fault::BlockRevertsPayments if position.is_some() => !dice.one_in(6),
            Fault::JobIsLate | Fault::Reorg => !dice.one_in(3),
            Fault::WalletIsPaid => dice.one_in(3),
            Fault::OrderIsNotReturned => dice.one_in(2),
            _ if fault.is_sweeping() => dice.one_in(3 * rarity),
            _ => dice.one_in(if fault.only_delays() { 3 } else { rarity }),
        };
        let possible = Fault::VARIANTS.iter().copied().filter(|fault| fault.only_delays() || !only_delays);
        let faults = possible.filter(is_met).collect();
        let want = dice.one_of(if position.is_some() { &[Want::Buy, Want::Sell] } else { Want::VARIANTS });
        Self {
            faults,
            only_delays,
            wallet: dice.one_of(if position.is_some() {
                &[Wallet::Embedded, Wallet::Privy, Wallet::Permitted]
            } else {
                Wallet::OWNED
            }),
            want,
            has_sequencer: dice.one_in(3),
            token_needs_reset: dice.one_in(3),
            is_poor: !only_delays
                && position.is_none()
                && matches!(want, Want::Sell | Want::SellAndPay | Want::Offer)
                && dice.one_in(3),
            tight_limit: (!only_delays && dice.one_in(4))
                .then(|| dice.one_of(&[TightLimit::Account, TightLimit::Connection])),
            has_small_grant: !only_delays && dice.one_in(4),
            is_spender_upgraded: dice.one_in(2),
            owner_stays: only_delays || dice.one_in(3),
            position,
        }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let traits = [
            (self.only_delays, "faults that only delay"),
            (self.has_sequencer, "a sequencer"),
            (self.token_needs_reset, "a token that needs a reset"),
            (self.is_poor, "poor wallets"),
            (self.tight_limit.is_some(), "a tight limit"),
            (self.has_small_grant, "a small grant"),
        ];
        write!(
            f,
            "Setup: {:?}",
            Vec::from_iter(traits.into_iter().filter(|(has, _)| *has).map(|(_, name)| name))
        )?;
        self.position.iter().try_for_each(|position| write!(f, ", {position:?}"))
    }
}

pub struct World {
    pub setup: Setup,
    pub dice: Dice,
    /// In seconds.
    pub now: u64,
    pub chains: [Chain; 2],
    pub store: Store,
    pub backup: Option<Store>,
    pub switches: Switches,
    /// What workers have read or committed, and not yet acted on.
    pub jobs: Vec<(Worker, Job)>,
    pub requests: Vec<Request>,
    pub mandates_made: usize,
    /// The mandates that the owner has countersigned, or declined to.
    pub answered: Vec<MandateId>,
    /// Each worker's own prices, of what the mandates spend.
    pub tapes: [Option<Tape>; 2],
    pub tabs: Vec<Tab>,
    /// All that the server's signers have signed, whether or not it was stored.
    pub signed: Vec<Transaction>,
    /// What the server has stored or a wallet has sent. Any of it may reach a block at any time.
    pub issued: Vec<Transaction>,
    pub tally: Tally,
    pub broken: Option<Promise>,
    pub story: Option<Vec<String>>,
    pub last_serial: u64,
}

pub fn hash(serial: u64) -> Hash {
    Hash(B256::left_padding_from(&serial.to_be_bytes()))
}

pub fn time(seconds: u64) -> DateTime<Utc> {
    DateTime::from_timestamp_secs(seconds.cast_signed()).expect("a history lasts only days")
}

impl World {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            dice: Dice::new(0),
            now: 0,
            chains: [Network::Home, Network::Away].map(|network| Chain::new(network, &setup)),
            store: Store::default(),
            backup: None,
            switches: Switches::new(&setup),
            jobs: Vec::new(),
            requests: Vec::new(),
            mandates_made: 0,
            answered: Vec::new(),
            tapes: [None, None],
            tabs: Vec::new(),
            signed: Vec::new(),
            issued: Vec::new(),
            tally: Tally::default(),
            broken: None,
            story: None,
            last_serial: 0,
        }
    }

    pub fn chain(&self, network: Network) -> &Chain {
        &self.chains[network as usize]
    }

    pub fn chain_mut(&mut self, network: Network) -> &mut Chain {
        &mut self.chains[network as usize]
    }

    /// Nothing happens on the second chain until somebody bridges to it.
    pub fn networks(&self) -> &'static [Network] {
        let is_bridged = self.requests.iter().any(|request| request.want.bridges());
        &Network::VARIANTS[..1 + usize::from(is_bridged)]
    }

    pub fn new_hash(&mut self) -> Hash {
        self.last_serial += 1;
        hash(self.last_serial)
    }

    /// Later ones are greater, with room between them for a quote's steps.
    pub fn new_id(&mut self) -> Uuid {
        self.last_serial += 1;
        Uuid::from_u128(u128::from(self.last_serial) << 8)
    }

    /// The actions that are `wanted`, as one statement would read them.
    pub fn read(&self, wanted: impl Fn(&Snapshot) -> bool) -> Vec<(Number, Rc<Snapshot>)> {
        let rows = self.store.rows.iter().filter(|row| wanted(&row.snapshot));
        rows.map(|row| (row.number, row.snapshot.clone())).collect()
    }

    pub fn read_any(&mut self, wanted: impl Fn(&Snapshot) -> bool) -> Option<(Number, Rc<Snapshot>)> {
        let row = self.dice.any(self.store.rows.iter().filter(|row| wanted(&row.snapshot)))?;
        Some((row.number, row.snapshot.clone()))
    }

    /// The one that fired the action, as it is stored.
    pub fn mandate_behind(&self, number: Number) -> Option<&Mandate> {
        let id = self.requests[number].fired?.mandate;
        self.store.mandates.iter().find(|mandate| mandate.id == id)
    }

    pub fn wait(&mut self, seconds: u64) {
        self.now += seconds;
        self.store.set_clock(time(self.now));
    }

    pub fn wait_a_little(&mut self) {
        let seconds = self.dice.one_of(&[1, 8, 16, 21]);
        if !self.setup.only_delays || self.now + seconds < LONGEST_DELAY {
            self.wait(seconds);
            self.narrate(|| format!("   {seconds} seconds"));
        }
    }

    pub fn wait_long(&mut self, fault: Fault) -> Option<()> {
        let minutes = if fault == Fault::DayPasses { 25 * 60 } else { self.dice.one_of(&[2, 6, 6, 16]) };
        self.wait(minutes * 60);
        self.narrate(|| format!("   {minutes} minutes"));
        Some(())
    }

    /// Whether the fault strikes now.
    pub fn strikes(&mut self, fault: Fault, one_in: u64) -> bool {
        let strikes = self.setup.faults.has(fault) && self.dice.one_in(one_in);
        if strikes {
            self.tally.faults[fault as usize] += 1;
            self.narrate(|| format!("   {fault:?}"));
        }
        strikes
    }

    pub fn count(&mut self, sight: Sight, is_seen: bool) {
        self.tally.sights[sight as usize] += u64::from(is_seen);
    }

    pub fn narrate(&mut self, line: impl FnOnce() -> String) {
        if let Some(story) = self.story.as_mut().filter(|_| self.broken.is_none()) {
            story.push(line());
        }
    }

    /// The first promise to be broken ends the history.
    pub fn require(&mut self, is_kept: bool, promise: Promise, how: impl FnOnce() -> String) {
        if !is_kept {
            self.narrate(|| format!("Broken: {promise:?}: {}.", how()));
            self.broken.get_or_insert(promise);
        }
    }
}
