//! Runs a plan's steps with `eth_simulateV1`, reading balances and allowances around each one.

mod linked;
mod reverts;
mod side_effects;
mod stops;

use std::collections::BTreeSet;

use alloy::{
    primitives::{Bytes, Log, U64},
    sol_types::SolCall,
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Approval, Extent},
    effects::{Effects, Ledger},
    plan::{Call, NativeTrail, Step},
    refusal::{ErrorCode, Refusal},
};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use self::reverts::revert_reason;
use crate::{
    Chain,
    abi::Multicall3,
    delegation,
    node::rpc::Failure,
    tokens::{logs, probe::Probe},
};

pub(crate) const SIMULATE: &str = "eth_simulateV1";
const METHOD_NOT_FOUND: i64 = -32601;
const MAX_PROBES: usize = 256;
/// A token can take thousands of linked NFTs with it. Past so many, their collection's logs are believed.
const MOST_ITEMS_READ: usize = 64;

pub struct Simulation {
    /// One entry for each step.
    pub effects: Vec<Effects>,
    /// Of each step. The simulation itself charges nothing for it.
    pub gas: Vec<u64>,
    /// The native coin of whoever sends the first step, before it, if there is one.
    pub coins: Option<Amount>,
    /// Everybody's, for each step: tokens as their own logs tell it, and the native coin as the node traced it.
    pub transfers: Vec<Vec<logs::Transfer>>,
}

#[derive(Deserialize, Debug)]
pub(crate) struct SimulatedBlock {
    #[serde(default)]
    pub calls: Vec<Outcome>,
}

#[derive(Deserialize, Debug)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    pub status: U64,
    pub return_data: Bytes,
    gas_used: U64,
    #[serde(default)]
    pub logs: Vec<Log>,
    error: Option<CallError>,
}

#[derive(Deserialize, Debug)]
struct CallError {
    data: Option<Bytes>,
}

struct Trial {
    steps: Vec<Outcome>,
    /// Every probe's value before the first step and after each.
    readings: Vec<Vec<Amount>>,
}

impl Chain {
    pub async fn simulate(&self, wallet: Address, steps: &[Step]) -> Result<Simulation, Refusal> {
        self.simulate_watching(wallet, steps, Vec::new()).await
    }

    /// `watched` are read as well, for changes that no bound expects and no log announces.
    pub async fn simulate_watching(
        &self,
        wallet: Address,
        steps: &[Step],
        watched: Vec<Probe>,
    ) -> Result<Simulation, Refusal> {
        if steps.is_empty() {
            return Ok(Simulation {
                effects: Vec::new(),
                gas: Vec::new(),
                coins: None,
                transfers: Vec::new(),
            });
        }
        let mut probes = probes_for_bounds(wallet, steps);
        probes.extend(watched);
        probes.extend(steps.iter().flat_map(|step| stops::probes(step, self.info.wrapped_native)));
        let coins = Probe::Balance { holder: steps[0].sender(wallet), asset: Asset::Native };
        probes.insert(coins);
        let expected = probes.len();
        // The first trial may show that other assets move; the second reads those too.
        for _ in 0..2 {
            let trial = self.run_trial(wallet, steps, &probes).await?;
            let known = probes.len();
            probes.extend(trial.steps.iter().flat_map(|step| probes_for_logs(wallet, &step.logs)));
            if probes.len() == known {
                let effects = (0..steps.len()).map(|at| effects_of(wallet, &steps[at], at, &trial, &probes));
                let gas = trial.steps.iter().map(|step| step.gas_used.to()).collect();
                let transfers = trial.steps.iter().map(|step| logs::traced_transfers(&step.logs)).collect();
                let coins = probes.iter().position(|probe| *probe == coins).map(|at| trial.readings[0][at]);
                return Ok(Simulation { effects: effects.collect::<Result<_, _>>()?, gas, coins, transfers });
            }
            if probes.len() > expected + MAX_PROBES {
                break;
            }
        }
        Err(ErrorCode::SimulationFailed
            .because("Stopped before signing: the simulation could not follow all that it moves."))
    }

    /// Whether all the calls succeed, one after another.
    pub async fn would_succeed(&self, wallet: Address, calls: &[&Call]) -> Result<bool, Refusal> {
        let outcomes =
            self.run_calls(calls.iter().map(|call| request(wallet, call)).collect(), json!({})).await?;
        Ok(outcomes.iter().all(Outcome::succeeded))
    }

    pub(crate) async fn run_calls(
        &self,
        calls: Vec<Value>,
        overrides: Value,
    ) -> Result<Vec<Outcome>, Refusal> {
        Ok(self.run_blocks(vec![calls], overrides).await?.pop().unwrap_or_default())
    }

