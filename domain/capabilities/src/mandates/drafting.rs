//! Works out the terms that an amendment asks for. A new mandate is an amendment of blank terms.

use chrono::{DateTime, TimeDelta, Utc};
use countersign_market::prices::PriceSource;
use countersign_rules::{
    amount::{Amount, AskedAmount, Bps, Percent},
    asset::Token,
    mandate::{Edit, Forecast, Kind, Mandate, Order, Schedule, Size, Stop, Terms, TradeSide, Transfer},
    refusal::{ErrorCode, Refusal},
    usd::Price,
};

use super::Amendment;
use crate::Call;

const DEFAULT_LIFETIME: TimeDelta = TimeDelta::days(30);
const LATEST_START: TimeDelta = TimeDelta::days(366);
/// Dollars of a token with no feed may come to so many times the tokens that they are now.
const MOST_GROWTH: u64 = 3;

fn invalid(message: impl Into<String>) -> Refusal {
    ErrorCode::InvalidInput.because(message)
}

/// `mandate` is the one that is being edited, if any. The draft has no forecast.
pub async fn draft_order(
    call: &Call<'_>,
    base: &Order,
    mandate: Option<&Mandate>,
    asked: &Amendment,
) -> Result<Edit, Refusal> {
    let (market, chain) = (call.market(), call.chain);
    let (pay, receive) = futures::try_join!(
        market.token_or_unknown(chain, base.pay.asset),
        market.token_or_unknown(chain, base.receive.asset)
    )?;
    let mut order = base.restated(pay, receive);
    let is_recurring = if mandate.is_some() { order.schedule.is_some() } else { asked.every.is_some() };
    if !is_recurring
        && (asked.every.is_some()
            || asked.budget.is_some()
            || asked.times.is_some()
            || asked.starts_at.is_some())
    {
        return Err(invalid(
            "every and budget, times and starts_at are for a recurring order, and only for that.",
        ));
    }
    if let Some(amount) = &asked.amount {
        // A sale that happens once is of a position, which is so many tokens.
        let keeps_dollars = is_recurring || order.side == TradeSide::Buy;
        order.size =
            size(call, &order.pay, amount, keeps_dollars && !counts_in_tokens(call, &order.pay, mandate))
                .await?;
        order.is_whole_position = !keeps_dollars && *amount == AskedAmount::All;
    }
    if is_recurring {
        order.schedule = Some(schedule(call, &order.pay, &order.size, mandate, asked).await?);
    }
    order.slippage = asked.slippage_bps.map_or(order.slippage, Bps);
    order.may_tighten &= asked.slippage_bps.is_none();
    let peak = set_prices(call, &mut order, mandate, asked).await?;
    finish(Terms::Order(order.into()), peak, mandate, asked)
}

pub async fn draft_transfer(
    call: &Call<'_>,
    base: &Transfer,
    mandate: Option<&Mandate>,
    asked: &Amendment,
) -> Result<Edit, Refusal> {
    let mut transfer = Transfer {
        token: call.market().token_or_unknown(call.chain, base.token.asset).await?,
        ..base.clone()
    };
    if let Some(amount) = &asked.amount {
        transfer.size =
            size(call, &transfer.token, amount, !counts_in_tokens(call, &transfer.token, mandate)).await?;
    }
    transfer.schedule = schedule(call, &transfer.token, &transfer.size, mandate, asked).await?;
    finish(Terms::Transfer(transfer.into()), None, mandate, asked)
}

fn is_stablecoin(call: &Call<'_>, token: &Token) -> bool {
    token.asset.contract().is_some_and(|contract| call.chain.info.is_stablecoin(contract))
}

/// A budget that is kept in the stablecoin can stay so when its amount is given in dollars.
fn counts_in_tokens(call: &Call<'_>, token: &Token, mandate: Option<&Mandate>) -> bool {
    let size = mandate.and_then(|mandate| mandate.terms.spending());
    is_stablecoin(call, token) && size.is_some_and(|(_, size)| size.dollars.is_none())
}

async fn size(
    call: &Call<'_>,
    token: &Token,
    asked: &AskedAmount,
    keeps_dollars: bool,
) -> Result<Size, Refusal> {
    let amount = call.market().exact_amount(call.chain, call.wallet.address, token, asked).await?;
    let AskedAmount::Dollars(dollars) = asked else { return Ok(Size { amount, ..Size::default() }) };
    let is_firm = call.market().firm_price(call.chain, token.asset).await?.is_some();
    let most = (keeps_dollars && !is_firm).then(|| amount.times(MOST_GROWTH));
    Ok(Size { amount, dollars: keeps_dollars.then(|| dollars.clone()), most })
}

