//! The block at which a call reads its chain.

use countersign_providers::Chain;
use countersign_rules::{address::Address, refusal::Refusal};
use countersign_store::last_steps;

use crate::{Call, Services};

impl Services {
    /// `reading` sees one block, and none from before what these wallets were last told is done.
    pub fn read_for<F: Future>(
        &self,
        chain: &Chain,
        wallets: Vec<Address>,
        reading: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        let (pool, key) = (self.pool.clone(), chain.key().clone());
        let floor = async move { Ok(last_steps::of(&pool, &key, &wallets).await?.floor) };
        chain.at_one_block_since(Box::pin(floor), reading)
    }

    /// The same for one wallet, and given up if the node falls silent.
    pub async fn read_wallet<T>(
        &self,
        chain: &Chain,
        wallet: Address,
        reading: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        chain.unless_silent(self.read_for(chain, vec![wallet], reading)).await
    }
}

impl Call<'_> {
    pub fn at_one_block<F: Future>(&self, reading: F) -> impl Future<Output = F::Output> {
        let wallets = self.caller.wallets.iter().map(|wallet| wallet.address).collect();
        self.services.read_for(self.chain, wallets, reading)
    }
}
