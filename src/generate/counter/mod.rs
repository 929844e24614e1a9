//! Durable counts, by record name. Nothing here depends on a format.
//!
//! Callers draw from memory or join a count's `queue`. Its `state` decides each `write`, which the
//! `scheduler` sends from a thread that all counters share.

mod guard;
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

pub(crate) use self::guard::Guard;
pub(crate) use self::pending::Drawn;
use self::pending::Pending;
use self::queue::{Refusal, Request};
#[allow(unused_imports, reason = "only gapless generators share it, and they need a database")]
pub(crate) use self::scheduler::PROBE_INTERVAL;
use self::scheduler::{Count, Scheduler};
use self::state::CountState;
use self::table::{MAX_COUNTS, Table};
use super::closing::{CLOSE_TIMEOUT, close_on_drop, close_timed_out};
use super::health::Health;
use crate::error::{Error, ErrorKind, Result};
use crate::namespace::{CountId, Setting};
use crate::store::Key;
use crate::threads::{Deadline, Waiter, call_store_blocking, lock};
use crate::time::Period;
use crate::token::AllowedCounts;

/// Far more than a check algorithm passes over in a row.
const MAX_SPARE_SEEN: usize = 64;

const RETRY_AFTER: Duration = Duration::from_millis(5);

/// A setting cannot be prefetched, so it waits this long even if `max_wait` is shorter.
const MIN_SETTING_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Counter {
    pub allowed: AllowedCounts,
    block: u64,
    pub max_wait: Duration,
    table: Mutex<Table>,
    scheduler: Arc<Scheduler>,
}

impl Counter {
    pub fn new(
        guard: Guard,
        allowed: AllowedCounts,
        block: u64,
        max_wait: Duration,
    ) -> Result<Self> {
        let scheduler = Scheduler::new(guard)?;
        Ok(Self { allowed, block, max_wait, table: Mutex::default(), scheduler })
    }

    pub fn guard(&self) -> &Guard {
        &self.scheduler.guard
    }

    #[inline]
    pub fn check_not_forked(&self) -> Result<()> {
        self.scheduler.fork.check()
    }

    pub fn key(&self, id: &CountId) -> Key {
        Key::new(&self.guard().namespace.name, id.name.as_str())
    }

    /// A count, if one is at hand. It allocates nothing, unless the next block is due.
    pub fn take_spare(&self, id: &CountId) -> Result<Option<u64>> {
        self.check_not_forked()?;
        let mut table = lock(&self.table);
        Ok(table
            .get(&id.name)
            .and_then(|count| self.scheduler.update(count, CountState::take_spare)))
    }

