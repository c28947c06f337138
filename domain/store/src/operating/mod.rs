//! What the operator sets, and sees.

pub mod actions;
pub mod audit;
pub mod flags;
pub mod operations;
pub mod operators;
pub mod outcomes;
pub mod restore;
pub mod suspensions;
