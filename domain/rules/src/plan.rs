//! A plan is all that a capability can make. It becomes signable only by passing simulation
//! ([`Simulated`]) and then policy ([`crate::policy::Authorised`]).

use std::time::Duration;

use alloy_primitives::Bytes;
use serde::{Deserialize, Serialize};

use crate::{
    address::{Address, Hash},
    amount::{Amount, Bps},
    asset::{Asset, ChainKey, Token},
    bounds::{Approval, Bounds},
    effects::Effects,
    nft::Order,
    particulars::Particulars,
    permission::Permission,
    refusal::{ErrorCode, Refusal},
    report::{DecodedCall, Warning},
    spender::{BySpender, Handling},
};

/// How long a trade's calldata stays good: enough to read a wallet's prompt, too short for a forgotten one to trade later.
pub const PATIENCE: Duration = Duration::from_mins(5);
/// The same for a contract wallet, whose owners may sign one after another. The bounds hold the price meanwhile.
pub const CONTRACT_WALLET_PATIENCE: Duration = Duration::from_hours(24);
/// Between the labels of steps that are joined.
const JOINT: &str = " + ";
/// Of a plan in parts. It leaves room in the sender's line.
const MOST_SIGNED_TOGETHER: usize = 25;

/// A part's place in its action, from 0. Parts, such as the payments of a batch, do not depend on each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartNumber(pub usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The steps that remain, in order. Once those that were taken are mined, the tool plans the rest afresh.
    pub steps: Vec<Step>,
    pub trade: Option<TradeTerms>,
    pub floor: Option<FloorTerms>,
    /// What the owner must have allowed for it to run unattended: a tool, or a contract and function.
    pub permission: Option<Permission>,
    /// Why it needs the owner's signature, whatever policy allows.
    pub for_owner: Vec<Warning>,
    /// Set when the caller, and not this server, chose the calldata.
    pub foreign_call: Option<DecodedCall>,
    /// It takes back an order or an approval, in a way that bounds cannot tell.
    #[serde(default)]
    pub is_retreat: bool,
    /// The order that it cancels.
    pub cancels: Option<Hash>,
    /// Whom it pays through a contract, where no bound names them.
    #[serde(default)]
    pub payees: Vec<Address>,
    /// The token that it makes, which no chain can describe yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub creates: Option<Token>,
    #[serde(skip)]
    pub ways_out: Vec<WayOut>,
    pub warnings: Vec<Warning>,
    #[serde(default)]
    pub particulars: Box<Particulars>,
}

/// A sale of what a plan buys. It is simulated after the plan's steps, and never signed.
#[derive(Clone, Debug, PartialEq)]
pub struct WayOut {
    /// Every approval that it could need, and then the swap.
    pub calls: Vec<Call>,
    pub token: Asset,
    pub amount: Amount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub label: String,
    pub chain: ChainKey,
    pub payload: Payload,
    pub bounds: Bounds,
    pub evidence: Evidence,
    /// The Unix time after which the payload can only revert, if its contract enforces one.
    pub deadline: Option<u64>,
    /// The parts that are done once it is. Only a joined step has more than one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartNumber>,
    /// Calls that the owner's wallet makes before the payload, in the same transaction (EIP-5792).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<Call>,
    #[serde(skip)]
    pub handling: Option<Box<Handling>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_spender: Option<Box<BySpender>>,
}

/// What the wallet is asked to sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payload {
    Call(Call),
    /// Seaport orders, signed as one EIP-712 document. Only a plan's last step can be these.
    Orders(Vec<Order>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub to: Address,
    pub value: Amount,
    pub data: Bytes,
}

/// What shows that a step is done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Receipt(NativeTrail),
    StoredOrder,
    /// Its own receipt, and then a relayer's payment on another chain.
    Fill(Crossing),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crossing {
    pub to: ChainKey,
    pub asset: Asset,
    pub amount: Amount,
    /// The action is then planned again, on that chain.
    pub goes_on: bool,
}