    /// The calls of the next block, and of those that follow it.
    pub(crate) async fn run_blocks(
        &self,
        mut blocks: Vec<Vec<Value>>,
        overrides: Value,
    ) -> Result<Vec<Vec<Outcome>>, Refusal> {
        let ahead = self.requests_ahead().await;
        let skipped = ahead.len();
        blocks.iter_mut().take(1).for_each(|next| drop(next.splice(..0, ahead.iter().cloned())));
        let params = |number: u64, time: u64| {
            let mut blocks: Vec<Value> = blocks.iter().map(|calls| json!({ "calls": calls })).collect();
            if let Some(next) = blocks.first_mut() {
                next["stateOverrides"] = overrides.clone();
                next["blockOverrides"] = json!({ "number": U64::from(number), "time": U64::from(time) });
            }
            vec![json!({ "blockStateCalls": blocks, "validation": false, "traceTransfers": true })]
        };
        match self.try_read_next_block::<Vec<SimulatedBlock>>(SIMULATE, params).await? {
            Ok(run) if run.iter().map(|block| block.calls.len()).eq(blocks.iter().map(Vec::len)) => {
                let mut run: Vec<_> = run.into_iter().map(|block| block.calls).collect();
                run.iter_mut().take(1).for_each(|next| drop(next.drain(..skipped)));
                Ok(run)
            }
            Ok(_) => Err(self.read_failed(SIMULATE, &"calls are missing from the answer")),
            Err(Failure::Answered { code: METHOD_NOT_FOUND, .. }) => Err(ErrorCode::NotConfigured.because(format!(
                "This server's {} node cannot simulate transactions, so nothing can be signed. Ask its operator.",
                self.info.name
            ))),
            Err(failure) => Err(self.stopped_by(&failure).unwrap_or_else(|| self.read_failed(SIMULATE, &failure))),
        }
    }

    /// One call that reads all the probes.
    pub(crate) fn reading(&self, probes: &BTreeSet<Probe>) -> Value {
        let reads = probes.iter().map(|probe| probe.to_read(self.info.multicall3)).collect();
        let data = Bytes::from(Multicall3::aggregate3Call { calls: reads }.abi_encode());
        json!({ "from": Address::ZERO, "to": self.info.multicall3, "data": data })
    }

    async fn run_trial(
        &self,
        wallet: Address,
        steps: &[Step],
        probes: &BTreeSet<Probe>,
    ) -> Result<Trial, Refusal> {
        let reading = self.reading(probes);
        let mut calls = vec![reading.clone()];
        for step in steps {
            calls.extend([request(step.sender(wallet), step.transaction()?.0), reading.clone()]);
        }
        let outcomes = self.run_calls(calls, once_upgraded(steps)).await?;

        let mut trial = Trial { steps: Vec::new(), readings: Vec::new() };
        for (at, outcome) in outcomes.into_iter().enumerate() {
            if at % 2 == 0 {
                // A balance that cannot be read counts as zero: what vanishes is then a loss, and what cannot be shown
                // to arrive has not arrived.
                let values = decode_reading(probes, &outcome)
                    .map(|values| values.into_iter().map(Option::unwrap_or_default).collect());
                trial
                    .readings
                    .push(values.ok_or_else(|| self.read_failed(SIMULATE, &"balances were unreadable"))?);
            } else if outcome.succeeded() {
                trial.steps.push(outcome);
            } else {
                return Err(reverted(&steps[at / 2], outcome));
            }
        }
        Ok(trial)
    }
}

pub(crate) fn request(wallet: Address, call: &Call) -> Value {
    json!({ "from": wallet, "to": call.to, "value": call.value.0, "data": call.data })
}

/// State overrides that stand for a spender's upgrade, which no simulation can make without the spender's signature.
pub(crate) fn once_upgraded(steps: &[Step]) -> Value {
    let upgrades = steps.iter().filter_map(|step| Some((step.by_spender.as_ref()?.spender, step.upgrade()?)));
    let code = |(spender, delegate): (Address, Address)| {
        (spender.to_string(), json!({ "code": delegation::code_after_upgrade(delegate) }))
    };
    Value::Object(upgrades.map(code).collect())
}

/// One entry for each probe, which is `None` where the contract gave no answer.
pub(crate) fn decode_reading(probes: &BTreeSet<Probe>, outcome: &Outcome) -> Option<Vec<Option<Amount>>> {
    let answers = Multicall3::aggregate3Call::abi_decode_returns(&outcome.return_data).ok()?;
    (answers.len() == probes.len())
        .then(|| probes.iter().zip(&answers).map(|(probe, answer)| probe.amount_in(answer)).collect())
}

impl Outcome {
    pub(crate) fn succeeded(&self) -> bool {
        self.status == U64::ONE
    }

