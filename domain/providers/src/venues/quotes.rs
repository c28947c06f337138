//! What one pool would give or take, by the venue's own quoter.

use alloy::primitives::{Bytes, U256};
use countersign_rules::{amount::Amount, refusal::Refusal};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};

use super::{Exact, Hop, Pool, v2_path, v3_path};
use crate::{
    Chain,
    abi::{V2Router, V3Quoter, V4},
    node::multicall::{Answer, Read, decode, read},
};

/// What a V2 swap costs hardly varies, and its router does not say.
pub const V2_GAS: u64 = 70_000;
/// Paying the pool manager and taking from it, which V4's quoter leaves out and V3's counts.
const V4_SETTLING_GAS: u64 = 40_000;
/// A small swap takes a quoter up to 200,000 gas.
const QUOTES_PER_BATCH: usize = 80;
const ASKED_ALONE_AT_ONCE: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Quote {
    /// The side that is not exact.
    pub amount: Amount,
    pub gas: u64,
}

impl Chain {
    /// `None` if the pool cannot fill the swap. Each is a request of its own: in a batch, one pool or hook that used
    /// up all the gas would hide the others.
    pub async fn quote(&self, hop: &Hop, exact: Exact, amount: Amount) -> Result<Option<Quote>, Refusal> {
        let Some(read) = self.quote_read(hop, exact, amount) else { return Ok(None) };
        Ok(quote_in(hop, exact, &self.read_alone(read).await?))
    }

    /// For many exact inputs that are all expected to fill. One that does not in its batch is asked again alone.
    pub async fn quote_all(&self, swaps: &[(Hop, Amount)]) -> Result<Vec<Option<Quote>>, Refusal> {
        let batches = Vec::from_iter(swaps.chunks(QUOTES_PER_BATCH).map(|some| self.quote_batch(some)));
        let (batched, mut quotes) = (try_join_all(batches).await?.concat(), Vec::new());
        for ((hop, amount), quote) in swaps.iter().zip(batched) {
            quotes.push(async move {
                if quote.is_some() { Ok(quote) } else { self.quote(hop, Exact::Input, *amount).await }
            });
        }
        stream::iter(quotes).buffered(ASKED_ALONE_AT_ONCE).try_collect().await
    }

    /// In one request, in which a quote that uses up the gas leaves none for those after it.
    pub async fn quote_batch(&self, swaps: &[(Hop, Amount)]) -> Result<Vec<Option<Quote>>, Refusal> {
        let reads: Vec<_> =
            swaps.iter().map(|(hop, amount)| self.quote_read(hop, Exact::Input, *amount)).collect();
        let asked = reads.iter().flatten().cloned().collect();
        let mut answers = self.try_batch(asked).await?.unwrap_or_default().into_iter();
        let quote = |((hop, _), read): (&(Hop, Amount), Option<Read>)| {
            quote_in(hop, Exact::Input, &read.and_then(|_| answers.next())?)
        };
        Ok(swaps.iter().zip(reads).map(quote).collect())
    }

    fn quote_read(&self, hop: &Hop, exact: Exact, Amount(amount): Amount) -> Option<Read> {
        Some(match hop.pool {
            Pool::V2(_) => {
                let (router, path) = (self.info.v2.get(hop.venue)?.router, v2_path(&[*hop]));
                match exact {
                    Exact::Input => read(router, &V2Router::getAmountsOutCall { amountIn: amount, path }),
                    Exact::Output => read(router, &V2Router::getAmountsInCall { amountOut: amount, path }),
                }
            }
            Pool::V3(_) => {
                let (quoter, path) = (self.info.v3.get(hop.venue)?.quoter, v3_path(&[*hop], exact));
                match exact {
                    Exact::Input => read(quoter, &V3Quoter::quoteExactInputCall { path, amountIn: amount }),
                    Exact::Output => {
                        read(quoter, &V3Quoter::quoteExactOutputCall { path, amountOut: amount })
                    }
                }
            }
            Pool::V4(key) => {
                let quoter = self.info.v4.as_ref()?.quoter;
                let params = V4::QuoteParams {
                    key: key.to_abi(),
                    zeroForOne: hop.currencies().0 == key.currency0,
                    amount: amount.try_into().ok()?,
                    hookData: Bytes::new(),
                };
                match exact {
                    Exact::Input => read(quoter, &V4::quoteExactInputSingleCall { params }),
                    Exact::Output => read(quoter, &V4::quoteExactOutputSingleCall { params }),
                }
            }
        })
    }
}

/// Each venue answers in one shape, whichever side is exact.
fn quote_in(hop: &Hop, exact: Exact, answer: &Answer) -> Option<Quote> {
    let (amount, gas) = match hop.pool {
        Pool::V2(_) => {
            let amounts = decode::<V2Router::getAmountsOutCall>(answer)?;
            (*if exact == Exact::Input { amounts.last() } else { amounts.first() }?, U256::from(V2_GAS))
        }
        Pool::V3(_) => {
            decode::<V3Quoter::quoteExactInputCall>(answer).map(|quote| (quote.amount, quote.gas))?
        }
        Pool::V4(_) => {
            let quote = decode::<V4::quoteExactInputSingleCall>(answer)?;
            (quote.amount, quote.gas.saturating_add(U256::from(V4_SETTLING_GAS)))
        }
    };
    (!amount.is_zero()).then(|| Quote { amount: Amount(amount), gas: gas.saturating_to() })
}
