//! A generator's state, for readiness probes and metrics.

use std::time::Duration;

use crate::error::Error;

/// A snapshot of a generator. Taking one does no I/O.
///
/// ```
/// use orderflake::{Layout, MemoryStore, SnowflakeGenerator};
///
/// let ids = SnowflakeGenerator::builder(Layout::classic()).store(MemoryStore::new()).build()?;
/// let health = ids.health();
/// assert!(health.is_ready() && health.last_error().is_none());
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Health {
    pub(crate) is_ready: bool,
    pub(crate) worker: Option<u32>,
    pub(crate) reserved_for: Option<Duration>,
    pub(crate) lead: Duration,
    pub(crate) last_error: Option<Error>,
    pub(crate) counts_left: Option<u64>,
    pub(crate) warning: Option<String>,
}

impl Health {
    /// For a source that holds no reservation, and so is ready unless it has failed.
    pub(crate) fn unreserved(last_error: Option<Error>) -> Self {
        let is_ready = last_error.is_none();
        Self {
            is_ready,
            worker: None,
            reserved_for: None,
            lead: Duration::ZERO,
            last_error,
            counts_left: None,
            warning: None,
        }
    }

    pub(crate) fn failed(self, error: Error) -> Self {
        Self { is_ready: false, last_error: Some(error), ..self }
    }

    pub(crate) fn add_warning(&mut self, new: String) {
        self.warning = Some(match self.warning.take() {
            Some(earlier) => format!("{earlier}. Also, {new}"),
            None => new,
        });
    }

    /// Whether the generator can issue now. During an outage, it is true while a reservation lasts.
    ///
    /// A full count makes it false until the next period, unless the counter has `per=`.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// The worker held. `None` while there is none, and for counters and UUIDs.
    pub fn worker(&self) -> Option<u32> {
        self.worker
    }

    /// How much longer ids could be issued if the store failed now. `None` without a worker.
    pub fn reserved_for(&self) -> Option<Duration> {
        self.reserved_for
    }

    /// How far the latest id is ahead of the clock, after a burst or a step back.
    pub fn lead(&self) -> Duration {
        self.lead
    }

    /// How many counts the current period has left, as of the store's last answer. With `per=`, it
    /// is the least among the values in use. `None` before the period's first count, and for
    /// snowflakes and UUIDs.
    pub fn counts_left(&self) -> Option<u64> {
        self.counts_left
    }

    /// What needs attention before it causes a failure: a count that is four fifths full, a format in
    /// its last year, a damaged count among several kept by `per=`, a failover that would stop counts,
    /// or another [weakness in the store's set-up](crate::Store::warning).
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Why the format can issue no more or, until an exchange with the store succeeds, why the last
    /// one failed.
    pub fn last_error(&self) -> Option<&Error> {
        self.last_error.as_ref()
    }
}