/// In the unit of the size's cost.
async fn budget(call: &Call<'_>, token: &Token, size: &Size, asked: &AskedAmount) -> Result<Amount, Refusal> {
    match (asked, size.dollars.is_some()) {
        (AskedAmount::Dollars(dollars), true) => Ok(Size::cost_of_dollars(dollars)),
        (AskedAmount::Units(dollars), true) if is_stablecoin(call, token) => {
            Ok(Size::cost_of_dollars(dollars))
        }
        _ => Ok(call
            .market()
            .exact_amount(call.chain, call.wallet.address, token, asked)
            .await?
            .scaled(size.cost(), size.amount)),
    }
}

async fn schedule(
    call: &Call<'_>,
    token: &Token,
    size: &Size,
    mandate: Option<&Mandate>,
    asked: &Amendment,
) -> Result<Schedule, Refusal> {
    let (now, old) = (Utc::now(), mandate.and_then(|mandate| mandate.terms.schedule()));
    let every = asked
        .every
        .or(old.map(|old| old.every))
        .ok_or_else(|| invalid("A schedule needs every, such as \"week\"."))?;
    let mut schedule = match old {
        Some(old) => Schedule { every, ..old.clone() },
        None => Schedule { every, budget: None, times: None, starts_at: now, lasts_for_budget: true },
    };
    let old_size = mandate.and_then(|mandate| mandate.terms.spending()).map(|(_, size)| size);
    if old_size.is_some_and(|old| old.dollars.is_some() != size.dollars.is_some())
        && (schedule.budget.is_some() || asked.budget.is_some())
    {
        let unit = if size.dollars.is_some() { token.label() } else { "dollars".to_owned() };
        if asked.budget.is_none() || mandate.is_some_and(|mandate| mandate.committed().0 > 0) {
            return Err(invalid(format!(
                "amount: Its budget is counted in {unit}. Give the amount in {unit} too, or make a new one."
            )));
        }
    }
    if let Some(asked) = &asked.budget {
        schedule.budget = Some(budget(call, token, size, asked).await?);
    }
    schedule.times = asked.times.or(schedule.times);
    if let Some(hours) = asked.expires_in_hours {
        schedule.lasts_for_budget = false;
        let turns = (u64::from(hours) * 60).div_ceil(every.length().num_minutes().unsigned_abs());
        schedule.times = schedule.times.or(u32::try_from(turns).ok().filter(|_| schedule.budget.is_none()));
    }
    if let Some(start) = asked.starts_at {
        // Today's date is midnight, which has passed.
        if start.0 < now - TimeDelta::days(1) || start.0 > now + LATEST_START {
            return Err(invalid("starts_at: Give a time from today to a year ahead."));
        }
        schedule.starts_at = start.0;
    }
    if schedule.budget.is_none() && schedule.times.is_none() {
        return Err(ErrorCode::NeedsClarification.because(
            "This needs an end: a budget, as in \"up to $200\", or times, as in \"10 times\". Ask the person which they want.",
        ));
    }
    Ok(schedule)
}

