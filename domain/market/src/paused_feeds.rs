//! While a feed is fresh, a pool's distance from it counts as price impact. This stands in while it is not.

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    effects::Effects,
    refusal::Refusal,
    report::Warning,
    usd::Usd,
};

use crate::{Market, prices::FeedPrice, swaps::is_money};

const FAR_FROM_FEED: &str = "far_from_feed";
/// What price impact may be, and a pool's usual fee.
const MOST_GAP: Bps = Bps(330);

impl Market {
    /// Why what the wallet buys may not be worth what it pays. Selling for money is never doubted.
    pub async fn doubt_of_price(
        &self,
        chain: &Chain,
        wallet: Address,
        expected: &Effects,
    ) -> Result<Option<Warning>, Refusal> {
        let doubt = |message: String| Ok(Some(Warning::new(FAR_FROM_FEED, message)));
        for gain in expected.gains.iter().filter(|gain| gain.holder == wallet && !expected.losses.is_empty())
        {
            let known = self.verified(chain, gain.asset).await?;
            let Some(token) = known.map(|known| known.token).filter(|token| !is_money(chain, token)) else {
                continue;
            };
            let label = token.label();
            let worth = match self.feed_price(chain, gain.asset).await? {
                FeedPrice::Absent | FeedPrice::Fresh(_) => continue,
                FeedPrice::Stale => {
                    return doubt(format!(
                        "The price feed of {label} has stopped, so its pool's price cannot be checked."
                    ));
                }
                FeedPrice::Paused(last) => last.price.value_of(gain.amount, token.decimals),
            };
            let Some(paid) = self.paid(chain, expected).await? else {
                return doubt(format!(
                    "The price feed of {label} is paused, and what pays for it has no price to compare."
                ));
            };
            if gap(paid, worth) > MOST_GAP {
                return doubt(format!(
                    "This pays ${paid} for {label} that was worth ${worth} when its price feed paused. The pool may be far from the stock's next price."
                ));
            }
        }
        Ok(None)
    }

    async fn paid(&self, chain: &Chain, expected: &Effects) -> Result<Option<Usd>, Refusal> {
        let mut values = Vec::new();
        for loss in &expected.losses {
            let Some(token) = self.token(chain, loss.asset).await? else { return Ok(None) };
            values.push(self.value(chain, &token, loss.amount).await);
        }
        Ok(values.into_iter().sum())
    }
}

/// Either way: a pool far below the last price may know of a fall or a split that the feed does not.
fn gap(one: Usd, other: Usd) -> Bps {
    Amount::from(one.min(other).0).shortfall_from(Amount::from(one.max(other).0))
}
