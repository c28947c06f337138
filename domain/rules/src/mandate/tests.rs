use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use proptest::prelude::*;
use uuid::Uuid;

use super::*;
use crate::{
    action_state::ActionState,
    amount::{Amount, Bps},
    asset::{Asset, Multiplier, Token},
    budget::Used,
    custody::Custody,
    flags::{Flag, Flags},
    ids::ActionId,
    preferences::Preferences,
};

const WRAPPER: Address = Address(alloy_primitives::Address::repeat_byte(9));

fn at(seconds: i64) -> DateTime<Utc> {
    "2030-01-31T09:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::seconds(seconds)
}

fn token(byte: u8, decimals: u8) -> Token {
    let asset = Asset::Erc20 { contract: Address([byte; 20].into()) };
    Token {
        chain: "robinhood".parse().unwrap(),
        asset,
        symbol: "T".into(),
        name: "T".into(),
        decimals,
        verified: true,
        multiplier: None,
    }
}

/// Of 100 tokens, for the stablecoin.
fn sale() -> Order {
    Order {
        side: TradeSide::Sell,
        pay: token(1, 0),
        receive: token(2, 6),
        size: Size { amount: 100.into(), ..Size::default() },
        is_whole_position: false,
        stop: None,
        target: None,
        limit: None,
        schedule: None,
        slippage: Bps(100),
        may_tighten: false,
    }
}

fn stop_at(price: &str) -> Order {
    Order { stop: Some(Stop::At(price.parse().unwrap())), ..sale() }
}

fn schedule(every: &str) -> Schedule {
    Schedule {
        every: every.parse().unwrap(),
        budget: None,
        times: Some(3),
        starts_at: at(0),
        lasts_for_budget: true,
    }
}

fn edit(order: Order) -> Edit {
    let peak = matches!(order.stop, Some(Stop::Trailing(_))).then(Price::one_dollar);
    Edit {
        edition: 0,
        terms: Terms::Order(order.into()),
        expires_at: at(10_000_000),
        forecast: Forecast::default(),
        peak,
    }
}

/// An order on a chain that makes a block a second, and a worker that looks at each.
struct Desk {
    mandate: Mandate,
    around: Surroundings,
    purse: Purse,
    tape: Tape,
    second: i64,
    told: Vec<Telling>,
}

impl Desk {
    fn new(order: Order) -> Self {
        let maker = Maker {
            customer: CustomerId(Uuid::nil()),
            connection: ConnectionId(Uuid::nil()),
            chain: order.pay.chain.clone(),
            wallet: Address::DEAD,
        };
        let around = Surroundings {
            preferences: Preferences {
                delegated: true,
                confirm_every_action: false,
                ..Preferences::default()
            },
            client_dry_run_since: None,
            access: Access::Working,
            connection_limit: None,
            used: Used::default(),
            custody: Some(Custody::Embedded),
            spender: None,
            grants: Vec::new(),
            is_default_wallet: true,
        };
        let mandate = Mandate::new(MandateId(Uuid::nil()), maker, edit(order), at(0));
        let purse = Purse { balance: 1_000.into(), wrapped: Amount::ZERO };
        Self { mandate, around, purse, tape: Tape::new(at(0)), second: 0, told: Vec::new() }
    }

    fn take(&mut self, event: Event<'_>) -> Result<Changes, Refusal> {
        let changes = step(&self.mandate, &self.around, event, at(self.second))?;
        self.mandate = changes.after.clone();
        self.told.extend(changes.telling.clone());
        Ok(changes)
    }