/// How to read from a receipt where the native coin went, since it leaves no logs of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NativeTrail {
    /// The called address keeps the call's value.
    Kept,
    /// The called contract wraps what it needs and returns the rest, with whatever it unwraps.
    ThroughWrapper(Address),
    /// The called contract keeps the call's value, but for what it unwraps last.
    LastUnwrapping(Address),
    /// The called address keeps the call's value, and only the wallet's own unwrapping is seen to return any.
    Untraced(Address),
    /// The called contract is Seaport, which logs what it pays out and returns the rest.
    Seaport,
    /// Parts are joined. Each called address keeps its call's value, and the wallet gets what those unwrap.
    Joined(Address),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TradeTerms {
    pub slippage: Bps,
    pub price_impact: Bps,
    pub pool_fee: Bps,
    /// How much less arrives than the pools pay out.
    pub token_fee: Bps,
    /// Leaving a position is never refused for its price impact; entering one is.
    pub is_exit: bool,
}

/// An NFT's price against its collection's floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloorTerms {
    pub share_of_floor: Bps,
    pub is_sale: bool,
}

impl TradeTerms {
    fn worst(self, other: Self) -> Self {
        Self {
            slippage: self.slippage.max(other.slippage),
            price_impact: self.price_impact.max(other.price_impact),
            pool_fee: self.pool_fee.max(other.pool_fee),
            token_fee: self.token_fee.max(other.token_fee),
            is_exit: self.is_exit && other.is_exit,
        }
    }

    /// How much less than it pays a trade is expected to get.
    pub fn costs(self) -> Bps {
        Bps(self.price_impact.0.saturating_add(self.pool_fee.0).saturating_add(self.token_fee.0))
    }
}

impl Step {
    /// A plain call, whose receipt settles it.
    pub fn call(label: String, chain: &ChainKey, call: Call, bounds: Bounds) -> Self {
        let (payload, evidence) = (Payload::Call(call), Evidence::Receipt(NativeTrail::Kept));
        Self::new(label, chain, payload, bounds, evidence)
    }

    /// Its bounds are what the orders do if all are filled. They are dead once the last has ended.
    pub fn signing(label: String, chain: &ChainKey, orders: Vec<Order>, bounds: Bounds) -> Self {
        let deadline = orders.iter().map(Order::ends_at).max();
        let (payload, evidence) = (Payload::Orders(orders), Evidence::StoredOrder);
        Self { deadline, ..Self::new(label, chain, payload, bounds, evidence) }
    }

    fn new(label: String, chain: &ChainKey, payload: Payload, bounds: Bounds, evidence: Evidence) -> Self {
        let chain = chain.clone();
        Self {
            label,
            chain,
            payload,
            bounds,
            evidence,
            deadline: None,
            parts: Vec::new(),
            joined: Vec::new(),
            handling: None,
            by_spender: None,
        }
    }

    pub fn handled_by(self, handling: impl Into<Option<Handling>>) -> Self {
        Self { handling: handling.into().map(Box::new), ..self }
    }

    /// One for each of its calls.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.label.splitn(self.joined.len() + 1, JOINT)
    }

    pub fn sender(&self, wallet: Address) -> Address {
        self.by_spender.as_ref().map_or(wallet, |by| by.spender)
    }

    /// Whose code its sender takes on, if it is a spender's upgrade.
    pub fn upgrade(&self) -> Option<Address> {
        self.by_spender.as_ref()?.upgrade()
    }

    /// What its spender pulls for the gas float, besides what the step spends.
    pub fn refill(&self) -> Option<(Asset, Amount)> {
        self.by_spender.as_ref()?.batch()?.refill
    }

    /// The call by which its effects are read. For a spender's batch, that is one of the calls inside.
    pub fn act(&self) -> Result<(&Call, NativeTrail), Refusal> {
        let (call, trail) = self.transaction()?;
        Ok((self.by_spender.as_ref().and_then(|by| by.batch()).map_or(call, |batch| &batch.act), trail))
    }

    /// The joined calls that carry the native coin, of which no log would show that they were made.
    pub fn joined_payments(&self) -> impl Iterator<Item = &Call> {
        self.joined.iter().filter(|call| !call.value.is_zero())
    }

    /// Nothing leaves the wallet or reaches it.
    pub fn moves_nothing(&self) -> bool {
        self.bounds.spend.is_empty() && self.bounds.receive.is_empty()
    }

    pub fn orders(&self) -> Option<&[Order]> {
        match (&self.payload, &self.evidence) {
            (Payload::Orders(orders), Evidence::StoredOrder) => Some(orders),
            _ => None,
        }
    }

    pub fn crossing(&self) -> Option<&Crossing> {
        if let Evidence::Fill(crossing) = &self.evidence { Some(crossing) } else { None }
    }

    /// The call of a step that a receipt settles.
    pub fn transaction(&self) -> Result<(&Call, NativeTrail), Refusal> {
        match (&self.payload, &self.evidence) {
            (Payload::Call(call), Evidence::Receipt(trail)) => Ok((call, *trail)),
            (Payload::Call(call), Evidence::Fill(_)) => Ok((call, NativeTrail::Kept)),
            _ => Err(ErrorCode::Unsupported.because("This server cannot check a step of this kind.")),
        }
    }

    /// Wrapping gives exactly what it takes, so what follows it need not wait to see.
    pub fn only_wraps(&self) -> bool {
        let Evidence::Receipt(NativeTrail::Untraced(contract)) = self.evidence else { return false };
        matches!((&self.bounds.spend[..], &self.bounds.receive[..]), ([spend], [receive])
            if spend.asset == Asset::Native
                && receive.any_of == [Asset::Erc20 { contract }]
                && receive.at_least == spend.at_most)
    }

    /// Whether what a receipt's logs show keeps the bounds, as far as logs can show it.
    pub fn is_kept_by(&self, effects: &Effects) -> bool {
        let mut bounds = self.bounds.clone();
        if matches!(self.evidence, Evidence::Receipt(NativeTrail::Untraced(_))) {
            bounds.receive.retain(|bound| bound.any_of != [Asset::Native]);
        }
        bounds.check(effects).is_ok()
    }
}

