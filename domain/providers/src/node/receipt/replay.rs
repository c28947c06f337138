//! What a mined transaction did to balances.
//!
//! Logs do not tell it: a token may round, share out its fee or pay a dividend without one, and the native coin has
//! none. Nor do the balances before and after its block, which other transactions and the clock move too. So the
//! transaction is run again in its place in the block, with the balances read around it.

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

use alloy::primitives::Log;
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
    effects::{Effects, Ledger},
    plan::{NativeTrail, Step},
    refusal::Refusal,
};
use futures::future::OptionFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    Chain,
    node::{
        ledger::{Transaction, quantity},
        receipt::Receipt,
        rpc::Failure,
        simulation::{SIMULATE, SimulatedBlock, decode_reading, keeps_the_value, probes_for_bounds},
    },
    tokens::{logs, probe::Probe},
};

/// For so long a failing node is waited for. After that the logs must do, since its old state may be gone for good.
const PATIENCE: Duration = Duration::from_secs(15);
/// Of the transactions before it in its block.
const MOST_RUN_FIRST: usize = 32;
const MOST_TOKENS_READ: usize = 32;
const TIME_OUT_OF_ORDER: i64 = -38021;

/// What a step did.
#[derive(Default)]
pub struct Actual {
    pub effects: Effects,
    pub keeps_bounds: bool,
}

/// What a transaction did to its sender.
pub struct OwnEffects {
    pub effects: Effects,
    /// False if the node could not run it again as it went, so that some or all of them are the logs' word.
    pub is_measured: bool,
}

struct Replay {
    logs: Vec<Log>,
    /// Each holder's balance of an asset before it and after.
    balances: Vec<(Address, Asset, Amount, Amount)>,
}

#[derive(Debug, Deserialize)]
pub struct FullBlock {
    #[serde(with = "alloy::serde::quantity")]
    pub timestamp: u64,
    pub transactions: Vec<Transaction>,
}

/// A transaction in its place in a block.
#[derive(PartialEq)]
struct Setting {
    timestamp: u64,
    first: Vec<Value>,
    own: Value,
}

impl Replay {
    /// `told` gives the effects that logs tell. A balance is believed if the replay went as the transaction did, or
    /// at least logged the same movement of that balance.
    fn correct(
        &self,
        wallet: Address,
        receipt: &Receipt,
        told: impl Fn(&[Log]) -> Result<Effects, Refusal>,
    ) -> Result<OwnEffects, Refusal> {
        let is_faithful = receipt.logs.iter().filter(|log| !logs::is_of_the_coin(log)).eq(&self.logs);
        let (really, again, mut ledger) = (told(&receipt.logs)?, told(&self.logs)?, Ledger::default());
        ledger.enter(&really);
        for &(holder, asset, before, after) in &self.balances {
            let logged = really.change(holder, asset);
            if is_faithful || (logged == again.change(holder, asset) && logged != Default::default()) {
                ledger.measure(asset, holder, before, after);
            }
        }
        let effects = ledger.into_effects(wallet, really.approvals);
        Ok(OwnEffects { effects, is_measured: is_faithful })
    }
}

impl Chain {
    /// An error means that it is worth asking again, and does not last.
    pub async fn actual_effects(
        &self,
        wallet: Address,
        step: &Step,
        hash: Hash,
        receipt: &Receipt,
    ) -> Result<Actual, Refusal> {
        self.actual_effects_expecting(wallet, step, hash, receipt, None).await
    }

    /// The same, a round trip sooner if `likely` is right about the block up to this transaction.
    pub async fn actual_effects_expecting(
        &self,
        wallet: Address,
        step: &Step,
        hash: Hash,
        receipt: &Receipt,
        likely: Option<&FullBlock>,
    ) -> Result<Actual, Refusal> {
        if !receipt.succeeded {
            return Ok(Actual::default());
        }
        let (call, trail) = step.act()?;
        let told = |logs: &[Log]| Receipt { logs: logs.to_vec(), ..receipt.clone() }.effects(wallet, step);
        let mut probes = probes_for_bounds(wallet, std::slice::from_ref(step));
        probes.extend(logged_balances(wallet, receipt));
        probes.retain(|probe| match *probe {
            Probe::Balance { holder, asset } => {
                let has_the_fee = (holder, asset) == (wallet, Asset::Native) && receipt.has_an_operation();
                let is_paid_in_passing =
                    asset == Asset::Native && holder != wallet && matches!(trail, NativeTrail::Joined(_));
                !(asset.is_nft()
                    || has_the_fee
                    || is_paid_in_passing
                    || keeps_the_value(wallet, (call, trail), holder, asset))
            }
            _ => false,
        });
        let hides_the_coin = matches!(trail, NativeTrail::Untraced(wrapper) if call.to != wrapper);
        let replay = match hides_the_coin || !self.odd_tokens(&probes).is_empty() {
            true => Box::pin(self.replay_patiently(hash, receipt, &probes, likely)).await?,
            false => None,
        };
        let OwnEffects { mut effects, is_measured } = match replay {
            Some(mut replay) => {
                for (_, asset, _, after) in
                    replay.balances.iter_mut().filter(|(holder, ..)| *holder == wallet)
                {
                    *after = step.by_spender.as_ref().map_or(*after, |by| by.but_for_float(*asset, *after));
                }
                replay.correct(wallet, receipt, told)?
            }
            None => OwnEffects { effects: told(&receipt.logs)?, is_measured: false },
        };
        effects.launched = self.launchpad.as_ref().and_then(|ours| ours.launched(call, &receipt.logs));
        let keeps_bounds =
            if is_measured { step.bounds.check(&effects).is_ok() } else { step.is_kept_by(&effects) };
        Ok(Actual { effects, keeps_bounds })
    }

