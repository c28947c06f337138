pub mod claimable_fees;
pub mod earnings;
pub mod fee_analysis;
pub mod fee_claim;
pub mod token_launch;