    /// Gives what it first fires, which is then queued.
    fn pass(&mut self, seconds: i64, price: &str) -> Option<Firing> {
        let on = [Flag::EnableCustomerMcp, Flag::McpDelegatedTradingEnabled].map(|flag| (flag, true));
        let flags = Flags { environment: on.into(), ..Flags::default() };
        let dollar = Level {
            spot: Spot { price: Some(Price::one_dollar()), is_firm: true, ..Spot::default() },
            ..Level::default()
        };
        (0..seconds).find_map(|_| {
            self.second += 1;
            let (now, spot) = (at(self.second), Spot { price: price.parse().ok(), ..Spot::default() });
            self.tape.note(self.second.unsigned_abs(), spot, now);
            let levels = HashMap::from([
                (token(1, 0).asset, self.tape.level(now)),
                (Asset::Native, self.tape.level(now)),
                (token(2, 6).asset, dollar.clone()),
            ]);
            let sight = Sight {
                flags: &flags,
                levels: &levels,
                purse: Some(self.purse),
                quote: Some((100.into(), u128::MAX.into())),
            };
            let fired = self.take(Event::Looked(sight)).unwrap().fired?;
            let action = FiredAction {
                id: ActionId(Uuid::from_u128(fired.ordinal.into())),
                state: ActionState::Queued,
                state_since: now,
                created_at: now,
                failure: None,
                has_paid: false,
                has_begun: false,
                locator: None,
                known_cost: None,
            };
            self.mandate.open.push(Firing { action: Some(action), ..fired.clone() });
            Some(fired)
        })
    }

    fn conclude(&mut self, state: ActionState, error: Option<ErrorCode>) {
        let action = self.mandate.open.last_mut().unwrap().action.as_mut().unwrap();
        (action.state, action.state_since, action.failure) =
            (state, at(self.second), error.map(|error| error.because("")));
    }
}

#[test]
fn an_interval_has_one_spelling() {
    for (spelling, texts) in [
        ("day", &["day", "Daily", "every 24h", " 1 d ", "1440 min"][..]),
        ("3 months", &["quarterly", "3 Months", "3mo"]),
    ] {
        for text in texts {
            assert_eq!(text.parse::<Interval>().unwrap().to_string(), spelling, "{text}");
        }
    }
    for text in ["", "5", "0h", "1.5h", "13 months", "91d", "-1d", "99999999999w"] {
        assert!(text.parse::<Interval>().is_err(), "{text}");
    }
}

#[test]
fn a_start_is_a_date_or_a_time_and_never_a_guess() {
    for text in ["2030-02-01", " 2030/2/1", "2030.02.01", "2030-02-01T01:00:00+01:00", "2030-02-01 00:00:00Z"]
    {
        assert_eq!(text.parse::<Start>().unwrap().to_string(), "2030-02-01T00:00:00+00:00", "{text}");
    }
    for text in ["01/02/2030", "1-2-30", "2030-02-30", "2030-02-01T09:00", "tomorrow"] {
        assert!(text.parse::<Start>().is_err(), "{text}");
    }
}

#[test]
fn months_keep_their_day() {
    let monthly = schedule("month");
    let turns =
        std::iter::successors(Some(at(0)), |turn| Some(monthly.turn_after(*turn + TimeDelta::days(2))));
    let days = Vec::from_iter(turns.take(4).map(|turn| turn.format("%m-%d %H").to_string()));
    assert_eq!(days, ["01-31 09", "02-28 09", "03-31 09", "04-30 09"]);
}

#[test]
fn one_block_confirms_nothing_until_the_chain_has_long_been_quiet() {
    let (mut tape, spot) =
        (Tape::new(at(0)), |price: &str| Spot { price: price.parse().ok(), ..Spot::default() });
    tape.note(1, spot("1"), at(0));
    let first_low = (1..60).find(|second| {
        // A node that lags shows the block before, as it is in the dip.
        tape.note(if second % 5 == 0 { 1 } else { 2 }, spot("0.5"), at(*second));
        tape.level(at(*second)).held.is_some_and(|(_, high)| high < Price::one_dollar())
    });
    assert_eq!(first_low, Some(31));
}

#[test]
fn a_stop_waits_out_a_dip_and_sells_into_a_crash() {
    let mut desk = Desk::new(stop_at("0.8"));
    for (seconds, price) in [(5, "1"), (3, "0.75"), (5, "1"), (39, "0.1"), (5, "1"), (40, "0.1")] {
        assert_eq!(desk.pass(seconds, price), None, "{seconds} seconds at {price}");
    }
    assert_eq!(desk.pass(1, "0.1").map(|firing| (firing.leg, firing.least)), Some((Leg::Stop, None)));

    let mut desk = Desk::new(stop_at("0.8"));
    let firing = desk.pass(4, "0.75").unwrap();
    assert_eq!((firing.amount, firing.least), (100.into(), Some(72_000_000.into())));
    assert_eq!(desk.pass(100, "0.75"), None, "one at a time");
}

