//! Keeps a lease renewed, on the threads that all generators share.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Lease;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::closing::{CLOSE_TIMEOUT, close_on_drop, close_timed_out};
use crate::generate::last_error::LastError;
use crate::threads::{Deadline, ForkGuard, Lane, Waiter, call_store, catch_store_panic, lock};

/// Short, because the wall clock can jump between two looks at the lease.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
const FIRST_RETRY: Duration = Duration::from_millis(10);

/// Holds a worker until it is closed or dropped.
pub(crate) struct Renewer {
    shared: Arc<Shared>,
    pub fork: ForkGuard,
    is_closed: bool,
}

struct Shared {
    /// `None` once released.
    lease: Mutex<Option<Lease>>,
    last_error: LastError,
    /// An extra look has been asked for, and has not finished.
    is_woken: AtomicBool,
    pause: Duration,
    leases: &'static Lane,
    retries: &'static Lane,
}

enum Attempt {
    Taken(Renewer),
    Failed(Box<Lease>, Error),
}

impl Renewer {
    /// Takes a worker, waiting up to `start_wait` for one.
    pub async fn start(mut lease: Lease, start_wait: Duration, waiter: Waiter) -> Result<Self> {
        let deadline = Deadline::after(start_wait);
        let pause = LONGEST_PAUSE.min(lease.length() / 12);
        loop {
            let (failed, error) = match call_store(move || Self::attempt(lease, pause)).await? {
                Attempt::Taken(renewer) => return Ok(renewer),
                Attempt::Failed(failed, error) => (failed, error),
            };
            let may_come_free = error.kind() == ErrorKind::NoWorker && !deadline.has_passed();
            match error.retry_after() {
                // A holder may release its worker sooner.
                Some(wait) if may_come_free && wait <= deadline.remaining() => {
                    waiter.sleep(wait.min(pause)).await?;
                }
                _ => return Err(error),
            }
            lease = *failed;
        }
    }

    /// The renewer is made in the same job, so that a cancelled start still releases its worker.
    fn attempt(mut lease: Lease, pause: Duration) -> Result<Attempt> {
        let (fork, leases, retries) = (ForkGuard::new()?, Lane::leases()?, Lane::retries()?);
        if let Err(error) = lease.maintain() {
            return Ok(Attempt::Failed(Box::new(lease), error));
        }
        let shared = Arc::new(Shared {
            lease: Mutex::new(Some(lease)),
            last_error: LastError::default(),
            is_woken: AtomicBool::new(false),
            pause,
            leases,
            retries,
        });
        shared.keep_renewing(pause);
        Ok(Attempt::Taken(Self { shared, fork, is_closed: false }))
    }

    pub fn last_error(&self) -> Option<Error> {
        self.shared.last_error.get()
    }

    /// Has the lease looked at now. It never blocks.
    pub fn wake(&self) {
        if self.shared.is_woken.swap(true, Ordering::AcqRel) {
            return;
        }
        let shared = self.shared.clone();
        self.shared.lane().submit(Duration::ZERO, move || {
            shared.maintain();
            shared.is_woken.store(false, Ordering::Release);
        });
    }

    pub async fn close(&mut self, waiter: Waiter) -> Result<()> {
        if mem::replace(&mut self.is_closed, true) {
            return Ok(());
        }
        let shared = self.shared.clone();
        if let Err(forked) = self.fork.check() {
            // The lease and the store's connections belong to the parent.
            mem::forget(shared);
            return Err(forked);
        }
        let release = self.shared.lane().run(move || {
            let lease = lock(&shared.lease).take();
            lease.map_or(Ok(()), |mut lease| lease.release())
        });
        let released = waiter.wait_for(release, Deadline::after(CLOSE_TIMEOUT)).await?;
        released.unwrap_or_else(|| Err(close_timed_out())).map_err(|error| {
            error.context("could not release the worker, so its lease will expire instead")
        })
    }
}

impl Drop for Renewer {
    fn drop(&mut self) {
        close_on_drop(self.close(Waiter::Thread));
    }
}

impl Shared {
    fn lane(&self) -> &'static Lane {
        if self.last_error.is_set() { self.retries } else { self.leases }
    }

    /// Looks at the lease after `pause`, and again and again until the renewer is gone.
    fn keep_renewing(self: &Arc<Self>, pause: Duration) {
        let (shared, was_failing) = (Arc::downgrade(self), self.last_error.is_set());
        self.lane().submit(pause, move || {
            let Some(shared) = shared.upgrade() else { return };
            shared.maintain();
            let next = match (was_failing, shared.last_error.is_set()) {
                (_, false) => shared.pause,
                (false, true) => FIRST_RETRY,
                (true, true) => pause * 2,
            };
            shared.keep_renewing(next.min(shared.pause));
        });
    }

    fn maintain(&self) {
        if let Some(lease) = &mut *lock(&self.lease) {
            let outcome = catch_store_panic(|| lease.maintain());
            self.last_error.record(outcome.err().as_ref());
        }
    }
}