impl Plan {
    pub fn of(steps: Vec<Step>) -> Self {
        Self {
            steps,
            trade: None,
            floor: None,
            permission: None,
            for_owner: Vec::new(),
            foreign_call: None,
            is_retreat: false,
            cancels: None,
            payees: Vec::new(),
            creates: None,
            ways_out: Vec::new(),
            warnings: Vec::new(),
            particulars: Box::default(),
        }
    }

    /// Adds another plan as a part, which its last step carries out. Policy judges the whole by its worst trade.
    pub fn add_part(&mut self, number: PartNumber, mut part: Self) {
        part.steps.last_mut().into_iter().for_each(|last| last.parts.push(number));
        self.steps.append(&mut part.steps);
        self.trade = self.trade.into_iter().chain(part.trade).reduce(TradeTerms::worst);
        self.payees.append(&mut part.payees);
        self.ways_out.append(&mut part.ways_out);
        for (all, more) in [(&mut self.warnings, part.warnings), (&mut self.for_owner, part.for_owner)] {
            all.extend(Vec::from_iter(more.into_iter().filter(|warning| !all.contains(warning))));
        }
    }

    pub fn has_parts(&self) -> bool {
        self.steps.iter().any(|step| !step.parts.is_empty())
    }

    /// Nothing may leave or arrive, and every approval is of nothing. A foreign call could do more than that unseen.
    pub fn only_revokes(&self) -> bool {
        let Bounds { spend, receive, approvals, .. } = self.bounds();
        let revokes = |approval: &Approval| approval.extent.amount() == Some(Amount::ZERO);
        self.foreign_call.is_none()
            && spend.is_empty()
            && receive.is_empty()
            && (self.is_retreat || !approvals.is_empty())
            && approvals.iter().all(revokes)
    }

    /// Whom it pays, approves or calls blindly, and the contracts of what it acquires. Not those of what it only parts with.
    pub fn counterparties(&self) -> Vec<Address> {
        let bounds = self.bounds();
        let acquired = bounds
            .receive
            .iter()
            .flat_map(|bound| &bound.any_of)
            .filter(|asset| bounds.most_spent(**asset).is_zero());
        let paid = bounds
            .receive
            .iter()
            .map(|bound| bound.to)
            .chain(bounds.approvals.iter().map(|approval| approval.spender));
        acquired
            .filter_map(|asset| asset.contract())
            .chain(paid)
            .chain(self.payees.iter().copied())
            .chain(self.split().1.iter().flat_map(Order::recipients))
            .chain(self.foreign_call.as_ref().map(|call| call.contract))
            .collect()
    }

    /// The steps that are transactions, and the orders that are signed after them.
    pub fn split(&self) -> (&[Step], &[Order]) {
        match self.steps.split_last().and_then(|(last, before)| Some((before, last.orders()?))) {
            Some(split) => split,
            None => (&self.steps, &[]),
        }
    }