    /// Of anybody's transaction that succeeded, however old.
    pub async fn effects_on_sender(
        &self,
        transaction: &Transaction,
        receipt: &Receipt,
    ) -> Result<OwnEffects, Refusal> {
        let (sender, wrapper) = (transaction.from, self.info.wrapped_native);
        let told = |logs: &[Log]| {
            let mut ledger = Ledger::default();
            ledger.transfer(
                Asset::Native,
                sender,
                transaction.to.unwrap_or(Address::ZERO),
                Amount(transaction.value),
            );
            ledger.credit(Asset::Native, sender, logs::wrapping(logs, wrapper, sender).1.into_iter().sum());
            for (_, one) in logs::transfers_with_wrapping(logs, wrapper) {
                ledger.transfer(one.asset, one.from, one.to, one.amount);
            }
            let mut effects = ledger.into_effects(sender, Vec::new());
            effects.gains.retain(|gain| gain.holder == sender);
            Ok(effects)
        };
        let own = [Asset::Native, Asset::Erc20 { contract: wrapper }]
            .map(|asset| Probe::Balance { holder: sender, asset });
        let probes = logged_balances(sender, receipt).into_iter().chain(own).collect();
        match self.replay(transaction.hash, receipt, &probes, None).await {
            Ok(Some(replay)) => replay.correct(sender, receipt, told),
            _ => Ok(OwnEffects { effects: told(&receipt.logs)?, is_measured: false }),
        }
    }

    /// All but the wrapped coin and the stablecoin, whose logs are exact.
    fn odd_tokens(&self, probes: &BTreeSet<Probe>) -> BTreeSet<Address> {
        let tokens = probes.iter().filter_map(|probe| match probe {
            Probe::Balance { asset, .. } => asset.contract(),
            _ => None,
        });
        tokens.filter(|token| !self.info.is_anchor(*token)).collect()
    }

    async fn replay_patiently(
        &self,
        hash: Hash,
        receipt: &Receipt,
        probes: &BTreeSet<Probe>,
        likely: Option<&FullBlock>,
    ) -> Result<Option<Replay>, Refusal> {
        let refusal = match self.replay(hash, receipt, probes, likely).await {
            Err(refusal) => refusal,
            replay => return replay,
        };
        if self.replay_failing_since.get_with(hash, async { Instant::now() }).await.elapsed() < PATIENCE {
            return Err(refusal);
        }
        tracing::warn!(chain = %self.key(), %hash, "the node cannot run a transaction again, so its effects are read from its logs");
        Ok(None)
    }

    /// `None` if it failed this time, or the balances could not be read.
    async fn replay(
        &self,
        hash: Hash,
        receipt: &Receipt,
        probes: &BTreeSet<Probe>,
        likely: Option<&FullBlock>,
    ) -> Result<Option<Replay>, Refusal> {
        let guess = likely.and_then(|FullBlock { timestamp, transactions }| {
            let (own, first) = transactions.split_last()?;
            Some(Setting {
                timestamp: *timestamp,
                first: first.iter().map(as_call).collect(),
                own: as_call(own),
            })
        });
        let early = guess.as_ref().map(|guess| self.run_again(guess, receipt.block_number, probes));
        let (setting, early) = futures::join!(self.setting(hash, receipt, probes), OptionFuture::from(early));
        let setting = setting?;
        match early.filter(|_| guess.as_ref() == Some(&setting)) {
            Some(replay) => replay,
            None => self.run_again(&setting, receipt.block_number, probes).await,
        }
    }