/// Gives the price now, for a trailing stop.
async fn set_prices(
    call: &Call<'_>,
    order: &mut Order,
    mandate: Option<&Mandate>,
    asked: &Amendment,
) -> Result<Option<Price>, Refusal> {
    let stops = [asked.stop_price_usd.is_some(), asked.stop_percent.is_some(), asked.trail_percent.is_some()];
    let targets = [asked.take_profit_price_usd.is_some(), asked.take_profit_percent.is_some()];
    let (has_stop, has_target) = (stops.contains(&true), targets.contains(&true));
    if stops.iter().filter(|is_given| **is_given).count() > 1 || targets == [true; 2] {
        return Err(invalid(
            "Give one of stop_price_usd, stop_percent and trail_percent, and one of take_profit_price_usd and take_profit_percent.",
        ));
    }
    if (has_stop || has_target) && (order.side == TradeSide::Buy || order.schedule.is_some()) {
        return Err(invalid("A stop or a take-profit is for a sale that happens once."));
    }
    if [asked.stop_percent, asked.trail_percent]
        .into_iter()
        .flatten()
        .any(|Percent(share)| share >= Bps::WHOLE)
    {
        return Err(invalid("A stop is less than 100% under the price."));
    }
    order.limit = asked.limit_price_usd.clone().map(|limit| limit.0).or(order.limit.take());
    if order.stop.is_none() && order.limit.is_none() && !has_stop && !has_target {
        return Ok(None);
    }
    let (market, token) = (call.market(), order.priced().clone());
    let priced = market.seek_price(call.chain, &token).await?.ok_or_else(|| {
        ErrorCode::NoPrice.because(format!(
            "{} has no dollar price to set an order off. token_price says more.",
            token.label()
        ))
    })?;
    let (price, now) =
        (priced.price, if priced.source == PriceSource::PausedFeed { "last" } else { "present" });
    let shown = token.unit_price(&price);
    let stop = (asked.stop_price_usd.clone().map(|stop| Stop::At(stop.0)))
        .or(asked.stop_percent.map(|Percent(share)| Stop::At(shown.less(share).rounded())))
        .or(asked.trail_percent.map(|Percent(share)| Stop::Trailing(share)));
    order.stop = stop.or(order.stop.take());
    let target = (asked.take_profit_price_usd.clone().map(|target| target.0))
        .or(asked.take_profit_percent.map(|Percent(share)| shown.plus(share).rounded()));
    match target {
        Some(_) if order.stop.is_none() && asked.limit_price_usd.is_some() => {
            return Err(invalid("Give limit_price_usd or a take-profit, and not both."));
        }
        Some(target) if order.stop.is_some() => order.target = Some(target),
        Some(target) => order.limit = Some(target),
        None => {}
    }
    // A limit order that gains a stop keeps its price as the target.
    if has_stop
        && mandate.is_some_and(|mandate| mandate.terms.kind() == Kind::Limit)
        && asked.limit_price_usd.is_none()
    {
        let limit = order.limit.take();
        order.target = order.target.take().or(limit);
    }
    let is_trailing = matches!(order.stop, Some(Stop::Trailing(_)));
    let peak = is_trailing
        .then(|| mandate.and_then(|mandate| mandate.peak.clone()).unwrap_or_else(|| price.clone()));
    let (stop, shown) = (order.stop_price(peak.as_ref()), shown.rounded());
    let is_met = |limit: Price| if order.side == TradeSide::Buy { price <= limit } else { price >= limit };
    if stop.is_some() && order.limit_price() > stop {
        return Err(invalid("An order needs a limit_price_usd no higher than its stop."));
    }
    if has_stop && stop.is_some_and(|stop| price <= stop) {
        return Err(invalid(format!(
            "The {now} price, ${shown}, is already at or below the stop, so this would sell at once. Give a lower one, or use token_sell."
        )));
    }
    let waited_for = order.target_price().or(order.limit_price().filter(|_| order.stop.is_none()));
    if (has_target || asked.must_wait == Some(true)) && waited_for.is_some_and(is_met) {
        return Err(ErrorCode::NeedsClarification.because(format!(
            "The {now} price, ${shown}, already meets that, so this would trade at once. Ask the person whether they mean a stop, another price, or a trade now."
        )));
    }
    if (order.limit.is_some() || order.target.is_some())
        && market.firm_price(call.chain, order.other().asset).await?.is_none()
    {
        return Err(ErrorCode::NoPrice.because(format!(
            "A limit in dollars needs a firm price of {}. Give the stablecoin as against.",
            order.other().label()
        )));
    }
    Ok(peak)
}

fn finish(
    terms: Terms,
    peak: Option<Price>,
    mandate: Option<&Mandate>,
    asked: &Amendment,
) -> Result<Edit, Refusal> {
    let (fills, spent) = mandate.map_or((0, Amount::ZERO), Mandate::committed);
    let left = terms.firings_left(fills, spent);
    if left == 0 && terms.schedule().is_some() {
        return Err(invalid(
            "The budget or the count leaves no room for that amount, so it could never fire.",
        ));
    }
    let expires_at = end(&terms, left, mandate, asked);
    if terms.schedule().is_some_and(|schedule| schedule.starts_at >= expires_at) {
        return Err(invalid("starts_at is after its end, so it could never fire."));
    }
    Ok(Edit {
        edition: mandate.map_or(0, |mandate| mandate.edition),
        terms,
        expires_at,
        forecast: Forecast::default(),
        peak,
    })
}

fn end(terms: &Terms, firings_left: u32, mandate: Option<&Mandate>, asked: &Amendment) -> DateTime<Utc> {
    let now = Utc::now();
    let usual = mandate.map_or(now + DEFAULT_LIFETIME, |mandate| mandate.expires_at);
    match (asked.expires_in_hours, terms.schedule().filter(|schedule| schedule.lasts_for_budget)) {
        (Some(hours), _) => now + TimeDelta::hours(hours.into()),
        (None, Some(schedule)) => usual.max(schedule.default_end(schedule.starts_at.max(now), firings_left)),
        (None, None) => usual,
    }
}
