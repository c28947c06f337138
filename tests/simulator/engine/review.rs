//! Looks at the mandates as `worker/src/mandates` does. A mandate is read again under its lock, but the prices, the
//! balance and the quote are as old as the job.

use std::collections::HashMap;

use alloy_primitives::U256;
use countersign_rules::{
    amount::Amount,
    asset::Asset,
    flags::{Flag, Flags},
    ids::MandateId,
    lifecycle,
    mandate::{self, Changes, Event, Firing, Intent, Level, Listed, Mandate, Purse, Spot, Tape, Terms},
    nft::TokenId,
    origin::Actor,
    refusal::ErrorCode,
    usd::{Price, Usd},
};

use super::{Job, Worker};
use crate::{
    chain::{DOLLAR, FRIEND, Network, TOKEN, amount, units},
    people::{Cap, Fired, Want, size_of},
    promises::Promise,
    store::fired_action,
    tally::Sight,
    world::{Number, World, time},
};

/// Of the native coin, which a mandate leaves for fees.
pub const RESERVE: u64 = 6 * DOLLAR;

/// What a worker has read for one mandate.
#[derive(Clone)]
pub enum Seen {
    Market { levels: HashMap<Asset, Level>, purse: Purse, quote: Option<(Amount, Amount)> },
    Listing(Listed),
}

fn flags() -> Flags {
    let on = [Flag::EnableCustomerMcp, Flag::McpDelegatedTradingEnabled];
    Flags { environment: on.map(|flag| (flag, true)).into(), ..Flags::default() }
}

fn firm(price: Price) -> Spot {
    Spot { price: Some(price), is_firm: true, ..Spot::default() }
}

impl World {
    /// Of what the mandates spend. What they receive stays at a dollar.
    pub fn price(&self) -> Price {
        Price::from_feed(amount(self.chain(Network::Home).terms.price), 2).expect("it is above zero")
    }

    pub fn review_mandates(&mut self) {
        for worker in [Worker::First, Worker::Second] {
            if !self.store.mandates.is_empty() && !self.dice.one_in(4) && self.may_fire_more() {
                self.review(worker, |_| true);
            }
        }
    }

    pub fn review(&mut self, worker: Worker, is_wanted: impl Fn(MandateId) -> bool) -> Option<()> {
        let (position, now, wallet) = (self.setup.position?, time(self.now), self.setup.wallet);
        let open = self.store.mandates.iter().filter(|it| !it.is_closed && is_wanted(it.id));
        let ids = Some(Vec::from_iter(open.map(|it| it.id))).filter(|ids| !ids.is_empty())?;
        let (block, spot) = (self.ask_node(Network::Home, 0)?, firm(self.price()));
        let tape = self.tapes[worker as usize].get_or_insert_with(|| Tape::new(now));
        tape.note(block, spot, now);
        let steady = Level { spot: firm(Price::one_dollar()), ..Level::default() };
        let levels = HashMap::from([(position.asset, tape.level(now)), (position.received(), steady)]);
        let block = self.choose_block(Network::Home, wallet)?.0.block;
        let account = self.chain(Network::Home).account_at(block, wallet);
        let balance = amount(if position.asset == TOKEN {
            account.tokens
        } else {
            account.coins.saturating_sub(RESERVE)
        });
        let purse = Purse { balance, wrapped: amount(account.wrapped) };
        for id in ids {
            let mandate = self.store.mandate(id)?;
            let quote = self.quote_for(&mandate, &levels, purse);
            self.start(Job::Review(id, Seen::Market { levels: levels.clone(), purse, quote }));
            if let Terms::Snipe(snipe) = &mandate.terms {
                let price = amount(units(snipe.max_price) * self.dice.one_of(&[2, 3, 4, 4, 5]) / 4);
                let listing = Listed { hash: self.new_hash(), token_id: TokenId(U256::ONE), price };
                self.start(Job::Review(id, Seen::Listing(listing)));
            }
        }
        Some(())
    }

    fn quote_for(
        &self,
        mandate: &Mandate,
        levels: &HashMap<Asset, Level>,
        purse: Purse,
    ) -> Option<(Amount, Amount)> {
        let sight = mandate::Sight { flags: &flags(), levels, purse: Some(purse), quote: None };
        match mandate.intent(&self.surroundings(mandate), &sight, time(self.now)) {
            Intent::NeedsQuote { amount: paid, .. } => {
                Some((paid, amount(self.chain(Network::Home).terms.quote(units(paid)))))
            }
            _ => None,
        }
    }

