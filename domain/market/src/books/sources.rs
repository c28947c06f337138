//! Gathers an account's transactions from its actions, its filled orders and the index, each once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chrono::{DateTime, Utc};
use countersign_providers::Chain;
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::{Asset, ChainKey},
    ids::CustomerId,
    nft::Standard,
    refusal::Refusal,
    report::{Direction, Effect, Report},
    usd::{Price, Usd},
};
use countersign_store::books::{self, Filled, ItemSold, MinedStep, Moved};
use futures::{StreamExt, TryStreamExt, stream};

use crate::Market;

const BLOCKS_AT_ONCE: usize = 8;

/// As it touched the account as a whole.
pub struct Transaction {
    pub chain: ChainKey,
    pub block: u64,
    pub hash: Option<Hash>,
    pub time: DateTime<Utc>,
    pub legs: Vec<Leg>,
    /// In the native coin, with that of approvals that it needed.
    pub fee: Amount,
    /// What a bridge kept.
    pub bridge_fee: Option<(Asset, Amount)>,
    pub coin_price: Option<Price>,
    /// All that it moved is known. Logs do not show the native coin.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub struct Leg {
    pub asset: Asset,
    pub is_gain: bool,
    pub amount: Amount,
    /// For a whole transaction, its price then. For another, what was paid or got for it.
    pub value: Option<Usd>,
}

impl Transaction {
    /// No log shows a fee, and one in a coin with no price has no worth in dollars.
    pub fn lacks_its_fee(&self) -> bool {
        !self.is_whole || (self.coin_price.is_none() && !self.fee.is_zero())
    }

    fn at(chain: ChainKey, block: u64, hash: Option<Hash>, time: DateTime<Utc>, is_whole: bool) -> Self {
        Self {
            chain,
            block,
            hash,
            time,
            legs: Vec::new(),
            fee: Amount::ZERO,
            bridge_fee: None,
            coin_price: None,
            is_whole,
        }
    }
}

impl Market {
    /// Each chain's in the order of its blocks.
    pub(super) async fn transactions(
        &self,
        customer: CustomerId,
        places: &[(&Chain, Vec<Address>)],
    ) -> Result<Vec<Transaction>, Refusal> {
        let (steps, fills) =
            futures::try_join!(books::steps(&self.pool, customer), books::fills(&self.pool, customer))?;
        let mut known = HashSet::<Hash>::from_iter(
            steps.iter().flat_map(|step| step.arrived_in.iter().chain(&step.repeat_hashes).copied()),
        );
        let (mut all, mut preparations) = (Vec::new(), HashMap::<_, (Amount, usize)>::new());
        for step in steps {
            let Some((_, wallets)) = places.iter().find(|(chain, _)| *chain.key() == step.chain) else {
                continue;
            };
            let (action, mut transaction) = ((step.action_id, step.chain.clone()), of_step(step, wallets));
            let (waiting, latest) = preparations.entry(action).or_default();
            *latest = all.len();
            *waiting = waiting.saturating_add(transaction.fee);
            transaction.fee = if transaction.legs.is_empty() && transaction.bridge_fee.is_none() {
                Amount::ZERO
            } else {
                std::mem::take(waiting)
            };
            all.push(transaction);
        }
        // What was paid for actions that came to nothing still left the wallet.
        for (fee, latest) in preparations.into_values().filter(|(fee, _)| !fee.is_zero()) {
            all[latest].fee = fee;
        }
        all.extend(fills.into_iter().map(of_fill));
        known.extend(all.iter().filter_map(|transaction| transaction.hash));
        let touched = HashSet::<_>::from_iter(
            all.iter().flat_map(|one| one.legs.iter().map(|leg| (one.chain.clone(), one.block, leg.asset))),
        );
        for (chain, wallets) in places {
            let (mut moved, mut sold) = futures::try_join!(
                books::movements(&self.pool, chain.key(), wallets),
                books::item_sales(&self.pool, chain.key(), wallets)
            )?;
            moved.retain(|one| match one.tx_hash {
                Some(hash) => !known.contains(&hash),
                None => {
                    !touched.contains(&(one.chain.clone(), one.block, Asset::Erc20 { contract: one.token }))
                }
            });
            sold.retain(|one| !known.contains(&one.tx_hash));
            all.extend(self.of_index(chain, moved, sold).await?);
        }

        all.sort_by(|one, other| (&one.chain, one.block).cmp(&(&other.chain, other.block)));
        Ok(all)
    }

