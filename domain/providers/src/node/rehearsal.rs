//! Tries calls out to learn what a token really delivers. Unlike a simulation, it proves nothing and goes on past a
//! failure.

use std::collections::{BTreeMap, BTreeSet};

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{MOST_ROUNDING, rounding},
    plan::{Call, Plan, Step},
    refusal::Refusal,
};
use serde_json::{Value, json};

use crate::{
    Chain,
    node::simulation::{Outcome, decode_reading, once_upgraded, request},
    tokens::{
        erc20,
        logs::{self, Transfer},
        probe::Probe,
    },
};

/// An address to which nobody has the key.
pub const STRANGER: Address = Address(alloy::primitives::Address::repeat_byte(0x5e));

/// A node puts 12 seconds between simulated blocks, so this outlasts a token's wait of a few blocks or of a minute.
/// It also shows up a trap that lets only a checker, which buys and sells in one block, get out.
const BLOCKS_UNTIL_LATER: usize = 6;

/// Each call is with its sender.
pub struct Rehearsal<'a> {
    pub now: Vec<(Address, &'a Call)>,
    /// These are made some blocks after the others.
    pub later: Vec<(Address, &'a Call)>,
    pub watched: Vec<Probe>,
    /// A wallet that is pretended to hold that much of the native coin.
    pub funded: Option<(Address, Amount)>,
    /// The steps that `now` are the calls of, if any of them could be a spender's upgrade.
    pub steps: &'a [Step],
}

pub struct Rehearsed {
    /// The error is the contract's reason as a sentence with a space before it, or nothing.
    pub outcome: Result<(), String>,
    pub transfers: Vec<Transfer>,
    /// Before the call and after it.
    readings: BTreeMap<Probe, (Amount, Amount)>,
}

impl<'a> Rehearsal<'a> {
    pub fn of(wallet: Address, calls: impl IntoIterator<Item = &'a Call>, watched: Vec<Probe>) -> Self {
        let now = calls.into_iter().map(|call| (wallet, call)).collect();
        Self { now, later: Vec::new(), watched, funded: None, steps: &[] }
    }
}

impl Rehearsed {
    fn new(probes: &BTreeSet<Probe>, [before, call, after]: [&Outcome; 3]) -> Self {
        let [before, after] = [before, after].map(|reading| {
            decode_reading(probes, reading).into_iter().flatten().map(Option::unwrap_or_default)
        });
        Self {
            outcome: if call.succeeded() { Ok(()) } else { Err(call.revert_reason()) },
            transfers: logs::traced_transfers(&call.logs),
            readings: probes.iter().copied().zip(before.zip(after)).collect(),
        }
    }

    pub fn gain(&self, watched: Probe) -> Amount {
        self.readings.get(&watched).map_or(Amount::ZERO, |(before, after)| after.saturating_sub(*before))
    }

    pub fn loss(&self, watched: Probe) -> Amount {
        self.readings.get(&watched).map_or(Amount::ZERO, |(before, after)| before.saturating_sub(*after))
    }
}

impl Chain {
    /// One entry for each call.
    pub async fn rehearse(&self, rehearsal: Rehearsal<'_>) -> Result<Vec<Rehearsed>, Refusal> {
        let Rehearsal { now, later, watched, funded, steps } = rehearsal;
        // The balance is set before the calls ahead run.
        let sent_ahead = self.coins_sent_ahead().await;
        let probes = BTreeSet::from_iter(watched);
        let reading = self.reading(&probes);
        let between_readings = |calls: &[(Address, &Call)]| -> Vec<Value> {
            let each = calls.iter().flat_map(|(sender, call)| [request(*sender, call), reading.clone()]);
            [reading.clone()].into_iter().chain(each).collect()
        };
        let mut blocks = vec![between_readings(&now)];
        if !later.is_empty() {
            blocks.resize(BLOCKS_UNTIL_LATER, Vec::new());
            blocks.push(between_readings(&later));
        }
        let mut overrides = once_upgraded(steps);
        if let Some((wallet, coins)) = funded {
            overrides[wallet.to_string()] = json!({ "balance": coins.saturating_add(sent_ahead).0 });
        }
        let blocks = self.run_blocks(blocks, overrides).await?;
        let around_each = blocks.iter().flat_map(|outcomes| outcomes.windows(3).step_by(2));
        Ok(around_each.map(|three| Rehearsed::new(&probes, [&three[0], &three[1], &three[2]])).collect())
    }

    /// Whether a real sale of what the plan buys would work. As there, only the swap decides: a token may refuse an
    /// approval that it does not need.
    pub async fn can_be_sold_back(&self, wallet: Address, plan: &Plan) -> Result<bool, Refusal> {
        let trials = plan.ways_out.iter().map(|way_out| self.is_open(wallet, plan, way_out));
        Ok(!futures::future::try_join_all(Vec::from_iter(trials)).await?.contains(&false))
    }

    async fn is_open(
        &self,
        wallet: Address,
        plan: &Plan,
        way_out: &countersign_rules::plan::WayOut,
    ) -> Result<bool, Refusal> {
        let (steps, held) = (plan.split().0, Probe::Balance { holder: wallet, asset: way_out.token });
        let now = steps.iter().map(|step| Ok((step.sender(wallet), step.transaction()?.0)));
        let rehearsal = Rehearsal {
            now: now.collect::<Result<_, Refusal>>()?,
            later: way_out.calls.iter().map(|call| (wallet, call)).collect(),
            watched: vec![held],
            funded: None,
            steps,
        };
        let most = way_out.amount.saturating_add(rounding(way_out.token, way_out.amount));
        Ok(self
            .rehearse(rehearsal)
            .await?
            .last()
            .is_some_and(|sale| sale.outcome.is_ok() && sale.loss(held) <= most))
    }

    /// How much of its whole `balance` a wallet can part with. A token that rounds up, or charges on top, needs some
    /// left over for that. If it refuses for another reason, all of it, so that the simulation says why.
    pub async fn most_movable(
        &self,
        wallet: Address,
        contract: Address,
        balance: Amount,
    ) -> Result<Amount, Refusal> {
        let asset = Asset::Erc20 { contract };
        let (held, half) = (Probe::Balance { holder: wallet, asset }, balance.scaled(Amount::ONE, 2.into()));
        let amounts = [0, 1, 2, MOST_ROUNDING]
            .map(|kept| balance.saturating_sub(rounding(asset, balance).min(kept.into())));
        let calls: Vec<Call> = amounts
            .iter()
            .chain([&half])
            .map(|amount| erc20::transfer(contract, STRANGER, *amount))
            .collect();
        let tried = self.rehearse(Rehearsal::of(wallet, &calls, vec![held])).await?;
        if let Some((amount, _)) = amounts.iter().zip(&tried).find(|(_, one)| !one.loss(held).is_zero()) {
            return Ok(*amount);
        }
        Ok(match tried.last().map(|one| one.loss(held)) {
            Some(taken) if taken > half.saturating_add(rounding(asset, half)) => {
                balance.scaled(half, taken).saturating_sub(rounding(asset, balance))
            }
            _ => balance,
        })
    }
}
