//! The mandates that a client makes, and what it and the owner then do to them.

use std::cmp::max;

use countersign_rules::{
    amount::{Amount, Bps},
    asset::{Asset, Token},
    ids::{CustomerId, MandateId},
    mandate::{
        Edit, Event, Forecast, Interval, Maker, Mandate, Order, Party, Schedule, Size, Snipe, Stop, Terms,
        TradeSide, Transfer,
    },
    nft::{Collection, Standard, TraitCriteria, Trigger},
    number::Number,
    usd::Usd,
};
use strum::VariantArray;
use uuid::Uuid;

use super::{CLIENT, HEIR, OTHER_CLIENT};
use crate::{
    chain::{COLLECTION, DOLLAR, FRIEND, Network, RICH, STRANGER, TOKEN, amount, units},
    dice::Dice,
    tally::Sight,
    world::{World, time},
};

const MOST_MANDATES: usize = 2;
const DAY: u64 = 24 * 60 * 60;
/// Pays for a handful of transactions.
const FOR_FEES: u64 = 16 * DOLLAR;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Wish {
    StopLoss,
    TrailingStop,
    Bracket,
    Limit,
    Recurring,
    RecurringTransfer,
    Snipe,
}

/// What a history's mandates are about.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub wish: Wish,
    /// What they spend.
    pub asset: Asset,
    /// Of one firing.
    pub size: u64,
    /// What the wallet starts with.
    pub holding: u64,
    pub standing_allowance: u64,
    /// Of the wrapped coin, with which only an allowance keeps two firings from both being paid for.
    pub wrapped: u64,
}

impl Position {
    pub fn drawn(dice: &mut Dice) -> Self {
        let wish = dice.one_of(Wish::VARIANTS);
        let asset = if wish == Wish::Snipe || dice.one_in(3) { Asset::Native } else { TOKEN };
        // The greatest is over the limit for one action.
        let size = dice.one_of(&[30, 30, 30, 50, 50, 300]) * DOLLAR;
        let holding = dice.one_of(&[size, size, 2 * size - DOLLAR, RICH, RICH]);
        Self {
            wish,
            asset,
            size,
            holding: holding + if asset == Asset::Native { FOR_FEES } else { 0 },
            standing_allowance: dice.one_of(&[0, 0, 0, 0, size, RICH, RICH]),
            wrapped: dice.one_of(&[0, RICH]),
        }
    }

    pub fn received(&self) -> Asset {
        if self.asset == TOKEN { Asset::Native } else { TOKEN }
    }
}

/// A count and a budget, as a person would read them from the terms.
#[derive(Clone, Copy)]
pub struct Cap {
    pub fills: u64,
    pub spent: u64,
}

impl Cap {
    pub fn of(terms: &Terms) -> Self {
        match (terms, terms.schedule()) {
            (_, Some(schedule)) => Self {
                fills: schedule.times.map_or(u64::MAX, u64::from),
                spent: schedule.budget.map_or(u64::MAX, units),
            },
            (Terms::Snipe(snipe), _) => Self { fills: snipe.max_items.into(), spent: units(snipe.budget) },
            _ => Self { fills: 1, spent: size_of(terms) },
        }
    }

    pub fn raise_to(&mut self, other: Self) {
        (self.fills, self.spent) = (max(self.fills, other.fills), max(self.spent, other.spent));
    }
}

/// The most that one firing spends.
pub fn size_of(terms: &Terms) -> u64 {
    match terms {
        Terms::Snipe(snipe) => units(snipe.max_price),
        _ => terms.spending().map_or(0, |(_, size)| units(size.amount)),
    }
}

fn token(asset: Asset) -> Token {
    let (symbol, name) = Default::default();
    Token { chain: Network::Home.key(), asset, symbol, name, decimals: 6, verified: true, multiplier: None }
}

fn dollars(text: &str) -> Number {
    text.parse().expect("it is a number")
}

impl World {
    pub fn make_a_mandate(&mut self) -> Option<()> {
        let position = self.setup.position?;
        (self.mandates_made < MOST_MANDATES && self.switches.works(CLIENT)).then_some(())?;
        let wish = match self.dice.one_of(Wish::VARIANTS) {
            wish if self.mandates_made > 0 && wish != Wish::Snipe => wish,
            _ => position.wish,
        };
        let edit = Edit {
            edition: 0,
            terms: self.terms_of(wish, position),
            expires_at: time(self.now + self.dice.one_of(&[600, DAY, 30 * DAY, 30 * DAY])),
            // With no cautions, so that policy has some to find.
            forecast: Forecast { value: Some(Usd(position.size.into())), ..Forecast::default() },
            peak: (wish == Wish::TrailingStop).then(|| self.price()),
        };
        let maker = Maker {
            customer: CustomerId(Uuid::nil()),
            connection: CLIENT,
            chain: Network::Home.key(),
            wallet: self.setup.wallet.address(),
        };
        let mandate = Mandate::new(MandateId(self.new_id()), maker, edit, time(self.now));
        self.narrate(|| format!("   mandate {}: {wish:?}: {}", mandate.id.0.as_u128() >> 8, mandate.terms));
        self.store.mandates.push(mandate);
        self.mandates_made += 1;
        Some(())
    }