#[test]
fn a_limit_waits_for_its_price_to_hold() {
    let mut desk = Desk::new(Order { limit: "2".parse().ok(), ..sale() });
    assert_eq!(
        [desk.pass(5, "1"), desk.pass(3, "2"), desk.pass(1, "1"), desk.pass(3, "2")],
        [None, None, None, None]
    );
    assert!(desk.pass(1, "2").is_some());
}

#[test]
fn a_stop_counts_at_its_own_price_only_if_a_feed_gives_that() {
    let value =
        |order, forecast| Mandate { forecast, ..Desk::new(order).mandate }.value().unwrap().to_string();
    let trailing = || Order { stop: Some(Stop::Trailing(Bps(1_000))), ..sale() };
    let by_feed = || Forecast { is_by_feed: true, ..Forecast::default() };
    let by_pool = || Forecast { value: "95".parse().ok(), ..Forecast::default() };
    assert_eq!([value(stop_at("0.8"), by_feed()), value(trailing(), by_feed())], ["80.00", "90.00"]);
    assert_eq!([value(stop_at("0.8"), by_pool()), value(trailing(), by_pool())], ["95.00", "100.00"]);
}

#[test]
fn a_trailing_stop_follows_only_a_price_that_has_held() {
    let mut desk = Desk::new(Order { stop: Some(Stop::Trailing(Bps(1_000))), ..sale() });
    for (seconds, price) in [(5, "1"), (2, "2"), (9, "1"), (5, "1.2"), (9, "1.09")] {
        assert_eq!(desk.pass(seconds, price), None, "{seconds} seconds at {price}");
    }
    assert!(desk.pass(4, "1.08").is_some());
}

#[test]
fn a_reverted_stop_is_tried_again_at_once_and_must_exclude_the_first() {
    let mut desk = Desk::new(stop_at("0.8"));
    desk.pass(4, "0.75").unwrap();
    desk.conclude(ActionState::FailedInBlock, Some(ErrorCode::Reverted));
    assert_eq!(desk.pass(1, "0.75").map(|firing| firing.ordinal), Some(2));
    let [first, second] = [1, 2].map(|ordinal| ActionId(Uuid::from_u128(ordinal)));
    assert_eq!(desk.mandate.warrant(second, None, WRAPPER, at(9)).unwrap().doubt.unwrap().actions, [first]);
    desk.mandate.open[0].action.as_mut().unwrap().state = ActionState::Submitted;
    assert_eq!(desk.mandate.warrant(second, None, WRAPPER, at(9)).unwrap_err().error, ErrorCode::Cancelled);
}

fn of_the_coin(order: Order, balance: u128, wrapped: u128) -> Desk {
    let mut desk = Desk::new(Order { pay: Token { asset: Asset::Native, ..token(1, 0) }, ..order });
    desk.purse = Purse { balance: balance.into(), wrapped: wrapped.into() };
    desk
}

#[test]
fn a_retry_in_the_coin_sells_what_the_first_firing_wrapped_and_no_more() {
    let mut desk = of_the_coin(stop_at("0.8"), 90, 0);
    let sold = |firing: Firing| (firing.amount, firing.wrapped);
    assert_eq!(desk.pass(4, "0.75").map(sold), Some((90.into(), 0.into())));
    desk.conclude(ActionState::FailedInBlock, Some(ErrorCode::Reverted));
    desk.mandate.open[0].action.as_mut().unwrap().has_begun = true;
    assert!(desk.mandate.word_of_wrapped().unwrap().contains("90 T"));
    desk.purse = Purse { balance: 500.into(), wrapped: 90.into() };
    assert_eq!(desk.pass(1, "0.75").map(sold), Some((90.into(), 90.into())));
    let warrant = desk.mandate.warrant(ActionId(Uuid::from_u128(2)), None, WRAPPER, at(9)).unwrap();
    assert_eq!(warrant.doubt.unwrap().asset, Asset::Erc20 { contract: WRAPPER });
    desk.conclude(ActionState::Included, None);
    assert_eq!(desk.mandate.word_of_wrapped(), None);
}

