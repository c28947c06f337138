//! The authorisation server.

mod assertions;
mod device;
mod documents;
mod grants;
mod pause;
mod read_only;