    /// The transactions that can be signed at once: the next that moves anything, with the wrapping and the approvals
    /// before it. What comes after that is planned from what it did, unless it is another part.
    pub fn signed_together(&self) -> &[Step] {
        let transactions = self.split().0;
        let preparing =
            transactions.iter().take_while(|step| step.moves_nothing() || step.only_wraps()).count();
        let is_alone =
            self.foreign_call.is_some() || transactions.iter().any(|step| step.by_spender.is_some());
        let last_part =
            transactions.iter().take(MOST_SIGNED_TOGETHER).rposition(|step| !step.parts.is_empty());
        let count = if is_alone { 1 } else { last_part.unwrap_or(preparing) + 1 };
        &transactions[..count.min(transactions.len())]
    }

    /// All of its parts, or else the approvals that come first with the step that needs them. Empty if it has neither.
    pub fn joinable(&self) -> &[Step] {
        match self.signed_together() {
            _ if self.has_parts() && self.steps.len() > 1 => &self.steps,
            together @ [approvals @ .., _]
                if !approvals.is_empty() && approvals.iter().all(Step::moves_nothing) =>
            {
                together
            }
            _ => &[],
        }
    }

    /// Whether a simulation of one is a simulation of the other.
    pub fn makes_the_calls_of(&self, other: &Self) -> bool {
        (&self.steps, &self.ways_out, &self.foreign_call)
            == (&other.steps, &other.ways_out, &other.foreign_call)
    }

    /// Whether its next step keeps its bounds, or reverts, on whatever state it meets. Only a simulation vouches for a
    /// foreign call or a launch, and an order does not revert for want of what backs it.
    pub fn is_bounded_on_chain(&self) -> bool {
        self.foreign_call.is_none() && self.creates.is_none() && !self.split().0.is_empty()
    }

    /// The bounds of all steps together: what a click on the signing page approves.
    pub fn bounds(&self) -> Bounds {
        Bounds::of_all(self.steps.iter().map(|step| &step.bounds))
    }
}

/// A plan, with at least one step, whose every step was simulated and kept its bounds.
#[derive(Clone, Debug)]
pub struct Simulated {
    plan: Plan,
    effects: Vec<Effects>,
}

impl Simulated {
    pub fn check(plan: Plan, effects: Vec<Effects>) -> Result<Self, Refusal> {
        if plan.steps.is_empty() || plan.steps.len() != effects.len() {
            return Err(ErrorCode::SimulationFailed.because("The simulation did not cover every step."));
        }
        for (step, effects) in plan.steps.iter().zip(&effects) {
            step.bounds.check(effects).map_err(|breach| {
                let part = if step.parts.is_empty() {
                    String::new()
                } else {
                    format!(" The part is: {}.", step.label)
                };
                ErrorCode::UnexpectedEffects
                    .because(format!("Stopped before signing: in simulation, {breach}.{part}"))
            })?;
        }
        Ok(Self { plan, effects })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// With what is [joinable](Plan::joinable) in one step, for a wallet that can make several calls in one transaction.
    /// All of them then happen, or none. `wrapper` is the wrapped coin.
    pub fn joined(mut self, wallet: Address, wrapper: Address) -> Self {
        let together @ [earlier @ .., last] = self.plan.joinable() else { return self };
        let joined = earlier.iter().filter_map(|step| Some(step.transaction().ok()?.0.clone())).collect();
        let evidence = match earlier.iter().all(Step::moves_nothing) {
            true => last.evidence.clone(),
            false => Evidence::Receipt(NativeTrail::Joined(wrapper)),
        };
        let count = together.len();
        let step = Step {
            label: Vec::from_iter(together.iter().map(|step| &*step.label)).join(JOINT),
            bounds: Bounds::of_all(together.iter().map(|step| &step.bounds)),
            parts: together.iter().flat_map(|step| step.parts.iter().copied()).collect(),
            deadline: together.iter().filter_map(|step| step.deadline).min(),
            joined,
            evidence,
            ..last.clone()
        };
        let effects = Effects::combined(wallet, &self.effects[..count]);
        self.plan.steps.splice(..count, [step]);
        self.effects.splice(..count, [effects]);
        self
    }

    /// One entry for each step.
    pub fn effects(&self) -> &[Effects] {
        &self.effects
    }
}
