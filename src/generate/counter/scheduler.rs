//! Runs one generator's writes and probes on the threads of the process.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, ptr};

use super::guard::Guard;
use super::queue::Request;
use super::state::CountState;
use super::write::Outcome;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::last_error::LastError;
use crate::namespace::Setting;
use crate::store::Key;
use crate::threads::{ForkGuard, Lane, catch_store_panic, ignore_panic, lock};
use crate::time::Period;

/// Under a lane's width, so that one busy generator leaves places for the others.
const MAX_RUNNERS: usize = 4;

/// An unready pod gets no traffic, so it must test the store by itself.
pub(crate) const PROBE_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Count {
    pub key: Key,
    pub period: Period,
    pub has_warned: AtomicBool,
    guarded: Mutex<Guarded>,
}

pub(super) struct Guarded {
    pub state: CountState,
    /// The count is in the ready list, or a runner has it.
    pub is_scheduled: bool,
    /// Why its own record cannot be read.
    pub damage: Option<Error>,
    /// [`Guard::losses`] when its counts were reserved.
    losses: u64,
}

impl Count {
    pub fn new(key: Key, period: Period, state: CountState) -> Self {
        let guarded = Mutex::new(Guarded { state, is_scheduled: false, damage: None, losses: 0 });
        Self { key, period, has_warned: AtomicBool::new(false), guarded }
    }

    /// A change that may answer a caller or need a write must use [`Scheduler::update`] instead.
    pub fn lock(&self) -> MutexGuard<'_, Guarded> {
        lock(&self.guarded)
    }

    /// Ends a turn at writing, and returns whether the count needs another.
    fn stays_scheduled(&self) -> bool {
        let mut guarded = self.lock();
        guarded.is_scheduled = guarded.state.has_work();
        guarded.is_scheduled
    }
}

pub(super) struct Scheduler {
    pub guard: Guard,
    pub last_error: LastError,
    pub fork: ForkGuard,
    counts: &'static Lane,
    retries: &'static Lane,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    /// The counts that need a write.
    ready: VecDeque<Arc<Count>>,
    /// How many jobs are taking counts from `ready`.
    runners: usize,
    /// The count whose write failed last, while a probe is pending.
    to_probe: Option<Arc<Count>>,
}

impl Scheduler {
    pub fn new(guard: Guard) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            guard,
            last_error: LastError::default(),
            fork: ForkGuard::new()?,
            counts: Lane::counts()?,
            retries: Lane::retries()?,
            work: Mutex::default(),
        }))
    }

    pub fn backlog(&self) -> usize {
        lock(&self.work).ready.len()
    }

    /// Like [`Count::lock`], without the spare counts that a failover has made unsafe.
    #[inline]
    pub fn lock_current<'a>(&self, count: &'a Count) -> MutexGuard<'a, Guarded> {
        let mut guarded = count.lock();
        let losses = self.guard.losses();
        if mem::replace(&mut guarded.losses, losses) != losses {
            guarded.state.forget_reserved();
        }
        guarded
    }

    /// Changes a count, then starts the write and wake-ups that the change calls for.
    pub fn update<T>(
        self: &Arc<Self>,
        count: &Arc<Count>,
        change: impl FnOnce(&mut CountState) -> T,
    ) -> T {
        let mut guarded = self.lock_current(count);
        let Guarded { state, is_scheduled, .. } = &mut *guarded;
        let result = change(state);
        let needs_runner = state.has_work() && !mem::replace(is_scheduled, true);
        let wakers = state.queue.take_wakers();
        drop(guarded);

        if needs_runner {
            self.schedule(count.clone());
        }
        for waker in wakers {
            ignore_panic(|| waker.wake());
        }
        result
    }

    fn schedule(self: &Arc<Self>, count: Arc<Count>) {
        let mut work = lock(&self.work);
        work.ready.push_back(count);
        if work.runners < MAX_RUNNERS {
            work.runners += 1;
            drop(work);
            self.clone().submit_runner();
        }
    }

    fn lane(&self) -> &'static Lane {
        if self.last_error.is_set() { self.retries } else { self.counts }
    }

    fn submit_runner(self: Arc<Self>) {
        let lane = self.lane();
        lane.submit(Duration::ZERO, move || {
            while let Some(count) = self.next_ready() {
                self.write_once(&count);
                if count.stays_scheduled() {
                    lock(&self.work).ready.push_back(count);
                }
                // Take turns with other generators.
                if lane.has_backlog() || !ptr::eq(lane, self.lane()) {
                    return self.submit_runner();
                }
            }
        });
    }

    /// `None` ends the runner.
    fn next_ready(&self) -> Option<Arc<Count>> {
        let mut work = lock(&self.work);
        let count = work.ready.pop_front();
        work.runners -= usize::from(count.is_none());
        count
    }

    fn write_once(self: &Arc<Self>, count: &Arc<Count>) {
        if let Some(write) = self.update(count, CountState::next_write) {
            let result = catch_store_panic(|| self.guard.send(&write, &count.key));
            self.note_failure(count, &result);
            self.update(count, |state| state.finish(write, result));
        }
    }

    /// A lost race or a refused setting is no failure, and one damaged record is no failure of the store.
    fn note_failure(self: &Arc<Self>, count: &Arc<Count>, result: &Result<Outcome>) {
        let is_failure =
            |e: &&Error| !matches!(e.kind(), ErrorKind::Busy | ErrorKind::AlreadyIssued);
        let failure = result.as_ref().err().filter(is_failure);
        // A guard that has not passed has met damage in a record that every count needs.
        let is_confined = failure.is_some_and(|error| error.kind() == ErrorKind::StoreDamaged)
            && !self.guard.is_due()
            && catch_store_panic(|| Ok(self.guard.namespace.is_readable())).unwrap_or(false);
        count.lock().damage = failure.filter(|_| is_confined).cloned();
        self.last_error.record(failure.filter(|_| !is_confined));
        if failure.is_some() {
            self.probe_later(count);
        }
    }

    /// The probe is a write, because a store that answers reads may still refuse writes.
    fn probe_later(self: &Arc<Self>, failed: &Arc<Count>) {
        if lock(&self.work).to_probe.replace(failed.clone()).is_some() {
            return;
        }
        let scheduler = Arc::downgrade(self);
        self.counts.submit(PROBE_INTERVAL, move || {
            let Some(scheduler) = scheduler.upgrade() else { return };
            let count = lock(&scheduler.work).to_probe.take();
            let has_failed =
                |count: &Arc<Count>| scheduler.last_error.is_set() || count.lock().damage.is_some();
            let Some(count) = count.filter(has_failed) else { return };
            if count.lock().is_scheduled {
                return scheduler.probe_later(&count);
            }
            scheduler.update(&count, |state| state.submit(Request::Set(Setting::Rewrite), None));
        });
    }
}
