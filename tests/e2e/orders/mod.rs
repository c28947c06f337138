//! Orders, schedules and alerts. That one has not fired is shown by another, which has seen the same price.

mod access;
mod countersigning;
mod holds;
mod idling;
mod managing;
pub mod order;
pub mod pool;
mod retries;
mod rough;
mod schedules;
mod sentences;
