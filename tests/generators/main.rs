//! Generators and embedded stores, through the public API, within one process.

mod allocation;
#[cfg(feature = "tokio")]
mod asynchronous;
mod batches;
mod clocks;
mod counters;
mod file_store;
mod leases;
mod namespaces;
mod settings;
mod stores;
#[cfg(feature = "uuid")]
mod uuids;

#[path = "../support/basics.rs"]
mod basics;
mod rig;
