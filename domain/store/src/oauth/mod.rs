//! OAuth clients, consents under way, and the credentials of every machine.

pub mod clients;
pub mod consent_requests;
pub mod credentials;
pub mod device_requests;