    async fn of_index(
        &self,
        chain: &Chain,
        moved: Vec<Moved>,
        sold: Vec<ItemSold>,
    ) -> Result<Vec<Transaction>, Refusal> {
        let undated = BTreeSet::from_iter(moved.iter().filter(|one| one.time.is_none()).map(|one| one.block));
        let dating =
            stream::iter(undated).map(|block| self.date(chain, block)).buffer_unordered(BLOCKS_AT_ONCE);
        let (times, verified) =
            (dating.try_collect::<HashMap<_, _>>().await?, self.verified_tokens(chain).await?);
        let mut all = BTreeMap::new();
        let blank = |block, hash, time| Transaction::at(chain.key().clone(), block, hash, time, false);
        for Moved { block, tx_hash, time, token, is_gain, amount, micros, is_trade, .. } in moved {
            let (asset, time) =
                (Asset::Erc20 { contract: token }, time.or(times.get(&block).copied()).unwrap_or_default());
            let may_be_by_feed =
                || is_gain && verified.iter().any(|known| known.token.asset == asset && known.feed.is_some());
            let value = micros
                .filter(|_| is_trade.unwrap_or_else(|| !may_be_by_feed()))
                .map(|micros| Usd(micros.unsigned_abs().into()));
            all.entry((block, tx_hash)).or_insert_with(|| blank(block, tx_hash, time)).legs.push(Leg {
                asset,
                is_gain,
                amount,
                value,
            });
        }
        let paid_in_tokens = HashSet::<_>::from_iter(all.keys().copied());
        for ItemSold {
            block,
            tx_hash,
            time,
            contract,
            standard,
            token_id,
            quantity,
            is_gain,
            price,
            stated_price,
            ..
        } in sold
        {
            let (key, token_id) = ((block, Some(tx_hash)), token_id.0);
            let asset = if standard == Standard::Erc1155 {
                Asset::Erc1155 { contract, token_id }
            } else {
                Asset::Erc721 { contract, token_id }
            };
            let legs = &mut all.entry(key).or_insert_with(|| blank(block, Some(tx_hash), time)).legs;
            legs.push(Leg { asset, is_gain, amount: quantity, value: None });
            // A buyer pays the whole price. What a seller was left with in the coin, no stored log shows.
            let paid = price.filter(|_| is_gain && stated_price.is_none() && !paid_in_tokens.contains(&key));
            legs.extend(paid.map(|amount| Leg {
                asset: chain.info.nft_unit(),
                is_gain: false,
                amount,
                value: None,
            }));
        }
        Ok(all.into_values().collect())
    }

    async fn date(&self, chain: &Chain, block: u64) -> Result<(u64, DateTime<Utc>), Refusal> {
        let seconds = chain.block(block).await?.ok_or_else(|| chain.is_behind())?.timestamp;
        let time = DateTime::from_timestamp_secs(seconds.cast_signed()).unwrap_or_default();
        books::note_time(&self.pool, chain.key(), block, time).await?;
        Ok((block, time))
    }
}

fn of_step(step: MinedStep, wallets: &[Address]) -> Transaction {
    let MinedStep { chain, block, wallet, tx_hash, time, effects, fee, outcome, crossing, .. } = step;
    // The wallet may have been unlinked since.
    let own_gains = effects
        .gains
        .iter()
        .filter(|gain| gain.holder == wallet || wallets.contains(&gain.holder))
        .map(|gain| (true, gain));
    let changes = own_gains.chain(effects.losses.iter().map(|loss| (false, loss)));
    let mut legs = Vec::from_iter(changes.map(|(is_gain, change)| Leg {
        asset: change.asset,
        is_gain,
        amount: change.amount,
        value: worth(&outcome, &chain, change.asset, change.amount),
    }));
    // What crosses stays the account's. Only the coin has lots, and it has the same decimals on every chain.
    let deposit = crossing.zip(effects.losses.first());
    let bridge_fee =
        deposit.map(|(crossing, loss)| (loss.asset, loss.amount.saturating_sub(crossing.amount)));
    legs.retain(|_| bridge_fee.is_none());
    // An earlier release kept only the dollar values.
    let one_coin = Amount::from(10u128.pow(18));
    let implied = || {
        Price::one_dollar().implied(
            worth(&outcome, &chain, Asset::Native, one_coin)?.0.into(),
            6,
            one_coin,
            18,
        )
    };
    let coin_price = outcome.coin_prices.get(&chain).cloned().or_else(implied);
    Transaction {
        legs,
        fee: fee.0,
        bridge_fee,
        coin_price,
        ..Transaction::at(chain, block, tx_hash, time, true)
    }
}

/// At the price that the action's outcome gave the asset.
fn worth(outcome: &Report, chain: &ChainKey, asset: Asset, amount: Amount) -> Option<Usd> {
    let is_it = |effect: &&Effect| effect.chain == *chain && effect.token == asset.contract();
    let effect = outcome.effects.iter().find(is_it)?;
    Some(effect.usd_value?.scaled(amount, effect.raw_amount))
}

fn of_fill(Filled { chain, block, tx_hash, time, effects }: Filled) -> Transaction {
    let leg = |effect: &Effect| {
        let asset = match (effect.token, &effect.token_id) {
            (None, _) => Asset::Native,
            (Some(contract), None) => Asset::Erc20 { contract },
            (Some(contract), Some(id)) => Asset::Erc721 { contract, token_id: id.parse().ok()? },
        };
        Some(Leg {
            asset,
            is_gain: effect.direction == Direction::In,
            amount: effect.raw_amount,
            value: effect.usd_value,
        })
    };
    Transaction {
        legs: effects.iter().filter_map(leg).collect(),
        ..Transaction::at(chain, block, Some(tx_hash), time, true)
    }
}
