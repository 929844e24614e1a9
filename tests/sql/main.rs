//! The sqlx stores and gapless numbers, on real databases.
//!
//! Tests that need a server are ignored unless `tests/servers.sh` runs them.

#![cfg(unix)]

mod columns;
mod failover;
mod gapless;
mod jobs;
mod locations;
mod mysql_servers;
mod operating;
mod setup;
mod store;
mod trust;

#[path = "../support/basics.rs"]
mod basics;
mod database;
#[path = "../support/mysql.rs"]
mod mysql;
#[path = "../support/servers.rs"]
mod servers;
