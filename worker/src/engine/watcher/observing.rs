//! Turns a receipt into what the lifecycle needs to know of it.

use countersign_market::reports::Subject;
use countersign_providers::{
    node::{
        ledger::Transaction,
        receipt::{Actual, FullBlock, Receipt},
    },
    services::across::Deposit,
};
use countersign_rules::{
    address::Hash,
    amount::Amount,
    asset::Asset,
    bounds::Bounds,
    effects::{Effects, Ledger},
    ids::StepId,
    lifecycle::{Attempt, Event, Mined, Sent, TakenStep},
    refusal::Refusal,
    report::{Basis, Report},
    usd::Usd,
};
use countersign_store::actions::{snapshots::Watched, steps};
use futures::future::{OptionFuture, join_all, try_join_all};

use super::round::{Followed, Round};

/// What a step is to count as having done, in place of what is stored. `None` is nothing.
pub type Amended<'a> = (StepId, Option<(&'a Effects, Amount)>);

fn as_sent(step: &TakenStep, attempt: &Attempt) -> Option<Transaction> {
    let call = step.planned.transaction().ok()?.0;
    Some(Transaction {
        hash: attempt.hash,
        kind: None,
        from: step.sender,
        nonce: step.nonce?,
        to: Some(call.to),
        value: call.value.0,
        gas: attempt.gas_limit,
        input: call.data.clone(),
    })
}