    async fn setting(
        &self,
        hash: Hash,
        receipt: &Receipt,
        probes: &BTreeSet<Probe>,
    ) -> Result<Setting, Refusal> {
        let block: Option<FullBlock> =
            self.request("eth_getBlockByHash", json!([receipt.block_hash, true])).await?;
        let FullBlock { timestamp, transactions } = block.ok_or_else(|| self.is_behind())?;
        let at = transactions.iter().position(|one| one.hash == hash).ok_or_else(|| self.is_behind())?;
        let (own, number) = (&transactions[at], receipt.block_number);
        let first = self.worth_running_first(&transactions[..at], own, number, probes).await?;
        Ok(Setting { timestamp, first, own: as_call(own) })
    }

    async fn run_again(
        &self,
        Setting { timestamp, first, own }: &Setting,
        number: u64,
        probes: &BTreeSet<Probe>,
    ) -> Result<Option<Replay>, Refusal> {
        let (reading, mut time, mut first) = (self.reading(probes), *timestamp, &first[..]);
        let outcomes = loop {
            let calls: Vec<Value> =
                first.iter().cloned().chain([reading.clone(), own.clone(), reading.clone()]).collect();
            let block = json!({ "calls": calls, "blockOverrides": { "number": quantity(number), "time": quantity(time) } });
            let params = json!([{ "blockStateCalls": [block], "validation": false }, quantity(number.saturating_sub(1))]);
            match self.try_request::<[SimulatedBlock; 1]>(SIMULATE, params).await? {
                Ok([block]) => break block.calls,
                // A fast chain's blocks share their second, which geth does not allow a simulated one.
                Err(Failure::Answered { code: TIME_OUT_OF_ORDER, .. }) if time == *timestamp => time += 1,
                // One of the others may have depended on one that was left out.
                Err(Failure::Answered { .. }) if !first.is_empty() => first = &[],
                Err(failure) => return Err(self.read_failed(SIMULATE, &failure)),
            }
        };
        let [.., before, call, after] = &outcomes[..] else { return Ok(None) };
        let readings = decode_reading(probes, before).zip(decode_reading(probes, after));
        Ok(readings.filter(|_| call.succeeded()).map(|(before, after)| Replay {
            logs: call.logs.iter().filter(|log| !logs::is_of_the_coin(log)).cloned().collect(),
            balances: probes
                .iter()
                .zip(before.into_iter().zip(after))
                .filter_map(|(probe, (before, after))| match *probe {
                    Probe::Balance { holder, asset } => Some((holder, asset, before?, after?)),
                    _ => None,
                })
                .collect(),
        }))
    }

    /// All that came before it, or in a crowded block those that touched its sender or its tokens.
    async fn worth_running_first(
        &self,
        earlier: &[Transaction],
        own: &Transaction,
        block: u64,
        probes: &BTreeSet<Probe>,
    ) -> Result<Vec<Value>, Refusal> {
        #[derive(Debug, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Entry {
            transaction_hash: Hash,
        }
        let mut earlier: Vec<&Transaction> = earlier.iter().filter(|one| !one.is_the_chains_own()).collect();
        if earlier.len() > MOST_RUN_FIRST {
            let (mut touching, tokens) = (HashSet::new(), self.odd_tokens(probes));
            if !tokens.is_empty() {
                let filter =
                    json!({ "address": tokens, "fromBlock": quantity(block), "toBlock": quantity(block) });
                let entries: Vec<Entry> = self.request("eth_getLogs", json!([filter])).await?;
                touching.extend(entries.into_iter().map(|entry| entry.transaction_hash));
            }
            earlier.retain(|one| {
                one.from == own.from || one.to == Some(own.from) || touching.contains(&one.hash)
            });
        }
        Ok(earlier[earlier.len().saturating_sub(MOST_RUN_FIRST)..].iter().copied().map(as_call).collect())
    }
}

/// With no gas price, so that no network fee is among the changes.
fn as_call(transaction: &Transaction) -> Value {
    let Transaction { from, to, value, gas, input, .. } = transaction;
    json!({ "from": from, "to": to, "value": value, "gas": quantity(*gas), "data": input })
}

/// The wallet's balances of the tokens that say that they left or reached it.
fn logged_balances(wallet: Address, receipt: &Receipt) -> Vec<Probe> {
    let own =
        logs::transfers_in(&receipt.logs).into_iter().filter(|one| one.from == wallet || one.to == wallet);
    let tokens: BTreeSet<Asset> = own.map(|one| one.asset).filter(|asset| !asset.is_nft()).collect();
    tokens.into_iter().take(MOST_TOKENS_READ).map(|asset| Probe::Balance { holder: wallet, asset }).collect()
}
