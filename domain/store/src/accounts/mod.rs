//! Customers, their wallets and sign-ins, and what they have let in.

pub mod address_book;
pub mod alias_edits;
pub mod connections;
pub mod customers;
pub mod grants;
pub mod key_exports;
pub mod pending_changes;
pub mod permissions;
pub mod privy_users;
pub mod profiles;
pub mod sealed_keys;
pub mod sessions;
pub mod withdrawals;
pub mod x;
