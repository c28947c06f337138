//! What wallets can spend, for the mandates whose triggers are met. Any number cost one wave of requests.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    mandate::{Mandate, Purse},
    refusal::Refusal,
};

use crate::Worker;

/// An order that its wallet cannot pay for is looked at again this often.
const KEPT_FOR: Duration = Duration::from_secs(5);

pub type Holding = (Address, Asset);

pub struct Balances {
    wrapped_coin: Asset,
    read: HashMap<Holding, (Instant, Amount)>,
}

impl Balances {
    pub fn new(chain: &Chain) -> Self {
        Self { wrapped_coin: Asset::Erc20 { contract: chain.info.wrapped_native }, read: HashMap::new() }
    }

    /// What it pays in, and then the wrapped coin if it wraps.
    pub fn holdings_of(&self, mandate: &Mandate) -> impl Iterator<Item = Holding> + use<> {
        let (wallet, paid) = (mandate.wallet, mandate.terms.spending().map(|(token, _)| token.asset));
        paid.into_iter().chain(mandate.wraps().then_some(self.wrapped_coin)).map(move |asset| (wallet, asset))
    }

    pub fn purse_of(&self, mandate: &Mandate) -> Option<Purse> {
        let mut amounts =
            self.holdings_of(mandate).map(|holding| self.read.get(&holding).map(|(_, amount)| *amount));
        Some(Purse { balance: amounts.next()??, wrapped: amounts.next().unwrap_or(Some(Amount::ZERO))? })
    }

    pub fn forget_old(&mut self, worker: &Worker) {
        self.read.retain(|_, (read_at, _)| read_at.elapsed() < worker.settings.pause(KEPT_FOR));
    }

    pub fn forget(&mut self, mandate: &Mandate) {
        self.holdings_of(mandate).for_each(|holding| _ = self.read.remove(&holding));
    }

    /// Each comes with the most that is wanted of it.
    pub async fn read(
        &mut self,
        worker: &Worker,
        chain: &Chain,
        wanted: HashMap<Holding, Amount>,
    ) -> Result<(), Refusal> {
        let wanted = Vec::from_iter(wanted);
        let (wallets, reading) = (
            wanted.iter().map(|((wallet, _), _)| *wallet).collect(),
            worker.services.market.spendable(chain, &wanted),
        );
        let amounts =
            chain.unless_silent(worker.services.read_for(chain, wallets, Box::pin(reading))).await?;
        self.read.extend(
            wanted.iter().zip(amounts).map(|((holding, _), amount)| (*holding, (Instant::now(), amount))),
        );
        Ok(())
    }
}
