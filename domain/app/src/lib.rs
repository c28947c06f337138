//! What every request has behind it: the services, the caller, admission, rate limits, and the one way to queue work.

pub mod admission;
mod caller;
mod countersigning;
pub mod finding;
mod reading;
pub mod request;
mod services;
mod submit;
pub mod usage;

pub use caller::Caller;
pub use services::{Metering, Services, Settings};