#[test]
fn only_a_stop_reaches_for_the_wallets_own_wrapped_coin_and_only_for_what_it_lacks() {
    let wrapped = |order, balance| of_the_coin(order, balance, 500).pass(4, "0.75").map(|it| it.wrapped);
    assert_eq!(wrapped(stop_at("0.8"), 100), Some(0.into()));
    assert_eq!(wrapped(stop_at("0.8"), 30), Some(70.into()));
    let limit = || Order { limit: "0.7".parse().ok(), ..sale() };
    assert_eq!((wrapped(limit(), 100), wrapped(limit(), 30)), (Some(0.into()), None));
}

#[test]
fn what_needs_a_link_is_told_once_and_waits_for_the_owners_answer() {
    let mut desk = Desk::new(Order { limit: Some("3".parse().unwrap()), ..sale() });
    assert_eq!((desk.pass(5, "1"), desk.pass(5, "3")), (None, None));
    assert!(
        matches!(&desk.told[..], [Telling::Held(hold)] if hold.message.contains("$300.00")),
        "{:?}",
        desk.told
    );
    desk.take(Event::Declined).unwrap();
    assert_eq!(desk.pass(1, "3").map(|firing| firing.least), Some(Some(300_000_000.into())));
}

#[test]
fn a_schedule_tries_a_turn_again_and_an_edit_takes_none() {
    let recurring = |every| Order { schedule: Some(schedule(every)), ..sale() };
    let mut desk = Desk::new(recurring("day"));
    assert_eq!(desk.pass(1, "1").map(|firing| firing.leg), Some(Leg::Turn));
    desk.conclude(ActionState::Failed, Some(ErrorCode::PriceMoved));
    assert_eq!(desk.pass(1, "1").map(|firing| firing.leg), Some(Leg::Retry));
    desk.conclude(ActionState::Finalized, None);
    assert_eq!(desk.pass(200, "1"), None);
    desk.take(Event::Edited(ConnectionId(Uuid::nil()), edit(recurring("minute")).into())).unwrap();
    assert_eq!(desk.pass(59, "1"), None);
    assert_eq!(desk.pass(1, "1").map(|firing| (firing.leg, firing.ordinal)), Some((Leg::Turn, 3)));
}

#[test]
fn a_retry_is_not_made_once_a_reorg_has_taken_its_turn() {
    let mut desk = Desk::new(Order { schedule: Some(schedule("day")), ..sale() });
    desk.pass(1, "1").unwrap();
    desk.conclude(ActionState::FailedInBlock, Some(ErrorCode::Reverted));
    assert_eq!(desk.pass(1, "1").map(|firing| firing.leg), Some(Leg::Retry));
    let retry = ActionId(Uuid::from_u128(2));
    desk.mandate.warrant(retry, None, WRAPPER, at(3)).unwrap();
    let first = desk.mandate.open[0].action.as_mut().unwrap();
    (first.state, first.failure) = (ActionState::Finalized, None);
    assert_eq!(desk.mandate.warrant(retry, None, WRAPPER, at(3)).unwrap_err().error, ErrorCode::Cancelled);
}

#[test]
fn a_signature_is_good_only_for_the_terms_that_it_was_asked_for() {
    let (mut desk, client, heir) =
        (Desk::new(stop_at("0.8")), ConnectionId(Uuid::nil()), ConnectionId(Uuid::max()));
    let signing = |mandate: &Mandate| Event::Countersigned { signed: mandate.to_be_signed().into(), heir };
    let asking = |edition, stop| Event::Edited(client, Edit { edition, ..edit(stop_at(stop)) }.into());
    let stale = signing(&desk.mandate);
    desk.take(asking(0, "0.7")).unwrap();
    assert!(desk.take(stale).is_err());
    desk.take(signing(&desk.mandate)).unwrap();

    desk.take(asking(1, "0.6")).unwrap();
    let stale = signing(&desk.mandate);
    desk.take(asking(1, "0.1")).unwrap();
    assert!(desk.take(stale).is_err());
    assert_eq!(desk.mandate.terms, edit(stop_at("0.7")).terms);
    desk.take(asking(1, "0.9")).unwrap();
    assert!(desk.mandate.proposal.is_some(), "a higher stop could sell at once");
    let smaller = edit(Order { size: Size { amount: 50.into(), ..Size::default() }, ..stop_at("0.7") });
    let told =
        desk.take(Event::Edited(client, Edit { edition: 1, ..smaller.clone() }.into())).unwrap().telling;
    assert_eq!(told, Some(Telling::Edited));
    assert_eq!(
        (&desk.mandate.terms, desk.mandate.is_countersigned, &desk.mandate.proposal),
        (&smaller.terms, true, &None)
    );
}

