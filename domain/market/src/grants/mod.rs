//! Turns a plan that the wallet would send into one that its spender sends, under the wallet's grants.

mod float;

use countersign_providers::{
    Chain,
    delegation::{self, DELEGATE},
    tokens::{erc20, probe::Probe},
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::Bounds,
    grant::{self, Grant, Grants, Standing, Uncovered},
    ids::ActionId,
    lifecycle::Unsigned,
    plan::{Call, Evidence, Payload, Plan, Step},
    refusal::{ErrorCode, Refusal},
    spender::{Batch, BySpender, Deed, Handling, Pull},
};
pub use float::return_plan;

use crate::{Market, nfts::steps::now};

/// A wallet's spender and grants on one chain, in one block.
#[derive(Clone)]
pub struct Permit {
    spender: Address,
    is_upgraded: bool,
    grants: Vec<(Grant, Standing)>,
    now: u64,
    float: Amount,
    /// What the wallet has of the native coin and of its wrapped form, which can refill the float.
    coins: [(Asset, Amount); 2],
    gas_price: Amount,
    /// What the wallet's orders will draw. A refill leaves that alone.
    promised: Vec<(Asset, Amount)>,
}

/// Only the wallet's owner can do it, so it goes to a link.
fn not_granted(why: impl Into<String>) -> Refusal {
    ErrorCode::Forbidden.because(why)
}

impl Permit {
    /// In one wave.
    pub async fn read(
        chain: &Chain,
        wallet: Address,
        spender: Address,
        grants: Vec<Grant>,
    ) -> Result<Self, Refusal> {
        let (coins, now) =
            ([Asset::Native, Asset::Erc20 { contract: chain.info.wrapped_native }], now(chain).await?);
        let balances = [(spender, Asset::Native), (wallet, coins[0]), (wallet, coins[1])]
            .map(|(holder, asset)| Probe::Balance { holder, asset });
        let asked = Vec::from_iter(&grants);
        let (standings, balances, code, gas_price) = futures::try_join!(
            chain.standings(&asked, now),
            chain.probe_all(&balances),
            chain.code(spender),
            chain.steady_gas_price()
        )?;
        let is_upgraded = code == delegation::code_after_upgrade(DELEGATE);
        if !is_upgraded && !code.is_empty() {
            return Err(not_granted(
                "The spender has code that this server did not give it, so its key may have leaked. The owner should revoke its grants.",
            ));
        }
        let balance = |at: usize| balances[at].unwrap_or_default();
        let (grants, coins) =
            (grants.into_iter().zip(standings).collect(), [(coins[0], balance(1)), (coins[1], balance(2))]);
        Ok(Self {
            spender,
            is_upgraded,
            grants,
            now,
            float: balance(0),
            coins,
            gas_price,
            promised: Vec::new(),
        })
    }

    pub fn needs_refill(&self) -> bool {
        grant::refill(self.float, self.gas_price).is_some()
    }

    pub fn promise(&mut self, draws: impl Iterator<Item = (Asset, Amount)>) {
        self.promised.extend(draws);
    }

    /// The last step uses up the `marks`, so it cannot go through after another step that has used one of them.
    pub async fn plan(
        &self,
        market: &Market,
        chain: &Chain,
        mut plan: Plan,
        marks: &[ActionId],
    ) -> Result<Plan, Refusal> {
        // The spender gives its own approvals, within each batch.
        let count = plan.steps.len();
        let needed =
            plan.steps.drain(..).enumerate().filter(|(at, step)| at + 1 == count || !step.moves_nothing());
        let steps: Option<Vec<_>> =
            needed.map(|(_, mut step)| Some((*step.handling.take()?, step))).collect();
        let steps = steps.ok_or_else(|| {
            not_granted("No grant can cover this kind of action, so the wallet itself has to send it.")
        })?;

        let (mut grants, mut batches) = (Grants::new(self.grants.clone(), self.now), Vec::new());
        for (Handling { pulls, calls, .. }, _) in &steps {
            let mut batch = Vec::new();
            for &Pull { asset, amount, to } in pulls {
                match grants.draw(asset, amount) {
                    Ok(grant) => batch.push(delegation::pull(grant, amount, to.unwrap_or(self.spender))),
                    Err(uncovered) => return Err(lack(market, chain, uncovered, asset, amount).await),
                }
            }
            batches.push([batch, calls.clone()].concat());
        }
        let mut refill =
            self.refill(&mut grants, steps.iter().map(|(_, step)| &step.bounds)).filter(|_| self.is_upgraded);

        plan.steps.extend((!self.is_upgraded).then(|| self.upgrade(chain)));
        let count = steps.len();
        for (at, ((handling, step), calls)) in steps.into_iter().zip(batches).enumerate() {
            let marks = if at + 1 == count { marks } else { &[] };
            let (refill, refilling) = refill.take().unzip();
            let (act, evidence) = match handling.trail.zip(handling.calls.last()) {
                Some((trail, call)) => (call, Evidence::Receipt(trail)),
                None => (step.transaction()?.0, step.evidence.clone()),
            };
            let act = Call { data: Default::default(), ..*act };
            let deed =
                Deed::Batch(Batch { act, router: handling.router, refill, is_guarded: !marks.is_empty() });
            let marking = marks.iter().copied().map(delegation::mark);
            let calls = marking.chain(calls).chain(refilling.into_iter().flatten()).collect();
            plan.steps.push(Step {
                payload: Payload::Call(delegation::batch(self.spender, calls)),
                evidence,
                by_spender: Some(Box::new(BySpender { spender: self.spender, deed })),
                ..step
            });
        }
        Ok(plan)
    }

    /// A step of its own, since it takes two nonces.
    fn upgrade(&self, chain: &Chain) -> Step {
        let by = BySpender { spender: self.spender, deed: Deed::Upgrade { delegate: DELEGATE } };
        let label = "Set up the spender on this chain".to_owned();
        Step {
            by_spender: Some(by.into()),
            ..Step::call(label, chain.key(), Unsigned::nothing(self.spender), Bounds::default())
        }
    }

    /// Out of what the steps leave of the grants and of the wallet.
    fn refill<'a>(
        &self,
        grants: &mut Grants,
        steps: impl Iterator<Item = &'a Bounds>,
    ) -> Option<((Asset, Amount), Vec<Call>)> {
        let spent = Bounds::of_all(steps);
        self.coins.into_iter().find_map(|(asset, held)| {
            let available = grants.left(asset).min(held.saturating_sub(spent.most_spent(asset)));
            let promised = self.promised.iter().filter(|(its, _)| *its == asset).map(|(_, amount)| *amount);
            let available = available.saturating_sub(promised.sum());
            let amount = grant::refill_within(self.float, self.gas_price, available)?;
            let pull = delegation::pull(grants.draw(asset, amount).ok()?, amount, self.spender);
            let unwrapping = asset.contract().map(|wrapper| erc20::unwrap(wrapper, amount));
            Some(((asset, amount), [pull].into_iter().chain(unwrapping).collect()))
        })
    }
}

async fn lack(market: &Market, chain: &Chain, uncovered: Uncovered, asset: Asset, amount: Amount) -> Refusal {
    match market.token_or_unknown(chain, asset).await {
        Ok(token) => not_granted(uncovered.in_words(&token, amount)),
        Err(refusal) => refusal,
    }
}
