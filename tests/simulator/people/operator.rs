//! The settings and switches, and the backup.

use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use countersign_rules::{
    asset::Asset,
    budget::Used,
    grant::{Cover, GrantState, Standing},
    ids::ConnectionId,
    lifecycle::{Action, Event, why},
    mandate::{self, Access, Mandate, Surroundings},
    origin::Actor,
    policy::Controls,
    preferences::{Limit, Preferences},
    usd::Usd,
};
use strum::VariantArray;
use uuid::Uuid;

use crate::{
    chain::{FRIEND, Network, TOKEN, Wallet, amount},
    faults::Fault,
    store::is_final,
    world::{Setup, TightLimit, World, time},
};

/// The only connection that can be lost.
pub const CLIENT: ConnectionId = ConnectionId(Uuid::nil());
pub const OTHER_CLIENT: ConnectionId = ConnectionId(Uuid::from_u128(1));
/// The owner's mandates act under it.
pub const HEIR: ConnectionId = ConnectionId(Uuid::from_u128(2));

/// Room for one or two actions.
static TIGHT_LIMIT: LazyLock<Limit> = LazyLock::new(|| "120".parse().expect("it is a valid limit"));

pub struct Switches {
    pub preferences: Preferences,
    connection_limit: Option<Limit>,
    client_dry_run_since: Option<DateTime<Utc>>,
    is_client_connected: bool,
    pub has_remote_signer: bool,
}

impl Switches {
    pub fn new(setup: &Setup) -> Self {
        let tight = |whose| (setup.tight_limit == Some(whose)).then(|| *TIGHT_LIMIT);
        let usual = Preferences::default();
        let daily_limit_usd = tight(TightLimit::Account).unwrap_or(usual.daily_limit_usd);
        Self {
            preferences: Preferences {
                confirm_every_action: false,
                delegated: true,
                daily_limit_usd,
                ..usual
            },
            connection_limit: tight(TightLimit::Connection),
            client_dry_run_since: None,
            is_client_connected: true,
            has_remote_signer: true,
        }
    }

    pub fn is_connected(&self, action: &Action) -> bool {
        self.works(action.connection_id) || action.is_by_owner()
    }

    pub fn works(&self, connection: ConnectionId) -> bool {
        self.is_client_connected || connection != CLIENT
    }

    /// As they bear on an action, given the mandate that fired it.
    pub fn preferences_for(&self, mandate: Option<&Mandate>) -> Preferences {
        let is_spared =
            mandate.zip(self.client_dry_run_since).is_some_and(|(it, since)| it.authorised_at < since);
        Preferences { dry_run: self.preferences.dry_run && !is_spared, ..self.preferences }
    }

    /// What is used counts against every connection, so the lower limit is the one that binds.
    pub fn limit(&self) -> Usd {
        self.connection_limit.unwrap_or(self.preferences.daily_limit_usd).usd()
    }

    pub fn controls(&self, used: Usd, mandate: Option<&Mandate>) -> Controls {
        Controls {
            preferences: self.preferences_for(mandate),
            connection_limit: self.connection_limit,
            used: Used { by_account: used, by_connection: used },
            trusted_recipients: Wallet::OWNED.iter().map(|wallet| wallet.address()).chain([FRIEND]).collect(),
            permissions: Vec::new(),
            blocked: Vec::new(),
            acquaintances: Vec::new(),
            repeats: None,
            is_key_exported: false,
            ceiling: None,
            handoffs_enabled: true,
            delegation_enabled: true,
            operator_safe_mode: false,
            operator_dry_run: false,
        }
    }
}

impl World {
    pub fn surroundings(&self, mandate: &Mandate) -> Surroundings {
        let (switches, used) = (&self.switches, self.store.used_besides(None));
        let left = amount(self.chain(Network::Home).account(Wallet::Permitted).granted);
        let standing =
            Standing { state: if left.is_zero() { GrantState::Revoked } else { GrantState::Live }, left };
        let cover = |asset| Cover { chain: Network::Home.key(), asset, cap: None, standing };
        Surroundings {
            spender: self.setup.wallet.spender(),
            grants: vec![cover(Asset::Native), cover(TOKEN)],
            preferences: switches.preferences,
            client_dry_run_since: switches.client_dry_run_since,
            access: if switches.works(mandate.acting_connection_id) {
                Access::Working
            } else {
                Access::Revoked
            },
            connection_limit: switches.connection_limit,
            used: Used { by_account: used, by_connection: used },
            custody: Some(self.setup.wallet.custody()),
            is_default_wallet: true,
        }
    }

    pub fn set_dry_run_as_client(&mut self) -> Option<()> {
        (!self.switches.preferences.dry_run).then_some(())?;
        (self.switches.preferences.dry_run, self.switches.client_dry_run_since) =
            (true, Some(time(self.now)));
        Some(())
    }

    pub fn flip_switch(&mut self, fault: Fault) -> Option<()> {
        let switches = &mut self.switches;
        *match fault {
            Fault::SafeMode => &mut switches.preferences.safe_mode,
            Fault::DryRun => &mut switches.preferences.dry_run,
            Fault::DelegationOff => &mut switches.preferences.delegated,
            Fault::SignerRemoved => &mut switches.has_remote_signer,
            _ => &mut switches.is_client_connected,
        } ^= true;
        switches.client_dry_run_since.take_if(|_| fault == Fault::DryRun);
        // A revocation calls off what is unsigned. A pause leaves that to the sweeper.
        if fault == Fault::ConnectionRevoked && self.dice.one_in(2) {
            for (action, _) in
                self.read(|read| read.action.is_unsigned() && !self.switches.is_connected(&read.action))
            {
                _ = self.tell(action, Event::CalledOff { why: why::revoked(), actor: Actor::Owner });
            }
        }
        Some(())
    }

    pub fn back_up(&mut self) {
        if self.setup.faults.has(Fault::BackupRestored) {
            self.backup = Some(self.store.clone());
        }
    }

    /// With the workers stopped, as `admin reconcile` does it.
    pub fn restore(&mut self) -> Option<()> {
        self.store = self.backup.take()?;
        self.jobs.clear();
        self.wait(0);
        for (action, _) in self.read(|read| !is_final(read.action.state)) {
            _ = self.tell(action, Event::Restored);
        }
        for id in Vec::from_iter(self.store.mandates.iter().map(|mandate| mandate.id)) {
            self.change_mandate(id, mandate::Event::Cancelled(Some(String::new())));
        }
        for &network in Network::VARIANTS {
            for wallet in [Wallet::Embedded, Wallet::Privy, Wallet::Spender] {
                let on_chain = self.chain(network).account(wallet).nonce;
                if on_chain > self.store.line(network, wallet).next_nonce {
                    self.store.least_nonces[network as usize][wallet as usize] = on_chain;
                    self.switches.preferences.delegated = false;
                }
            }
        }
        Some(())
    }
}