    /// `None` if the counts do not fit. With no wait, it has them fetched for the next call.
    pub async fn draw(
        &self,
        id: &CountId,
        amount: u64,
        waiter: Waiter,
        max_wait: Duration,
    ) -> Result<Option<Drawn<'_>>> {
        self.ask(id, Request::Draw(amount), waiter, max_wait).await
    }

    pub async fn set(&self, id: &CountId, setting: Setting, waiter: Waiter) -> Result<()> {
        let max_wait = self.max_wait.max(MIN_SETTING_WAIT);
        if let Setting::Exactly(_) = setting {
            // Otherwise this generator's own unused block would count as spent.
            self.ask(id, Request::Release, waiter, max_wait).await?;
        }
        self.ask(id, Request::Set(setting), waiter, max_wait).await.map(drop)
    }

    /// Undoes draws in the store too, where that is still possible.
    pub async fn undo(&self, draws: Vec<Drawn<'_>>, waiter: Waiter) {
        let deadline = Deadline::after(self.max_wait);
        let releases: Vec<_> = draws.into_iter().map(|drawn| drawn.release(deadline)).collect();
        for release in releases {
            // The caller has its own error to report, and `health` reports this one.
            let _ = release.answer(waiter).await;
        }
    }

    /// The counts that would be drawn next, if nobody else drew any. It blocks on the store.
    pub fn upcoming(&self, id: &CountId) -> Result<impl Iterator<Item = u64> + use<>> {
        self.check_not_forked()?;
        let (scheduler, name) = (self.scheduler.clone(), id.name);
        let last = call_store_blocking(move || {
            scheduler.guard.check()?;
            scheduler.guard.namespace.last_count(&name)
        })?;
        let count = lock(&self.table).get(&id.name).cloned();
        let mut spare = Vec::new();
        if let Some(count) = count {
            spare.extend(self.scheduler.lock_current(&count).state.spare().take(MAX_SPARE_SEEN));
        }
        Ok(spare.into_iter().chain(self.allowed.above(last)))
    }

    /// Whether this is the first call for the count, so that its warning is logged only once.
    pub fn is_first_warning(&self, id: &CountId) -> bool {
        lock(&self.table).get(&id.name).is_some_and(|count| !count.has_warned.swap(true, Relaxed))
    }

    /// The health, and the key of the count of `period` that has the fewest left.
    pub fn health(&self, period: Option<Period>) -> (Health, Option<Key>) {
        if let Err(forked) = self.check_not_forked() {
            return (Health::unreserved(Some(forked)), None);
        }
        let table = lock(&self.table);
        let current = || table.iter().filter(|count| Some(count.period) == period);
        let fullest = current()
            .filter_map(|count| Some((count.lock().state.counts_left()?, &count.key)))
            .min()
            .map(|(left, key)| (left, key.clone()));
        let (counts_left, key) = fullest.unzip();
        let warning = self.guard().namespace.store.warning();
        let health = Health::unreserved(self.scheduler.last_error.get());
        // Fetching ahead meets an outage while there are still counts to issue.
        let has_blocks = self.block > 1
            && current().next().is_some()
            && current().all(|count| self.scheduler.lock_current(count).state.has_spare());
        (Health { is_ready: health.is_ready || has_blocks, counts_left, warning, ..health }, key)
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
    pub async fn close(&mut self, waiter: Waiter) -> Result<()> {
        if let Err(forked) = self.check_not_forked() {
            // The counts and the store's connections belong to the parent.
            mem::forget((mem::take(&mut self.table), self.scheduler.clone()));
            return Err(forked);
        }
        let table = mem::take(&mut *lock(&self.table));
        let deadline = Deadline::after(CLOSE_TIMEOUT);
        let releases = table.iter().filter(|count| may_hold_counts(count)).map(|count| {
            Pending::submit(&self.scheduler, count.clone(), Request::Release, deadline)
        });
        // All are submitted before the first is awaited.
        let releases: Vec<_> = releases.collect();
        let mut first_error = None;
        for release in releases {
            match release.answer(waiter).await {
                Ok(_) => {}
                Err(Refusal::Failed(error)) => _ = first_error.get_or_insert(error),
                Err(_) => _ = first_error.get_or_insert_with(close_timed_out),
            }
        }
        let context = "could not give back unused counts, so they may be a gap";
        first_error.map_or(Ok(()), |error| Err(error.context(context)))
    }

    async fn ask(
        &self,
        id: &CountId,
        request: Request,
        waiter: Waiter,
        max_wait: Duration,
    ) -> Result<Option<Drawn<'_>>> {
        let deadline = Deadline::after(max_wait);
        match Pending::submit(&self.scheduler, self.count(id)?, request, deadline)
            .answer(waiter)
            .await
        {
            Ok(drawn) => Ok(Some(drawn)),
            Err(Refusal::Full) => Ok(None),
            Err(Refusal::TimedOut) if matches!(request, Request::Draw(_)) => {
                Err(with_retry(self.timed_out(max_wait)))
            }
            Err(Refusal::TimedOut) => Err(with_retry(count_is_held(max_wait))),
            Err(Refusal::Unanswered) => {
                Err(with_retry(count_is_held(max_wait).with_unknown_outcome()))
            }
            Err(Refusal::Failed(error)) => Err(with_retry(error)),
        }
    }

    fn count(&self, id: &CountId) -> Result<Arc<Count>> {
        self.check_not_forked()?;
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
        let state = CountState::new(self.allowed, self.block);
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
        close_on_drop(self.close(Waiter::Thread));
    }
}

fn count_is_held(wait: Duration) -> Error {
    ErrorKind::Store.error(format!(
        "the store did not answer within {wait:?}; check it, and end any open transaction that has \
         drawn on the count"
    ))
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
