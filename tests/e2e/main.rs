//! The product as its users meet it: the real binary, Postgres and EVM bytecode. `tests/run` starts the sandbox
//! that most of these share, each with a customer of its own.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bad_input;
mod batches;
mod bridging;
mod chains;
mod chaos;
mod connections;
mod console;
mod contract_wallets;
mod contracts;
mod custody;
mod customer;
mod dashboard;
mod examples;
mod faults;
mod generated;
mod grants;
mod harness;
mod history;
mod index;
mod isolation;
mod jobs;
mod key_export;
mod launches;
mod manual;
mod mcp;
mod nfts;
mod notices;
mod oauth;
mod operations;
mod orders;
mod paper;
mod prices;
mod privy;
mod production;
mod quirks;
mod rate_limits;
mod reads;
mod records;
mod rest;
mod risk;
mod sandbox;
mod serving;
mod sign_in;
mod tax;
mod telemetry;
mod tokens;
mod trading;
mod transfers;
mod unattended;
mod upgrade;
mod waves;
mod webhooks;
mod x_buys;
