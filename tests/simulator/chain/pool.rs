//! What a node takes into its pool, and what a block takes out of it.

use countersign_rules::lifecycle::Reception;

use super::{Accounts, Chain, Op, Transaction, Wallet};

impl Chain {
    pub fn pooled_at(&self, wallet: Wallet, nonce: u64) -> Option<&Transaction> {
        self.pool.iter().find(|pooled| (pooled.wallet, pooled.nonce) == (wallet, Some(nonce)))
    }

    fn first_free_nonce(&self, wallet: Wallet, from: u64) -> u64 {
        (from..).find(|nonce| self.pooled_at(wallet, *nonce).is_none()).unwrap_or(from)
    }

    /// A wallet remembers what it has seen mined, though a reorg has removed that.
    pub fn nonce_in_wallet(&self, wallet: Wallet) -> u64 {
        let orphaned = self.orphaned.iter().filter(|receipt| receipt.transaction.wallet == wallet);
        let used = orphaned.filter_map(|receipt| Some(receipt.transaction.nonce? + 1));
        self.first_free_nonce(wallet, used.fold(self.account(wallet).nonce, u64::max))
    }

    pub fn receive(&mut self, transaction: Transaction) -> Reception {
        let (wallet, nonce) = (transaction.wallet, transaction.nonce.unwrap_or_default());
        let account = self.account(wallet);
        match self.pooled_at(wallet, nonce) {
            _ if nonce < account.nonce => Reception::NonceUsed,
            _ if self.terms.is_filtered && transaction.op != Op::NOTHING => Reception::Filtered,
            _ if !transaction.covers_its_data(&self.terms) => Reception::TooLittleGas,
            _ if transaction.most_cost() > account.coins => Reception::NoFunds,
            Some(pooled) if pooled.hash == transaction.hash => Reception::Accepted,
            Some(pooled) if transaction.max_fee * 10 < pooled.max_fee * 11 => Reception::Underpriced,
            _ if self.has_sequencer && transaction.max_fee < self.terms.base_fee => Reception::Underpriced,
            _ if self.has_sequencer && nonce > self.first_free_nonce(wallet, account.nonce) => {
                Reception::Unclear
            }
            _ => {
                self.admit(transaction);
                Reception::Accepted
            }
        }
    }

    /// Past the rules, as when the next block's maker has it from elsewhere.
    pub fn admit(&mut self, transaction: Transaction) {
        let is_spent = |receipt: &super::Receipt| {
            receipt.transaction.hash == transaction.hash
                || receipt.transaction.shares_nonce_with(&transaction)
        };
        if !self.receipts.iter().any(is_spent) {
            self.pool
                .retain(|pooled| pooled.hash != transaction.hash && !pooled.shares_nonce_with(&transaction));
            self.pool.push(transaction);
        }
    }

    pub(super) fn take_from_pool(&mut self, accounts: &Accounts) -> Option<Transaction> {
        let is_ready = |pooled: &Transaction| {
            let account = &accounts[pooled.wallet as usize];
            pooled.nonce.is_none_or(|nonce| {
                nonce == account.nonce
                    && pooled.max_fee >= self.terms.base_fee
                    && pooled.most_cost() <= account.coins
                    && pooled.covers_its_data(&self.terms)
            })
        };
        self.pool.iter().position(is_ready).map(|at| self.pool.remove(at))
    }
}
