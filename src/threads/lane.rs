//! The threads that call stores.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use futures_channel::oneshot;

use super::fork::PerProcess;
use super::panics::{catch_store_panic, ignore_panic, store_panicked};
use super::wait::block_on;
use super::{cannot_spawn, lock};
use crate::error::Result;

const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// A few threads that run jobs in the order that they fall due. They start on demand, and all but
/// the first end when idle.
///
/// Each kind of work has its own lane, so that a backlog of one kind holds up no other.
pub(crate) struct Lane {
    max_threads: usize,
    state: Mutex<State>,
    job_added: Condvar,
}

#[derive(Default)]
struct State {
    /// By the time due, then by the order of submission.
    jobs: BTreeMap<(Instant, u64), Box<dyn FnOnce() + Send>>,
    submitted: u64,
    threads: usize,
    busy_threads: usize,
}

impl Lane {
    /// Writes to counts.
    pub fn counts() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 10)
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
        Self::start(&LANE, 3)
    }

    /// Whatever a caller waits for with no deadline: building, peeking and the operators' tools.
    fn calls() -> Result<&'static Self> {
        static LANE: PerProcess<Lane> = PerProcess::new();
        Self::start(&LANE, 8)
    }

    /// The lane has a thread from now on, so that submitting a job cannot fail.
    fn start(slot: &'static PerProcess<Self>, max_threads: usize) -> Result<&'static Self> {
        let new = || Ok(Self { max_threads, state: Mutex::default(), job_added: Condvar::new() });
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
        if state.threads < self.max_threads.min(state.busy_threads + state.jobs.len()) {
            // If this fails, the threads that are running take the job.
            let _ = self.add_thread(&mut state);
        }
        drop(state);
        self.job_added.notify_one();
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

    /// Whether a job is due, and has no thread yet.
    pub fn has_backlog(&self) -> bool {
        lock(&self.state).jobs.first_key_value().is_some_and(|((due, _), _)| *due <= Instant::now())
    }

    fn add_thread(&'static self, state: &mut State) -> Result<()> {
        let builder = thread::Builder::new().name("orderflake".into());
        builder.spawn(|| self.run_jobs()).map_err(cannot_spawn)?;
        state.threads += 1;
        Ok(())
    }

    fn run_jobs(&self) {
        let mut state = lock(&self.state);
        loop {
            let pause = match state.jobs.first_entry() {
                None => IDLE_TIMEOUT,
                Some(first) => match first.key().0.saturating_duration_since(Instant::now()) {
                    Duration::ZERO => {
                        let job = first.remove();
                        state.busy_threads += 1;
                        if !state.jobs.is_empty() {
                            // This job may hang, so another thread must watch for the next.
                            self.job_added.notify_one();
                        }
                        drop(state);
                        ignore_panic(job);
                        state = lock(&self.state);
                        state.busy_threads -= 1;
                        continue;
                    }
                    until_due => until_due,
                },
            };
            let woken = self.job_added.wait_timeout(state, pause);
            let (guard, wait) = woken.unwrap_or_else(PoisonError::into_inner);
            state = guard;
            if wait.timed_out() && state.jobs.is_empty() && state.threads > 1 {
                state.threads -= 1;
                return;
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
