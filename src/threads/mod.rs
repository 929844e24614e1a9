//! The threads that all generators and stores of a process share, and how callers wait for them.
//!
//! A [`Store`](crate::Store) may block, so it is called on a [`Lane`]. The sockets of network stores
//! are served by one `io` thread. A caller waits for either until its own [`Deadline`].

mod fork;
#[cfg(feature = "tokio")]
pub(crate) mod io;
mod lane;
mod panics;
mod wait;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use self::fork::ForkGuard;
#[cfg(any(feature = "postgres", feature = "redis"))]
pub(crate) use self::fork::PerProcess;
pub(crate) use self::lane::{Lane, call_store, call_store_blocking};
pub(crate) use self::panics::{catch_store_panic, ignore_panic, report, store_panicked};
pub(crate) use self::wait::{Deadline, Waiter, block_on};
use crate::error::Error;

/// Ignores poisoning: no lock in this crate is held across a partial change.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn cannot_spawn(cause: std::io::Error) -> Error {
    Error::store(cause).context("cannot start a thread for the store")
}