impl Round<'_> {
    /// What another transaction with the step's nonce is to it, once that is final.
    pub async fn displacement(
        &self,
        step: &TakenStep,
        by: &Transaction,
        receipt: &Receipt,
    ) -> Result<Option<Sent>, Refusal> {
        // A wrapped payload may take the nonce too, and is then no replacement.
        if !self.is_final(receipt)
            || (by.wraps(step.planned.transaction()?.0)
                && !steps::has_settled_a_step(&self.services.pool, step, by.hash).await?)
        {
            return Ok(None);
        }
        Ok(Some(if by.does_nothing() && !step.is_own() { Sent::Cancellation } else { Sent::Replacement }))
    }

    fn is_final(&self, receipt: &Receipt) -> bool {
        self.finalized.is_some_and(|finalized| receipt.block_number <= finalized.number)
    }

    /// All but the outcome. Whatever this reads, such as an order's state, is read where the transaction has happened.
    pub async fn facts(
        &self,
        step: Followed<'_>,
        hash: Hash,
        receipt: &Receipt,
        sent: Sent,
    ) -> Result<Mined, Refusal> {
        let reading = async {
            let has_run = !sent.takes_its_place();
            let counts_towards_cost = step.is_own() || step.watched.counts_towards_cost;
            let likely = self.likely_block(step, hash, receipt);
            let measuring = async {
                match has_run {
                    true => {
                        self.chain
                            .actual_effects_expecting(
                                step.wallet,
                                &step.planned,
                                hash,
                                receipt,
                                likely.as_ref(),
                            )
                            .await
                    }
                    false => Ok(Actual::default()),
                }
            };
            // If this fails, the book's keeper finds the same later.
            let reviewing = self.services.market.review_after(self.chain, &receipt.logs);
            let pricing =
                (has_run && receipt.succeeded).then(|| self.read_prices_early(&step, counts_towards_cost));
            let (actual, ..) = futures::join!(measuring, reviewing, OptionFuture::from(pricing));
            let Actual { effects, keeps_bounds } = actual?;
            let sent_as =
                if has_run && !receipt.succeeded { self.chain.transaction(hash).await? } else { None };
            let has_bought = effects.gains.iter().any(|gain| gain.holder == step.wallet);
            Ok(Mined {
                step: step.id,
                hash,
                block_number: receipt.block_number,
                block_hash: receipt.block_hash,
                is_final: self.is_final(receipt),
                nonce: None,
                sent,
                succeeded: receipt.succeeded,
                ran_out_of_gas: sent_as.is_some_and(|transaction| receipt.ran_out_of(transaction.gas)),
                keeps_bounds,
                fee: if sent == Sent::Replacement || receipt.from != step.sender {
                    Amount::ZERO
                } else {
                    receipt.fee()
                },
                deposit: self
                    .deposit(&step, receipt)?
                    .filter(|_| has_run)
                    .map(|deposit| serde_json::json!(deposit)),
                outcome: None,
                counts_towards_cost,
                cost: if counts_towards_cost && has_bought { self.firm_cost(&effects).await? } else { None },
                effects,
            })
        };
        self.chain.at_one_block_up_to(self.head, receipt.block_number, Box::pin(reading)).await
    }

    /// The block up to one of our own transactions, if it holds no others than the action's.
    fn likely_block(&self, step: Followed<'_>, hash: Hash, receipt: &Receipt) -> Option<FullBlock> {
        let own = as_sent(&step, step.attempts.iter().find(|attempt| attempt.hash == hash)?)?;
        let is_ahead = |other: &&TakenStep| other.ordinal < step.ordinal && other.state.is_open();
        let ahead = step.watched.snapshot.steps.iter().filter(is_ahead);
        let mut ahead: Vec<_> = ahead.filter_map(|other| as_sent(other, other.attempts.first()?)).collect();
        // A rollup begins each block with a transaction of its own, which is not run again.
        let place =
            usize::try_from(receipt.transaction_index).ok().filter(|place| *place <= ahead.len() + 1)?;
        let mut transactions = ahead.split_off(ahead.len().saturating_sub(place));
        transactions.push(own);
        Some(FullBlock { timestamp: self.head.timestamp, transactions })
    }

    /// Those that its cost and its outcome will need.
    async fn read_prices_early(&self, step: &TakenStep, counts_towards_cost: bool) {
        let (market, bounds, mut costs) = (&self.services.market, &step.planned.bounds, Vec::new());
        if counts_towards_cost && bounds.receive.iter().any(|bound| bound.to == step.wallet) {
            costs.extend(bounds.spend.iter().map(|bound| market.firm_price(self.chain, bound.asset)));
        }
        futures::join!(market.prepare_report(self.chain, bounds, Basis::Actual), join_all(costs));
    }

    /// One sender's, in order and in one commit.
    pub async fn settle(&self, mined: Vec<(Followed<'_>, Mined)>) {
        let outcomes = join_all(mined.iter().enumerate().map(|(at, (step, facts))| {
            let so_far =
                mined[..=at].iter().map(|(step, facts)| (step.id, Some((&facts.effects, facts.fee))));
            let outcome = Box::pin(self.outcome(step.watched, so_far.collect()));
            self.chain.at_one_block_up_to(self.head, facts.block_number, outcome)
        }))
        .await;
        let (first, mut events) = (mined.first().map(|(step, _)| *step), Vec::new());
        for ((step, facts), outcome) in mined.into_iter().zip(outcomes) {
            match outcome {
                Ok(outcome) => events.push(step.had(Event::Mined(Mined { outcome, ..facts }.into()))),
                Err(refusal) => {
                    step.log(&refusal);
                    break;
                }
            }
        }
        if let Some(first) = first
            && let Err(refusal) = self.observe(events).await
        {
            first.log(&refusal);
        }
    }

    /// What the bridge logged, if the step is a deposit and that is the one.
    fn deposit(&self, step: &TakenStep, receipt: &Receipt) -> Result<Option<Deposit>, Refusal> {
        let Some(crossing) = step.planned.crossing() else { return Ok(None) };
        let spoke_pool = step.planned.act()?.0.to;
        let mut logged =
            receipt.logs.iter().filter_map(|log| Deposit::logged(log, spoke_pool, self.chain.info.chain_id));
        Ok(logged.find(|deposit| {
            (deposit.transfer.wallet, deposit.transfer.output) == (step.wallet, crossing.amount)
        }))
    }

    /// Limits later rely on it, so it is never at a pool's price. `None` if anything that left has no other.
    async fn firm_cost(&self, effects: &Effects) -> Result<Option<Usd>, Refusal> {
        let market = &self.services.market;
        let values = try_join_all(effects.losses.iter().map(|loss| async {
            let token = market.token_or_unknown(self.chain, loss.asset).await?;
            Ok::<_, Refusal>(market.firm_value(self.chain, &token, loss.amount).await.ok().flatten())
        }));
        Ok(values.await?.into_iter().sum::<Option<Usd>>().filter(|cost| *cost > Usd(0)))
    }

    /// What the action's mined steps did. `None` when there is no such step.
    pub async fn outcome(
        &self,
        watched: &Watched,
        amended: Vec<Amended<'_>>,
    ) -> Result<Option<Report>, Refusal> {
        let (wallet, mut steps) = (watched.snapshot.action.wallet, Vec::new());
        for step in &watched.snapshot.steps {
            let stored = step.effects.as_ref().zip(step.fee);
            let done = amended.iter().find(|(id, _)| *id == step.id).map_or(stored, |(_, done)| *done);
            steps.extend(done.map(|(effects, fee)| (&step.planned, effects, fee)));
        }
        let (mut outcome, last_chain) = (None::<Report>, steps.last().map(|(planned, ..)| &planned.chain));
        for steps in Vec::from_iter(steps.chunk_by(|(one, ..), (other, ..)| one.chain == other.chain)) {
            let (chain, fee): (_, Amount) = (&steps[0].0.chain, steps.iter().map(|(.., fee)| *fee).sum());
            // A report has one network fee, so that of a chain which the action has left stands among its effects.
            let mut earlier_fee = Ledger::default();
            if last_chain != Some(chain) {
                earlier_fee.debit(Asset::Native, wallet, fee);
            }
            let earlier_fee = earlier_fee.into_effects(wallet, Vec::new());
            let effects = &Effects::combined(
                wallet,
                steps.iter().map(|(_, effects, _)| *effects).chain([&earlier_fee]),
            );
            let bounds = &Bounds::of_all(steps.iter().map(|(planned, ..)| &planned.bounds));
            let chain = self.services.market.chains.get(chain)?;
            let subject = Subject {
                chain,
                wallet,
                effects,
                bounds,
                fee,
                basis: Basis::Actual,
                address_book: &watched.named,
                unborn: None,
            };
            let report = self.services.market.report(subject).await?;
            outcome = Some(match outcome {
                Some(earlier) => earlier.followed_by(report),
                None => report,
            });
        }
        Ok(outcome)
    }
}
