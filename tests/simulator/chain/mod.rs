//! A model chain: blocks, receipts and finality. A node that lags shows it up to a lower height.

mod contracts;
mod moves;
mod pool;

use std::fmt;

pub use contracts::*;
use countersign_rules::{address::Hash, asset::ChainKey, fees::PLAIN_TRANSFER_GAS, ids::StepId};
use strum::VariantArray;

use crate::world::{Number, Setup, hash};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Network {
    Home,
    /// Where the bridge delivers.
    Away,
}

impl Network {
    pub fn key(self) -> ChainKey {
        ["home", "away"][self as usize].parse().expect("it is a valid key")
    }

    pub fn of(key: &ChainKey) -> Self {
        if key.as_str().starts_with('h') { Self::Home } else { Self::Away }
    }
}

#[derive(Clone, Copy)]
pub struct Transaction {
    pub hash: Hash,
    pub network: Network,
    /// Whose nonce it uses, and whose funds it moves unless it pulls them.
    pub wallet: Wallet,
    /// `None` if somebody else sends it, and pays for it.
    pub nonce: Option<u64>,
    pub op: Op,
    /// Its sender takes on code, which uses the next nonce too.
    pub upgrades: bool,
    pub gas_limit: u64,
    pub max_fee: u64,
    pub errand: Option<Errand>,
}

/// What a transaction was really sent for. Only the checks may look at this: no chain shows it.
#[derive(Clone, Copy)]
pub struct Errand {
    pub action: Number,
    pub step: StepId,
    pub ordinal: i32,
    /// The limits count it.
    pub is_limited: bool,
}

#[derive(Clone, Copy)]
pub struct Receipt {
    pub transaction: Transaction,
    pub block: u64,
    pub block_hash: Hash,
    /// `None` if it reverted.
    pub paid_out: Option<u64>,
    pub ran_out_of_gas: bool,
    pub fee: u64,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub hash: Hash,
    pub time: u64,
    pub accounts: Accounts,
}

pub struct Chain {
    pub blocks: Vec<Block>,
    pub finalized: u64,
    /// The greatest height that it has had.
    tallest: u64,
    /// Of the canonical blocks, in order.
    pub receipts: Vec<Receipt>,
    /// Of the blocks that reorgs removed.
    pub orphaned: Vec<Receipt>,
    pub pool: Vec<Transaction>,
    pub terms: Terms,
    has_sequencer: bool,
}

impl Transaction {
    pub fn is_for(&self, action: Number) -> bool {
        self.errand.is_some_and(|errand| errand.action == action)
    }

    /// Whose funds it moves.
    pub fn holder(&self) -> Wallet {
        if self.op.pull.is_some() { self.wallet.owner() } else { self.wallet }
    }

    fn shares_nonce_with(&self, other: &Self) -> bool {
        self.nonce.is_some() && (self.wallet, self.nonce) == (other.wallet, other.nonce)
    }

    fn most_cost(&self) -> u64 {
        self.op.sent() + self.gas_limit * self.max_fee
    }

    fn covers_its_data(&self, terms: &Terms) -> bool {
        self.gas_limit >= PLAIN_TRANSFER_GAS + terms.surcharge
    }
}

impl fmt::Display for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:?}", self.op.kind, self.wallet)?;
        self.nonce.iter().try_for_each(|nonce| write!(f, " at nonce {nonce}"))?;
        self.errand.iter().try_for_each(|errand| write!(f, " for action {}", errand.action))
    }
}

impl Receipt {
    pub fn succeeded(&self) -> bool {
        self.paid_out.is_some()
    }
}

impl Chain {
    pub fn new(network: Network, setup: &Setup) -> Self {
        let coins = match network {
            Network::Home if setup.is_poor => 3 * DOLLAR,
            Network::Home => RICH,
            // Enough for fees, so what is bought there depends on the bridge.
            Network::Away => 15 * DOLLAR,
        };
        let granted = if setup.has_small_grant { 100 * DOLLAR } else { RICH };
        let account = Account { coins, tokens: RICH, granted, ..Account::default() };
        let mut accounts = [account; _];
        accounts[Wallet::Spender as usize].is_upgraded = setup.is_spender_upgraded;
        if let Some(position) = setup.position.filter(|_| network == Network::Home) {
            let own = &mut accounts[setup.wallet as usize];
            *(if position.asset == TOKEN { &mut own.tokens } else { &mut own.coins }) = position.holding;
            (own.router_allowance, own.wrapped_allowance) =
                (position.standing_allowance, position.standing_allowance);
            own.wrapped = position.wrapped;
        }
        Self {
            blocks: vec![Block { hash: hash(0), time: 0, accounts }],
            finalized: 0,
            tallest: 0,
            receipts: Vec::new(),
            orphaned: Vec::new(),
            pool: Vec::new(),
            terms: Terms::usual(setup.token_needs_reset),
            has_sequencer: setup.has_sequencer,
        }
    }

