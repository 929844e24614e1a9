//! The threads that call stores.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use futures_channel::oneshot;

use super::fork::PerProcess;
use super::panics::{catch_store_panic, ignore_panic, store_panicked};
use super::wait::block_on;
use super::{cannot_spawn, lock};
use crate::error::Result;

const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// A job that has run this long is taken to wait for a store that is down, and gives up its place.
const STUCK_AFTER: Duration = Duration::from_millis(100);

/// Bounds the threads that stuck jobs can hold.
const MAX_THREADS: usize = 256;

/// Runs a few jobs at a time, in the order that they fall due. Its threads start on demand, and all
/// but the first end when idle.
///
/// Each kind of work has its own lane, so that a backlog of one kind holds up no other.
pub(crate) struct Lane {
    /// How many jobs run at once, not counting those that are stuck.
    width: usize,
    state: Mutex<State>,
    job_added: Condvar,
}

/// A time, and then the order of submission.
type Place = (Instant, u64);

#[derive(Default)]
struct State {
    /// By the time due.
    jobs: BTreeMap<Place, Box<dyn FnOnce() + Send>>,
    /// By the time begun.
    running: BTreeSet<Place>,
    submitted: u64,
    threads: usize,
}

impl State {
    fn idle_threads(&self) -> usize {
        self.threads - self.running.len()
    }
}

impl Lane {
    /// Writes to counts.
    pub fn counts() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 8)
    }

    /// Renewals of leases.
    pub fn leases() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 8)
    }

    /// Either of those for a generator whose last call failed, so that an outage of one store does
    /// not occupy the threads of the others.
    pub fn retries() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 4)
    }

    /// Whatever a caller waits for with no deadline: building, peeking and the operators' tools.
    fn calls() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 8)
    }

    /// The lane has a thread from now on, so that submitting a job cannot fail.
    fn start(slot: &'static PerProcess<Self>, width: usize) -> Result<&'static Self> {
        let new = || Ok(Self { width, state: Mutex::default(), job_added: Condvar::new() });
        let lane = slot.get(new)?;
        let mut state = lock(&lane.state);
        if state.threads == 0 {
            lane.add_thread(&mut state)?;
        }
        Ok(lane)
    }

    pub fn submit(&'static self, delay: Duration, job: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.state);
        state.submitted += 1;
        let place = (Instant::now() + delay, state.submitted);
        state.jobs.insert(place, Box::new(job));
        self.have_next_job_watched(state);
    }

    /// Submits the job at once. It runs even if its result is never awaited.
    pub fn run<T: Send + 'static, F: FnOnce() -> Result<T> + Send + 'static>(
        &'static self,
        job: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let (sender, result) = oneshot::channel();
        self.submit(Duration::ZERO, || _ = sender.send(catch_store_panic(job)));
        async { result.await.unwrap_or_else(|_| Err(store_panicked())) }
    }

    /// Whether a job is due, and has not begun.
    pub fn has_backlog(&self) -> bool {
        lock(&self.state).jobs.first_key_value().is_some_and(|((due, _), _)| *due <= Instant::now())
    }

    fn add_thread(&'static self, state: &mut State) -> Result<()> {
        let builder = thread::Builder::new().name("orderflake".into());
        builder.spawn(|| self.run_jobs()).map_err(cannot_spawn)?;
        state.threads += 1;
        Ok(())
    }

    /// Any running job may hang, so an idle thread must watch for the next.
    fn have_next_job_watched(&'static self, mut state: MutexGuard<'_, State>) {
        if state.jobs.is_empty() {
            return;
        }
        if state.idle_threads() == 0 && state.threads < MAX_THREADS {
            // If this fails, the threads that are running take the job.
            let _ = self.add_thread(&mut state);
        }
        drop(state);
        self.job_added.notify_one();
    }

    /// How long until the first job is due and has a place. `None` if there is no job.
    fn time_until_next(&self, state: &State) -> Option<Duration> {
        let (&(due, _), _) = state.jobs.first_key_value()?;
        let last_in_place = state.running.iter().nth_back(self.width - 1);
        let start = last_in_place.map_or(due, |&(begun, _)| due.max(begun + STUCK_AFTER));
        Some(start.saturating_duration_since(Instant::now()))
    }

    fn run_jobs(&'static self) {
        let mut state = lock(&self.state);
        loop {
            let pause = self.time_until_next(&state).unwrap_or(IDLE_TIMEOUT);
            let is_spare = if pause.is_zero()
                && let Some(((_, order), job)) = state.jobs.pop_first()
            {
                let begun = (Instant::now(), order);
                state.running.insert(begun);
                self.have_next_job_watched(state);
                ignore_panic(job);
                state = lock(&self.state);
                state.running.remove(&begun);
                state.idle_threads() > self.width + 1
            } else {
                let woken = self.job_added.wait_timeout(state, pause);
                let (guard, wait) = woken.unwrap_or_else(PoisonError::into_inner);
                state = guard;
                wait.timed_out() && state.jobs.is_empty() && state.threads > 1
            };
            if is_spare {
                state.threads -= 1;
                return self.have_next_job_watched(state);
            }
        }
    }
}

/// Calls a store off the caller's thread, where a blocking client could panic inside an async
/// runtime. `job` must not wait for another such call.
pub(crate) async fn call_store<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    Lane::calls()?.run(job).await
}

pub(crate) fn call_store_blocking<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    block_on(call_store(job))
}