    fn terms_of(&mut self, wish: Wish, position: Position) -> Terms {
        let size = Size { amount: amount(position.size), ..Size::default() };
        let order = Order {
            side: TradeSide::Sell,
            pay: token(position.asset),
            receive: token(position.received()),
            size: size.clone(),
            is_whole_position: false,
            stop: None,
            target: None,
            limit: None,
            schedule: None,
            slippage: Bps(300),
            may_tighten: false,
        };
        let (stop, target) = (Some(Stop::At(dollars("0.95"))), Some(dollars("1.1")));
        let (budget, times) = self.draw_cap(position.size);
        let (every, starts_at) = (Interval::Minutes(self.dice.one_of(&[1, 5])), time(self.now));
        let schedule = Schedule { every, budget, times, starts_at, lasts_for_budget: self.dice.one_in(2) };
        Terms::Order(Box::new(match wish {
            Wish::StopLoss => Order { stop, limit: self.dice.one_in(4).then(|| dollars("0.3")), ..order },
            Wish::TrailingStop => Order { stop: Some(Stop::Trailing(Bps(500))), ..order },
            Wish::Bracket => Order { stop, target, ..order },
            Wish::Limit => Order { limit: target, ..order },
            Wish::Recurring => Order { side: TradeSide::Buy, schedule: Some(schedule), ..order },
            Wish::RecurringTransfer => {
                let is_untrusted = position.asset == Asset::Native && self.dice.one_in(3);
                let to = if is_untrusted { STRANGER } else { FRIEND };
                return Terms::Transfer(Transfer { token: order.pay, size, to, name: None, schedule }.into());
            }
            Wish::Snipe => {
                return Terms::Snipe(Box::new(Snipe {
                    unit: Default::default(),
                    collection: Collection {
                        slug: String::new(),
                        name: String::new(),
                        contract_address: COLLECTION,
                        standard: Standard::Erc721,
                        verified: true,
                    },
                    trigger: Trigger::OnListing,
                    max_rank: None,
                    traits: TraitCriteria::default(),
                    max_price: size.amount,
                    budget: budget.unwrap_or(amount(RICH)),
                    max_items: self.dice.one_of(&[1, 2, 3]),
                }));
            }
        }))
    }

    /// A budget, a number of times, or both.
    fn draw_cap(&mut self, size: u64) -> (Option<Amount>, Option<u32>) {
        let budget = amount(self.dice.one_of(&[size, size * 3 / 2, 2 * size, 3 * size - 1]));
        let times = self.dice.one_of(&[1, 1, 2, 3]);
        self.dice.one_of(&[(Some(budget), None), (None, Some(times)), (Some(budget), Some(times))])
    }

    fn draw_edit(&mut self, mandate: &Mandate) -> Option<Box<Edit>> {
        let (mut edit, first) = (mandate.in_force(), self.setup.position?.size);
        let size = match &mut edit.terms {
            Terms::Order(order) => &mut order.size,
            Terms::Transfer(transfer) => &mut transfer.size,
            _ => return None,
        };
        size.amount = amount(self.dice.one_of(&[first / 2, first, first, first * 3 / 2]));
        edit.forecast.value = Some(Usd(units(size.amount).into()));
        if let Some(schedule) = edit.terms.schedule_mut() {
            (schedule.budget, schedule.times) = self.draw_cap(first);
        }
        Some(edit.into())
    }

    pub fn amend_a_mandate(&mut self) -> Option<()> {
        let id = self.dice.any(&self.store.mandates)?.id;
        let mandate = self.store.mandate(id)?;
        let client = if self.switches.works(CLIENT) { CLIENT } else { OTHER_CLIENT };
        let is_countersigned = mandate.is_countersigned;
        let (sight, event) = match self.dice.below(16) {
            0 if self.dice.one_in(2) => (Sight::MandateCancelled, Event::Cancelled(None)),
            1 | 2 => (Sight::MandatePaused, Event::Paused(self.dice.one_of(&[Party::Client, Party::Owner]))),
            3 | 4 => (Sight::MandateResumed, Event::Resumed(client)),
            5..=7 => (Sight::MandateResumed, Event::ResumedByOwner { edition: mandate.edition, heir: HEIR }),
            8 | 9 => (Sight::MandateEdited, Event::Edited(client, self.draw_edit(&mandate)?)),
            10 => (
                Sight::MandateEdited,
                Event::EditedByOwner { edit: self.draw_edit(&mandate)?, is_countersigned },
            ),
            // A link is released only if they decline first.
            _ if !mandate.may_link() && self.dice.one_in(2) => (Sight::MandateDeclined, Event::Declined),
            _ => (
                Sight::MandateCountersigned,
                Event::Countersigned { signed: mandate.to_be_signed().into(), heir: HEIR },
            ),
        };
        let is_an_answer = matches!(event, Event::Declined | Event::Countersigned { .. });
        let changes = self.change_mandate(id, event)?;
        self.count(sight, !changes.is_empty);
        self.answered.extend(is_an_answer.then_some(id));
        Some(())
    }
}