#[test]
fn a_target_that_fails_or_waits_does_not_hold_its_stop_back() {
    let mut desk = Desk::new(Order { target: "2".parse().ok(), ..stop_at("0.8") });
    assert_eq!(desk.pass(4, "2").map(|firing| firing.leg), Some(Leg::Limit));
    desk.conclude(ActionState::AwaitingWallet, None);
    desk.pass(4, "0.75");
    let levels = HashMap::from([(token(1, 0).asset, desk.tape.level(at(desk.second)))]);
    let sight = Sight { flags: &Flags::default(), levels: &levels, purse: None, quote: None };
    assert!(desk.take(Event::Looked(sight)).unwrap().called_off.is_some());
    desk.conclude(ActionState::Rejected, Some(ErrorCode::PolicyRejected));
    assert_eq!(desk.pass(1, "0.75").map(|firing| firing.leg), Some(Leg::Stop));
}

#[test]
fn a_schedule_that_is_put_off_owes_nothing_and_one_cut_into_crumbs_is_looser() {
    let recurring = |dollars: &str, starts_at| Order {
        size: Size { amount: 100.into(), dollars: dollars.parse().ok(), most: None },
        schedule: Some(Schedule {
            budget: Some(1_000_000_000.into()),
            times: None,
            starts_at,
            ..schedule("day")
        }),
        ..sale()
    };
    let mut desk = Desk::new(recurring("100", at(0)));
    let loosens = ["50", "0.01"].map(|dollars| desk.mandate.is_loosened_by(&edit(recurring(dollars, at(0)))));
    assert_eq!(loosens, [false, true]);
    desk.pass(1, "1").unwrap();
    desk.conclude(ActionState::Failed, Some(ErrorCode::PriceMoved));
    desk.take(Event::Edited(ConnectionId(Uuid::nil()), edit(recurring("100", at(100))).into())).unwrap();
    assert_eq!((desk.pass(98, "1"), desk.pass(1, "1").map(|firing| firing.leg)), (None, Some(Leg::Turn)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_least_is_just_what_the_limit_asks(dollars in 1..5_000_u32, amount in 1..u128::from(u64::MAX)) {
        let stock = Token { multiplier: Multiplier::new((4 * 10_u128.pow(18)).into()), ..token(1, 18) };
        let least = |side, pay, receive| {
            let order = Order { side, pay, receive, limit: dollars.to_string().parse().ok(), ..sale() };
            order.least_for(amount.into(), &order.limit_price().unwrap(), &Price::one_dollar()).unwrap()
        };
        let per_token = u128::from(dollars) * 4;
        prop_assert_eq!(least(TradeSide::Buy, token(2, 6), stock.clone()), (amount * 10_u128.pow(12)).div_ceil(per_token).into());
        prop_assert_eq!(least(TradeSide::Sell, stock, token(2, 6)), (amount * per_token).div_ceil(10_u128.pow(12)).into());
    }

    #[test]
    fn an_edit_that_is_not_looser_spends_no_more_and_takes_no_less(terms in prop::array::uniform2((1..4_u128, 1..4_u32, prop::option::of(1..4_u32), 1..4_u32))) {
        let [old, new] = terms.map(|(amount, stop, limit, slippage)| Order {
            size: Size { amount: Amount::from(amount), ..Size::default() },
            limit: limit.map(|limit| limit.to_string().parse().unwrap()),
            slippage: Bps(slippage),
            ..stop_at(&stop.to_string())
        });
        let is_within = new.size.amount <= old.size.amount
            && new.slippage <= old.slippage
            && new.limit_price() >= old.limit_price()
            && new.stop == old.stop;
        prop_assert_eq!(edit(new).terms.is_looser_than(&edit(old).terms), !is_within);
    }
}
