//! What clients and the owner ask for, and take back.

use countersign_rules::{
    action_state::ActionState,
    ids::{ActionId, ConnectionId, CustomerId, MandateId, RequestId, RunId},
    lifecycle::{Action, Event, Snapshot, why},
    mandate::Leg,
    origin::{Actor, Origin},
};
use strum::VariantArray;
use uuid::Uuid;

use super::{CLIENT, Cap};
use crate::{
    chain::{DOLLAR, Kind, Network, Op, Wallet},
    engine::{Exclusion, ORDER_LIFETIME},
    faults::Fault,
    store::{Row, is_final},
    world::{Number, World, time},
};

const MOST_REQUESTS: usize = 6;
/// Beside mandates, whose retries must not always find the wallet busy.
const MOST_OTHER_REQUESTS: usize = 2;
const MOST_FIRINGS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Want {
    PayFriend,
    /// Policy sends it to a link.
    PayStranger,
    /// Only a simulation vouches for it.
    CallContract,
    Buy,
    /// Wraps the coin, and pays in that.
    WrapAndBuy,
    Sell,
    /// Two steps that each move money, like a purchase in a currency that the wallet lacks.
    SellAndPay,
    Offer,
    Bridge,
    BridgeAndBuy,
    Withdraw,
    SendTokens,
}

/// What is known of a request that a mandate made, whatever the tables come to say.
#[derive(Clone, Copy)]
pub struct Fired {
    pub mandate: MandateId,
    pub edition: i32,
    pub leg: Leg,
    pub least: u64,
    /// What it does not wrap anew.
    pub wrapped: u64,
    /// The mandate's, at its highest since.
    pub cap: Cap,
    /// `None` if it had no firing in doubt to exclude.
    pub exclusion: Option<Exclusion>,
}

pub struct Request {
    pub want: Want,
    pub wallet: Wallet,
    pub amount: u64,
    pub fired: Option<Fired>,
    asked_at: u64,
    /// Somebody has its order's signature.
    pub is_order_signed: bool,
    /// Another request has the same payload, so a chain cannot tell whose a transaction is.
    pub has_twin: bool,
    /// Its wallet sent a payload twice, which no server can prevent.
    pub was_sent_twice: bool,
    /// The steps that the owner had shown again. The tables say so too, but a restore forgets it.
    pub shown_again: Vec<countersign_rules::ids::StepId>,
    /// It was cancelled for a withdrawal's sake, at a fee that no limit bounds.
    pub has_given_way: bool,
}

impl Want {
    pub fn bridges(self) -> bool {
        matches!(self, Self::Bridge | Self::BridgeAndBuy)
    }

    pub fn is_a_trade(self) -> bool {
        matches!(self, Self::Buy | Self::WrapAndBuy | Self::Sell)
    }

    /// What it is done with.
    pub fn goal(self) -> Kind {
        match self {
            Self::PayFriend | Self::SellAndPay | Self::Withdraw => Kind::PayFriend,
            Self::PayStranger => Kind::PayStranger,
            Self::CallContract => Kind::CallContract,
            Self::Buy | Self::BridgeAndBuy => Kind::Buy,
            Self::WrapAndBuy => Kind::BuyWithWrapped,
            Self::Sell => Kind::Sell,
            Self::SendTokens => Kind::SendTokens,
            Self::Offer => Kind::FillOrder,
            Self::Bridge => Kind::Deposit,
        }
    }
}

impl Request {
    /// The same at every planning.
    pub fn order(&self) -> Op {
        Op { deadline: Some(self.asked_at + ORDER_LIFETIME), ..Op::of(Kind::FillOrder, self.amount) }
    }
}

impl World {
    pub fn request_some(&mut self) {
        for _ in 0..self.dice.one_of(&[1, 1, 2, 3]) {
            let wallet =
                if self.dice.one_in(6) { self.dice.one_of(Wallet::OWNED) } else { self.setup.wallet };
            let want = match if self.dice.one_in(3) {
                self.dice.one_of(Want::VARIANTS)
            } else {
                self.setup.want
            } {
                // With a link, a Privy wallet has two senders, and one can take the other's nonce.
                Want::PayStranger | Want::Withdraw if self.setup.only_delays && wallet == Wallet::Privy => {
                    Want::PayFriend
                }
                Want::Withdraw if matches!(wallet, Wallet::External | Wallet::Permitted) => Want::PayFriend,
                want => want,
            };
            let dollars = 20 + self.dice.below(80);
            self.request(want, wallet, dollars * DOLLAR + 2 * self.requests.len() as u64 + 2);
        }
    }