    pub fn height(&self) -> u64 {
        self.blocks.len() as u64 - 1
    }

    pub fn block(&self, number: u64) -> &Block {
        &self.blocks[number as usize]
    }

    pub fn has_block(&self, number: u64, hash: Hash) -> bool {
        number <= self.height() && self.block(number).hash == hash
    }

    pub fn account_at(&self, number: u64, wallet: Wallet) -> Account {
        self.block(number).accounts[wallet as usize]
    }

    pub fn account(&self, wallet: Wallet) -> Account {
        self.account_at(self.height(), wallet)
    }

    pub fn receipts_up_to(&self, number: u64) -> impl Iterator<Item = &Receipt> {
        self.receipts.iter().take_while(move |receipt| receipt.block <= number)
    }

    /// Where the order or the deposit of that amount met that fate.
    pub fn find_up_to(&self, number: u64, kind: Kind, amount: u64) -> Option<&Receipt> {
        self.receipts_up_to(number).find(|receipt| {
            receipt.succeeded()
                && receipt.transaction.op.kind == kind
                && receipt.transaction.op.amount == amount
        })
    }

    /// Whether it has gone through, or could in some future that keeps the final blocks.
    pub fn may_take_effect(&self, transaction: &Transaction) -> bool {
        let decides = |receipt: &&Receipt| {
            receipt.transaction.hash == transaction.hash || receipt.transaction.shares_nonce_with(transaction)
        };
        match self.receipts_up_to(self.finalized).find(decides) {
            Some(receipt) => receipt.transaction.hash == transaction.hash && receipt.succeeded(),
            None => !self.has_outlived(transaction.op),
        }
    }

    /// Whether a final block is past its deadline.
    pub fn has_outlived(&self, op: Op) -> bool {
        op.deadline.is_some_and(|deadline| self.block(self.finalized).time > deadline)
    }

    /// Adds a block of at most `room` transactions.
    fn mine(&mut self, hash: Hash, time: u64, room: usize, reverts_payments: bool) {
        let (number, mut accounts) = (self.height() + 1, self.block(self.height()).accounts);
        for _ in 0..room {
            let Some(transaction) = self.take_from_pool(&accounts) else { break };
            let (account, gas) =
                (&mut accounts[transaction.wallet as usize], transaction.op.gas(&self.terms));
            let (mut fee, mut ran_out_of_gas) = (0, false);
            if transaction.nonce.is_some() {
                (fee, ran_out_of_gas) =
                    (gas.min(transaction.gas_limit) * self.terms.base_fee, gas > transaction.gas_limit);
                (account.nonce, account.coins) = (account.nonce + 1, account.coins - fee);
            }
            if transaction.upgrades {
                (account.nonce, account.is_upgraded) = (account.nonce + 1, true);
            }
            let can_pull = account.is_upgraded || transaction.op.pull.is_none();
            let account = &mut accounts[transaction.holder() as usize];
            let is_refused = reverts_payments && transaction.op.spends().is_some();
            let can_run = can_pull && !ran_out_of_gas && !is_refused && !self.is_closed(transaction.op);
            let paid_out = can_run.then(|| transaction.op.run(account, &self.terms, time)).flatten();
            self.receipts.push(Receipt {
                transaction,
                block: number,
                block_hash: hash,
                paid_out,
                ran_out_of_gas,
                fee,
            });
        }
        self.blocks.push(Block { hash, time, accounts });
    }

    /// Seaport and the bridge settle each thing once.
    fn is_closed(&self, op: Op) -> bool {
        let has = |kind| self.find_up_to(u64::MAX, kind, op.amount).is_some();
        match op.kind {
            Kind::FillOrder | Kind::CancelOrder => has(Kind::FillOrder) || has(Kind::CancelOrder),
            Kind::Deliver | Kind::Refund => has(op.kind),
            _ => false,
        }
    }

    /// Removes the blocks after that one, and gives their transactions.
    fn rewind_to(&mut self, number: u64) -> Vec<Transaction> {
        self.tallest = self.tallest.max(self.height());
        self.blocks.truncate(number as usize + 1);
        let gone = self.receipts.split_off(self.receipts_up_to(number).count());
        self.orphaned.extend(&gone);
        gone.into_iter().map(|receipt| receipt.transaction).collect()
    }
}