    pub(super) fn commit_review(&mut self, id: MandateId, seen: &Seen) {
        let flags = &flags();
        let event = match *seen {
            Seen::Market { ref levels, purse, quote } => {
                Event::Looked(mandate::Sight { flags, levels, purse: Some(purse), quote })
            }
            Seen::Listing(listing) => {
                Event::Listed { listing, value: Some(Usd(units(listing.price).into())), flags }
            }
        };
        self.change_mandate(id, event);
    }

    /// Under its lock, and in one commit with what it does to its firings. `None` if it is refused.
    pub fn change_mandate(&mut self, id: MandateId, event: Event<'_>) -> Option<Changes> {
        let before = self.store.mandate(id)?;
        let outcome = mandate::step(&before, &self.surroundings(&before), event, time(self.now));
        self.count(Sight::Event, true);
        let is_lost = outcome.as_ref().is_err_and(|refusal| refusal.error == ErrorCode::InternalError);
        self.require(!is_lost, Promise::EveryEventIsHandled, || {
            "a mandate gave an internal error".to_owned()
        });
        let changes = outcome.ok()?;
        if changes.is_empty {
            return Some(changes);
        }
        let mut after = changes.after.clone();
        self.narrate(|| {
            let obstacle = after.obstacle.as_ref().map(|hold| hold.code);
            let event = changes.event.map(|event| format!("{event}: {}", after.terms));
            format!(
                "   mandate {}: {}, held by {obstacle:?}",
                id.0.as_u128() >> 8,
                event.as_deref().unwrap_or("looked")
            )
        });
        if let Some(firing) = &changes.fired {
            let number = self.queue_firing(&before, firing);
            let action = self.store.row(number).map(|row| fired_action(&row.snapshot));
            after.open.push(Firing { action, ..firing.clone() });
        }
        self.note_mandate(&before, &after);
        self.store.mandates.iter_mut().filter(|it| it.id == id).for_each(|it| it.clone_from(&after));
        let (unsigned, why) = changes.called_off.clone().unzip();
        for (action, _) in
            self.read(|read| unsigned.as_ref().is_some_and(|ids| ids.contains(&read.action.id)))
        {
            _ = self.tell(action, lifecycle::Event::CalledOff { why: why.clone()?, actor: Actor::Worker });
        }
        for (action, _) in self.read(|read| changes.released.contains(&read.action.id)) {
            _ = self.tell(
                action,
                lifecycle::Event::Mandated {
                    custody: self.setup.wallet.custody(),
                    spender: self.setup.wallet.spender(),
                },
            );
        }
        Some(changes)
    }

    fn queue_firing(&mut self, mandate: &Mandate, firing: &Firing) -> Number {
        let is_token = mandate.terms.spending().is_some_and(|(token, _)| token.asset == TOKEN);
        let want = match &mandate.terms {
            Terms::Order(_) if is_token => Want::Sell,
            Terms::Order(_) if mandate.wraps() && self.setup.wallet.spender().is_none() => Want::WrapAndBuy,
            Terms::Order(_) => Want::Buy,
            Terms::Transfer(_) if is_token => Want::SendTokens,
            Terms::Transfer(transfer) if transfer.to != FRIEND => Want::PayStranger,
            // To the chain, a snipe's purchase is a payment.
            _ => Want::PayFriend,
        };
        let fired = Fired {
            mandate: mandate.id,
            edition: mandate.edition,
            leg: firing.leg,
            least: firing.least.map_or(0, units),
            wrapped: units(firing.wrapped),
            cap: Cap::of(&mandate.terms),
            exclusion: None,
        };
        let (connection, paid) = (mandate.acting_connection_id, units(firing.amount));
        let is_sound = self.switches.works(connection) && paid <= size_of(&mandate.terms);
        self.require(is_sound, Promise::MandateKeepsItsTerms, || {
            "it fired for too much, or with no credential".to_owned()
        });
        self.queue(want, self.setup.wallet, paid, connection, Some(fired))
    }
}
