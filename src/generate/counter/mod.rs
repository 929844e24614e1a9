//! Durable counts, by record name. Nothing here depends on a format.
//!
//! Callers draw from memory or join a count's `queue`. Its `state` decides each `write`, which the
//! `scheduler` sends from a thread that all counters share.

mod guard;
mod peek;
mod pending;
pub(super) mod queue;
pub(super) mod ranges;
mod scheduler;
pub(super) mod state;
mod table;
pub(super) mod write;

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arrayvec::ArrayString;

pub(crate) use self::guard::Guard;
pub(crate) use self::pending::Drawn;
use self::pending::Pending;
use self::queue::{Refusal, Request};
use self::scheduler::{Count, Scheduler};
use self::state::CountState;
use self::table::{MAX_COUNTS, Table};
use super::background::{SHUTDOWN_TIMEOUT, log_failed_close, shutdown_timed_out};
use super::deadline::Deadline;
use super::health::Health;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Period;
use crate::store::Key;
use crate::threads::{block_on, lock};

/// The limit that [`Key::name`] promises to stores.
pub(crate) const MAX_NAME_BYTES: usize = 255;

const RETRY_AFTER: Duration = Duration::from_millis(5);

/// A raise cannot be prefetched, so it waits this long even if `max_wait` is shorter.
const MIN_RAISE_WAIT: Duration = Duration::from_secs(2);

/// Which count to draw on. Within a generator, the name determines the other two parts.
pub(crate) struct CountId {
    pub name: ArrayString<MAX_NAME_BYTES>,
    /// Less than `u64::MAX`.
    pub largest: u64,
    /// Only for telling which counts are current.
    pub period: Period,
}

pub(crate) struct Counter {
    block: u64,
    pub max_wait: Duration,
    table: Mutex<Table>,
    scheduler: Arc<Scheduler>,
}

impl Counter {
    pub fn new(guard: Guard, block: u64, max_wait: Duration) -> Result<Self> {
        Ok(Self { block, max_wait, table: Mutex::default(), scheduler: Scheduler::new(guard)? })
    }

    pub fn guard(&self) -> &Guard {
        &self.scheduler.guard
    }

    pub fn key(&self, id: &CountId) -> Key {
        Key::new(&self.guard().namespace.name, id.name.as_str())
    }

    /// A count, if one is at hand. It allocates nothing.
    pub fn take_spare(&self, id: &CountId) -> Result<Option<u64>> {
        self.scheduler.fork.check()?;
        let mut table = lock(&self.table);
        Ok(table
            .get(&id.name)
            .and_then(|count| self.scheduler.lock_current(count).state.take_spare()))
    }

