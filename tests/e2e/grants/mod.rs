//! A customer's own wallet, trading unattended under caps that the chain enforces.

mod managing;
mod theft;
mod trading;
mod traps;
