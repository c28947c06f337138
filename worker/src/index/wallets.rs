//! Decodes customers' token transfers and approvals, and puts a dollar value on each movement where one can be known.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};
use countersign_providers::tokens::{events::Emitted, logs};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::{Asset, ChainKey},
    bounds::Extent,
    budget::Valued,
    refusal::Refusal,
    usd::{Price, Usd},
};
use countersign_store::{
    Tx,
    index::wallets::{self, Allowance, ApprovalRow, MovementRow},
};

use super::{
    batch::Context,
    trades::{RECENT, Trade},
};

#[derive(Default)]
pub struct Rows {
    movements: Vec<MovementRow>,
    approvals: Vec<ApprovalRow>,
}

pub async fn decode(
    context: &Context<'_>,
    logs: &[Emitted],
    followed: &HashSet<Address>,
    trades: &[Trade],
) -> Result<Rows, Refusal> {
    let mut rows = Rows {
        approvals: logs.iter().filter_map(approval).filter(|row| followed.contains(&row.wallet)).collect(),
        ..Rows::default()
    };
    let mut swapped: HashMap<(Hash, Address, bool), Valued> = HashMap::new();
    // A token that sells its tax does so in the same pool, just before its holder's own sale.
    let mut sold_in = HashSet::new();
    for Trade { row, usd, .. } in (trades.iter().rev().filter(|trade| trade.is_valued_at_its_time))
        .filter(|Trade { row, .. }| row.is_buy || sold_in.insert((row.tx_hash, &row.pool)))
    {
        let total = swapped.entry((row.tx_hash, row.token, row.is_buy)).or_default();
        *total = total.plus(Valued { amount: row.amount, usd: *usd });
    }
    for transaction in logs.chunk_by(|one, other| one.transaction_hash == other.transaction_hash) {
        let (hash, time) = (transaction[0].transaction_hash, context.span.time_of(&transaction[0]));
        for own in
            net_movements(transaction, time, followed).chunk_by(|one, other| one.wallet == other.wallet)
        {
            for movement in own {
                let traded = traded_for(
                    context,
                    movement,
                    own,
                    swapped.get(&(hash, movement.token, movement.is_gain)),
                )
                .await?;
                let usd = match traded {
                    None if movement.is_gain && Utc::now() - time < RECENT => {
                        by_feed(context, movement).await?
                    }
                    usd => usd,
                };
                rows.movements.push(MovementRow {
                    micros: usd.and_then(|usd| usd.0.try_into().ok()),
                    is_trade: traded.is_some(),
                    ..*movement
                });
            }
        }
    }
    Ok(rows)
}

fn approval(emitted: &Emitted) -> Option<ApprovalRow> {
    let (wallet, approval) = logs::any_approval(&emitted.log)?;
    let (contract, spender) = (approval.contract, approval.spender);
    let allowance = match approval.extent {
        Extent::WholeCollection => Allowance::of_collection(contract, spender),
        grant if grant.amount()?.is_zero() => return None,
        extent => Allowance::of_token(contract, spender, matches!(extent, Extent::Permit2(_))),
    };
    Some(ApprovalRow { wallet, allowance, block: emitted.block_number })
}

/// By wallet and token.
fn net_movements(
    transaction: &[Emitted],
    time: DateTime<Utc>,
    followed: &HashSet<Address>,
) -> Vec<MovementRow> {
    let mut totals: BTreeMap<(Address, Address), (&Emitted, [Amount; 2])> = BTreeMap::new();
    for (emitted, transfer) in transaction
        .iter()
        .flat_map(|emitted| logs::transfers(&emitted.log).into_iter().map(move |one| (emitted, one)))
    {
        let Asset::Erc20 { contract } = transfer.asset else { continue };
        for (side, wallet) in [transfer.to, transfer.from]
            .into_iter()
            .enumerate()
            .filter(|(_, wallet)| followed.contains(wallet))
        {
            let total =
                &mut totals.entry((wallet, contract)).or_insert((emitted, Default::default())).1[side];
            *total = total.saturating_add(transfer.amount);
        }
    }
    let net = |((wallet, token), (first, [gained, lost])): ((Address, Address), (&Emitted, [Amount; 2]))| {
        let (block, position, amount) =
            (first.block_number, first.log_index, gained.max(lost).saturating_sub(gained.min(lost)));
        (gained != lost).then_some(MovementRow {
            wallet,
            token,
            block,
            position,
            is_gain: gained > lost,
            amount,
            micros: None,
            time,
            tx_hash: first.transaction_hash,
            is_trade: false,
        })
    };
    totals.into_iter().filter_map(net).collect()
}

/// What was paid or got for it: by the stablecoin that moved the other way, or else by the transaction's swaps.
async fn traded_for(
    context: &Context<'_>,
    movement: &MovementRow,
    own: &[MovementRow],
    swap: Option<&Valued>,
) -> Result<Option<Usd>, Refusal> {
    let (market, chain) = (context.market, context.chain);
    let decimals = |contract| async move {
        Ok::<_, Refusal>(
            market.verified(chain, Asset::Erc20 { contract }).await?.map(|known| known.token.decimals),
        )
    };
    let dollars = |amount, decimals: Option<u8>| {
        decimals.map(|decimals| Price::one_dollar().value_of(amount, decimals))
    };
    if chain.info.is_stablecoin(movement.token) {
        return Ok(dollars(movement.amount, decimals(movement.token).await?));
    }
    if let ([_, _], Some(paid)) = (
        own,
        own.iter().find(|other| chain.info.is_stablecoin(other.token) && other.is_gain != movement.is_gain),
    ) {
        return Ok(dollars(paid.amount, decimals(paid.token).await?));
    }
    if let Some(swap) = swap {
        // A token's fee makes the two differ a little, and the whole was paid all the same.
        let is_the_whole = movement.amount.times(2) > swap.amount && swap.amount.times(2) > movement.amount;
        return Ok(Some(if is_the_whole { swap.usd } else { swap.worth_of(movement.amount) }));
    }
    Ok(None)
}

/// A gain that was no trade counts towards profit from what its feed says.
async fn by_feed(context: &Context<'_>, movement: &MovementRow) -> Result<Option<Usd>, Refusal> {
    let (market, chain, asset) = (context.market, context.chain, Asset::Erc20 { contract: movement.token });
    // A feed that cannot be read leaves a cost unknown, and holds nothing up.
    let price = market.firm_price(chain, asset).await.ok().flatten();
    Ok(price
        .zip(market.verified(chain, asset).await?)
        .map(|(price, known)| price.value_of(movement.amount, known.token.decimals)))
}

impl Rows {
    pub async fn write(self, tx: &mut Tx, chain: &ChainKey) -> countersign_store::Result<()> {
        if self.movements.is_empty() && self.approvals.is_empty() {
            return Ok(());
        }
        wallets::add(tx, chain, &self.movements, &self.approvals).await
    }
}