    /// `None` if the counts do not fit. With no time left, it has them fetched for the next call.
    pub async fn draw(
        &self,
        id: &CountId,
        amount: u64,
        deadline: Deadline,
    ) -> Result<Option<Drawn<'_>>> {
        self.ask(id, Request::Draw(amount), deadline).await
    }

    /// Makes the next count at least `next`. Returns `false` if that does not fit.
    pub async fn raise(&self, id: &CountId, next: u64) -> Result<bool> {
        let deadline = Deadline::new(self.max_wait.max(MIN_RAISE_WAIT));
        Ok(next <= id.largest && self.ask(id, Request::Raise(next), deadline).await?.is_some())
    }

    /// Undoes draws in the store too, where that is still possible.
    pub async fn undo(&self, draws: Vec<Drawn<'_>>) {
        for release in Vec::from_iter(draws.into_iter().map(|drawn| drawn.release(self.max_wait))) {
            // The caller has its own error to report, and `health` reports this one.
            let _ = release.await;
        }
    }

    /// Whether this is the first call for the count, so that its warning is logged only once.
    pub fn is_first_warning(&self, id: &CountId) -> bool {
        lock(&self.table).get(&id.name).is_some_and(|count| !count.has_warned.swap(true, Relaxed))
    }

    /// The health, and the key of the count of `period` that has the fewest left.
    pub fn health(&self, period: Option<Period>) -> (Health, Option<Key>) {
        if let Err(forked) = self.scheduler.fork.check() {
            return (Health::unreserved(Some(forked)), None);
        }
        let fullest = lock(&self.table)
            .iter()
            .filter(|count| Some(count.period) == period)
            .filter_map(|count| Some((count.lock().state.counts_left()?, &count.key)))
            .min()
            .map(|(left, key)| (left, key.clone()));
        let (counts_left, key) = fullest.unzip();
        let warning = self.guard().namespace.store.warning();
        (
            Health { counts_left, warning, ..Health::unreserved(self.scheduler.last_error.get()) },
            key,
        )
    }

    /// Why some count of `period` cannot be drawn on, although the store works.
    pub fn damage(&self, period: Option<Period>) -> Option<Error> {
        if self.scheduler.fork.has_forked() {
            return None;
        }
        let table = lock(&self.table);
        let mut current = table.iter().filter(|count| Some(count.period) == period);
        current.find_map(|count| count.lock().damage.clone())
    }

    /// Gives back unused counts, wherever nobody has reserved past them.
    pub fn close(&mut self) -> Result<()> {
        if let Err(forked) = self.scheduler.fork.check() {
            // The counts and the store's connections belong to the parent.
            mem::forget((mem::take(&mut self.table), self.scheduler.clone()));
            return Err(forked);
        }
        let table = mem::take(&mut *lock(&self.table));
        let deadline = Deadline::new(SHUTDOWN_TIMEOUT);
        let releases = table.iter().filter(|count| may_hold_counts(count)).map(|count| {
            Pending::submit(&self.scheduler, count.clone(), Request::Release, deadline)
        });
        let mut first_error = None;
        for release in Vec::from_iter(releases) {
            match block_on(release) {
                Ok(_) => {}
                Err(Refusal::Failed(error)) => _ = first_error.get_or_insert(error),
                Err(_) => _ = first_error.get_or_insert_with(shutdown_timed_out),
            }
        }
        let context = "could not give back unused counts, so they may be a gap";
        first_error.map_or(Ok(()), |error| Err(error.context(context)))
    }

    async fn ask(
        &self,
        id: &CountId,
        request: Request,
        deadline: Deadline,
    ) -> Result<Option<Drawn<'_>>> {
        match Pending::submit(&self.scheduler, self.count(id)?, request, deadline).await {
            Ok(drawn) => Ok(Some(drawn)),
            Err(Refusal::Full) => Ok(None),
            Err(Refusal::TimedOut) => Err(with_retry(self.timed_out(deadline.max_wait))),
            Err(Refusal::Failed(error)) => Err(with_retry(error)),
        }
    }

    fn count(&self, id: &CountId) -> Result<Arc<Count>> {
        self.scheduler.fork.check()?;
        let mut table = lock(&self.table);
        if let Some(count) = table.get(&id.name) {
            return Ok(count.clone());
        }
        // Counts that wait for the store cannot be evicted, so their number needs its own bound.
        if self.scheduler.backlog() >= MAX_COUNTS {
            return Err(with_retry(ErrorKind::Busy.error(format!(
                "{MAX_COUNTS} different counts are waiting for the store; retry shortly"
            ))));
        }
        let state = CountState::new(id.largest, self.block);
        let count = Arc::new(Count::new(self.key(id), id.period, state));
        let evicted = table.insert(count.clone());
        drop(table);
        for count in evicted.iter().filter(|count| may_hold_counts(count)) {
            self.scheduler.update(count, |state| state.submit(Request::Release, None));
        }
        Ok(count)
    }

    fn timed_out(&self, wait: Duration) -> Error {
        self.scheduler.last_error.get().unwrap_or_else(|| match wait {
            Duration::ZERO => {
                ErrorKind::Busy.error("the next count is being fetched; retry shortly")
            }
            _ => ErrorKind::Store.error(format!(
                "the store gave no count within {wait:?}; check it, or set a `counter_block` or a \
                 longer `max_wait`"
            )),
        })
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        log_failed_close(self.close());
    }
}

fn may_hold_counts(count: &Count) -> bool {
    let guarded = count.lock();
    guarded.is_scheduled || guarded.state.has_spare()
}

fn with_retry(error: Error) -> Error {
    match (error.kind(), error.retry_after()) {
        (ErrorKind::Store | ErrorKind::Busy, None) => error.retry_in(RETRY_AFTER),
        _ => error,
    }
}
