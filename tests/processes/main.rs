//! Real processes: the command line, fleets of it, and the servers that they share.
//!
//! Tests that need a server are ignored unless `tests/servers.sh` runs them.

#![cfg(unix)]

mod auditing;
mod fleet;
mod issuing;
mod operating;
#[cfg(all(feature = "postgres", feature = "redis"))]
mod operating_servers;
#[cfg(all(feature = "postgres", feature = "redis", feature = "tokio"))]
mod outages;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
mod postgres_replicas;
#[cfg(feature = "postgres")]
mod postgres_urls;
mod range;
mod reading;
#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "redis")]
mod redis_failover;
mod upgrades;

#[path = "../support/basics.rs"]
mod basics;
mod program;
#[path = "../support/servers.rs"]
mod servers;