    /// As a sentence with a space before it, or nothing.
    pub(crate) fn revert_reason(&self) -> String {
        revert_reason(self.error.as_ref().and_then(|error| error.data.as_ref()).unwrap_or(&self.return_data))
    }
}

fn reverted(step: &Step, outcome: Outcome) -> Refusal {
    let (label, reason) = (&step.label, outcome.revert_reason());
    ErrorCode::SimulationFailed
        .because(format!("Stopped before signing: this step would fail: {label}.{reason}"))
}

pub(crate) fn probes_for_bounds(wallet: Address, steps: &[Step]) -> BTreeSet<Probe> {
    let mut probes = BTreeSet::from([Probe::Balance { holder: wallet, asset: Asset::Native }]);
    for bounds in steps.iter().map(|step| &step.bounds) {
        probes.extend(bounds.spend.iter().map(|bound| Probe::Balance { holder: wallet, asset: bound.asset }));
        for bound in &bounds.receive {
            // The logs name whichever items arrive, and each is then read.
            let named = bound.any_of.iter().filter(|asset| !matches!(asset, Asset::AnyItem { .. }));
            probes.extend(named.map(|asset| Probe::Balance { holder: bound.to, asset: *asset }));
        }
        probes.extend(bounds.approvals.iter().filter_map(|approval| allowance_probe(wallet, approval)));
    }
    probes
}

fn own_transfers(wallet: Address, emitted: &[Log]) -> impl Iterator<Item = logs::Transfer> {
    logs::transfers_in(emitted).into_iter().filter(move |one| one.from == wallet || one.to == wallet)
}

fn probes_for_logs(wallet: Address, emitted: &[Log]) -> impl Iterator<Item = Probe> {
    let (items, tokens): (Vec<Asset>, Vec<Asset>) =
        own_transfers(wallet, emitted).map(|one| one.asset).partition(|asset| asset.is_nft());
    let moved = tokens.into_iter().chain(items.into_iter().take(MOST_ITEMS_READ));
    let approved =
        emitted.iter().filter_map(move |log| allowance_probe(wallet, &logs::approval(log, wallet)?));
    moved.map(move |asset| Probe::Balance { holder: wallet, asset }).chain(approved)
}

/// A deposit contract may pass the coin straight on; it received the call's value all the same.
pub(crate) fn keeps_the_value(
    wallet: Address,
    (call, trail): (&Call, NativeTrail),
    holder: Address,
    asset: Asset,
) -> bool {
    (holder, asset) == (call.to, Asset::Native)
        && holder != wallet
        && matches!(trail, NativeTrail::Kept | NativeTrail::Untraced(_))
}

fn allowance_probe(owner: Address, approval: &Approval) -> Option<Probe> {
    matches!(approval.extent, Extent::Allowance(_)).then_some(Probe::Allowance {
        contract: approval.contract,
        owner,
        spender: approval.spender,
    })
}

fn effects_of(
    wallet: Address,
    step: &Step,
    at: usize,
    trial: &Trial,
    probes: &BTreeSet<Probe>,
) -> Result<Effects, Refusal> {
    let (call, trail) = step.act()?;
    let announced = trial.steps[at].logs.iter().filter_map(|log| logs::approval(log, wallet));
    let mut approvals: Vec<Approval> =
        announced.filter(|approval| !matches!(approval.extent, Extent::Allowance(_))).collect();
    let mut ledger = Ledger::default();
    for ((probe, before), after) in probes.iter().zip(&trial.readings[at]).zip(&trial.readings[at + 1]) {
        match *probe {
            Probe::Balance { holder, asset } if stops::is_stop(step, holder) => {
                stops::require_nothing_kept(step, holder, asset, after.saturating_sub(*before))?;
            }
            Probe::Balance { holder, asset } if keeps_the_value(wallet, (call, trail), holder, asset) => {
                ledger.credit(Asset::Native, holder, call.value);
            }
            Probe::Balance { holder, asset } => {
                ledger.debit(asset, holder, *before);
                let by_spender = step.by_spender.as_ref().filter(|_| holder == wallet);
                ledger.credit(asset, holder, by_spender.map_or(*after, |by| by.but_for_float(asset, *after)));
            }
            Probe::Allowance { contract, spender, .. } if after > before => {
                approvals.push(Approval { contract, spender, extent: Extent::Allowance(*after) });
            }
            Probe::Allowance { .. } | Probe::Operator { .. } | Probe::Supply { .. } => {}
        }
    }
    for one in own_transfers(wallet, &trial.steps[at].logs) {
        if !probes.contains(&Probe::Balance { holder: wallet, asset: one.asset }) {
            let part = |holder| if holder == wallet { one.amount } else { Amount::ZERO };
            ledger.debit(one.asset, wallet, part(one.from));
            ledger.credit(one.asset, wallet, part(one.to));
        }
    }
    Ok(ledger.into_effects(wallet, approvals))
}