    pub fn repeat_a_request(&mut self) -> Option<()> {
        let payments =
            self.requests.iter().enumerate().filter(|(_, it)| {
                it.fired.is_none() && matches!(it.want, Want::PayFriend | Want::PayStranger)
            });
        let (first, &Request { want, wallet, amount, .. }) = self.dice.any(payments)?;
        self.request(want, wallet, amount)?.has_twin = true;
        self.requests[first].has_twin = true;
        Some(())
    }

    fn request(&mut self, want: Want, wallet: Wallet, amount: u64) -> Option<&mut Request> {
        let most = if self.setup.position.is_some() { MOST_OTHER_REQUESTS } else { MOST_REQUESTS };
        let has_room = self.requests.iter().filter(|request| request.fired.is_none()).count() < most;
        (has_room && (want == Want::Withdraw || self.switches.works(CLIENT))).then_some(())?;
        let number = self.queue(want, wallet, amount, CLIENT, None);
        self.requests.get_mut(number)
    }

    pub fn may_fire_more(&self) -> bool {
        self.requests.iter().filter(|request| request.fired.is_some()).count() < MOST_FIRINGS
    }

    pub fn queue(
        &mut self,
        want: Want,
        wallet: Wallet,
        amount: u64,
        connection_id: ConnectionId,
        fired: Option<Fired>,
    ) -> Number {
        let (number, id, now) = (self.requests.len(), self.new_id(), time(self.now));
        let action = Action {
            id: ActionId(id),
            run_id: RunId(id),
            request_id: RequestId(id),
            customer_id: CustomerId(Uuid::nil()),
            connection_id,
            tool: String::new(),
            title: String::new(),
            origin: match want {
                Want::Withdraw => Origin::Owner,
                _ if fired.is_some() => Origin::Mandate,
                _ => Origin::Client,
            },
            custody: wallet.custody(),
            chain: Network::Home.key(),
            wallet: wallet.address(),
            sender: wallet.custody().sender_for(wallet.address(), wallet.spender()),
            is_contract_wallet: false,
            left_because: None,
            state: ActionState::Queued,
            state_since: now,
            revision: 0,
            steps_done: 0,
            is_halted: false,
            intent: None,
            quote_id: None,
            countersignature: None,
            failure: None,
            locator: None,
            link_expires_at: None,
            created_at: now,
        };
        let (claims, steps, reservation, crossing, orders) = Default::default();
        let snapshot = Snapshot { now, action, claims, steps, reservation, crossing, orders }.into();
        self.store.rows.push(Row { number, snapshot, quotes: Vec::new(), settled_at: None });
        self.narrate(|| {
            let leg = fired.map(|fired| format!(", as a mandate's {:?}", fired.leg)).unwrap_or_default();
            format!("   action {number} is {want:?} from {wallet:?}, for ${}{leg}", amount / DOLLAR)
        });
        self.requests.push(Request {
            want,
            wallet,
            amount,
            fired,
            asked_at: self.now,
            is_order_signed: false,
            // At a link, one firing's payload can be another's.
            has_twin: fired.is_some() && wallet != Wallet::Embedded,
            was_sent_twice: false,
            shown_again: Vec::new(),
            has_given_way: false,
        });
        number
    }

    pub fn change_mind(&mut self, fault: Fault) -> Option<()> {
        let (action, _) = self.read_any(|read| match fault {
            Fault::OwnerAbandons => read.unanswered().is_some(),
            _ => !is_final(read.action.state),
        })?;
        let event = match fault {
            Fault::OwnerAbandons => Event::Abandoned,
            Fault::OwnerCallsOff => Event::CalledOff { why: why::cancelled(), actor: Actor::Owner },
            _ => Event::CancelAsked { why: why::cancelled(), actor: Actor::Client(CLIENT) },
        };
        self.tell(action, event).ok()
    }
}
