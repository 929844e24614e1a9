//! The generator of bare ids.
//!
//! Callers move one atomic forward (`cursor`, by the rule in `sequence`), inside an interval of time
//! that a background thread has reserved in the store (`lease`).

mod batch;
pub(super) mod cursor;
pub(super) mod fixed;
pub(super) mod issuer;
pub(super) mod lease;
pub(super) mod sequence;

// `cursor` takes its atomic from here, so that the loom test can give it another.
use std::sync::atomic::AtomicU64;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use self::batch::SnowflakeBatch;
use self::cursor::Allocation;
use self::issuer::{Issuer, Refusal};
use self::lease::renewer::Renewer;
use self::sequence::Position;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::health::Health;
use crate::namespace::Namespace;
use crate::snowflake::{Coordinates, Layout, Snowflake};
use crate::threads::{Deadline, Waiter, block_on};
use crate::time::UnixMs;

/// How long a caller pauses while the renewer asks the store.
const RENEWER_POLL: Duration = Duration::from_millis(2);

/// Issues snowflakes that never repeat. Build one when the program starts, and clone it freely.
///
/// Issuing is lock-free, allocates nothing and does not wait for the store: a background thread
/// renews the lease in advance. [Closing](Self::close) or dropping the last clone releases the
/// worker, waiting up to 5 s for the store. See [the guarantees](crate::guide::guarantees).
///
/// ```
/// use orderflake::{Layout, MemoryStore, SnowflakeGenerator};
///
/// let ids = SnowflakeGenerator::builder(Layout::classic()).store(MemoryStore::new()).build()?;
/// assert!(ids.generate()? < ids.generate()?);
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct SnowflakeGenerator(pub(crate) Arc<Running>);

pub(crate) struct Running {
    pub issuer: Arc<Issuer>,
    pub renewer: Renewer,
    pub namespace: Namespace,
    pub max_wait: Duration,
}

/// A refusal, and how long to pause if it is worth asking again within this call.
struct Retry {
    error: Error,
    pause: Option<Duration>,
}

impl From<Error> for Retry {
    fn from(error: Error) -> Self {
        Self { error, pause: None }
    }
}

impl SnowflakeGenerator {
    /// The next id. If none can be issued now, it sleeps for up to
    /// [`max_wait`](crate::GeneratorBuilder::max_wait), unless waiting cannot help.
    ///
    /// # Errors
    ///
    /// [`Store`](ErrorKind::Store) or [`NoWorker`](ErrorKind::NoWorker) once the reservation has run
    /// out, [`Busy`](ErrorKind::Busy) and [`ClockBehind`](ErrorKind::ClockBehind) are all
    /// temporary. [`Expired`](ErrorKind::Expired) and [`Forked`](ErrorKind::Forked) are permanent. A
    /// refused call changes nothing.
    #[inline]
    pub fn generate(&self) -> Result<Snowflake> {
        self.next_blocking(self.0.max_wait)
    }

    /// The next id, without ever waiting.
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate), with [`retry_after`](crate::Error::retry_after).
    #[inline]
    pub fn try_generate(&self) -> Result<Snowflake> {
        self.next_blocking(Duration::ZERO)
    }

    /// Like [`generate`](Self::generate), without blocking the runtime. Cancelling it spends no id.
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate).
    #[cfg(feature = "tokio")]
    pub async fn generate_async(&self) -> Result<Snowflake> {
        Ok(self.layout().pack(self.issue(1, Waiter::Task, self.0.max_wait).await?))
    }

    /// The layout of the ids.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.0.issuer.timing.layout
    }

    /// A snapshot for readiness probes and metrics.
    pub fn health(&self) -> Health {
        if let Err(forked) = self.0.renewer.fork.check() {
            return Health::unreserved(Some(forked));
        }
        let Issuer { cursor, sequencer, timing, clock } = &*self.0.issuer;
        let (last_error, warning) = (self.0.renewer.last_error(), self.0.namespace.store.warning());
        let Some((worker, free, ceiling)) = cursor.peek() else {
            return Health { is_ready: false, warning, ..Health::unreserved(last_error) };
        };
        let now = clock.now();
        let until = |position| {
            let UnixMs(time) = timing.layout.time_of(sequencer.tick_of(position));
            Duration::from_millis(time.saturating_sub(now.0).try_into().unwrap_or(0))
        };
        let is_ready = timing.layout.living_tick(now).is_some_and(|now| {
            free.max(sequencer.start_of(now)) < ceiling
                && !timing.is_far_ahead(sequencer.tick_of(free), now)
        });
        let lead = until(Position(free.0.saturating_sub(1)));
        Health {
            is_ready,
            worker: Some(worker),
            reserved_for: Some(until(ceiling)),
            lead,
            last_error,
            counts_left: None,
            warning,
        }
    }

    /// Drops this handle, and reports a failure that dropping would only log. If it is the last
    /// one, this releases the worker, waiting up to 5 s for the store.
    ///
    /// # Errors
    ///
    /// [`Store`](ErrorKind::Store) if the worker could not be released. Its lease then expires.
    pub fn close(self) -> Result<()> {
        block_on(self.close_as(Waiter::Thread))
    }

    /// Like [`close`](Self::close), without blocking the runtime.
    ///
    /// # Errors
    ///
    /// As for [`close`](Self::close).
    #[cfg(feature = "tokio")]
    pub async fn close_async(self) -> Result<()> {
        self.close_as(Waiter::Task).await
    }

    pub(crate) async fn close_as(self, waiter: Waiter) -> Result<()> {
        match Arc::into_inner(self.0) {
            Some(mut running) => running.renewer.close(waiter).await,
            None => Ok(()),
        }
    }

    /// Spends `count` ids in a row, and returns the first.
    pub(crate) async fn issue(
        &self,
        count: u64,
        waiter: Waiter,
        max_wait: Duration,
    ) -> Result<Coordinates> {
        let mut deadline = None;
        loop {
            let Retry { error, pause } = match self.attempt(count) {
                Ok(allocation) => return Ok(self.0.issuer.coordinates(allocation)),
                Err(retry) => retry,
            };
            let deadline = deadline.get_or_insert_with(|| Deadline::after(max_wait));
            match pause {
                Some(pause) if pause <= deadline.remaining() => waiter.sleep(pause).await?,
                _ => return Err(error),
            }
        }
    }

    /// An id, if one needs no wait.
    pub(crate) fn at_hand(&self) -> Option<Coordinates> {
        let Running { issuer, renewer, .. } = &*self.0;
        if renewer.fork.has_forked() {
            return None;
        }
        issuer.issue(1).ok().map(|allocation| issuer.coordinates(allocation))
    }

    fn next_blocking(&self, max_wait: Duration) -> Result<Snowflake> {
        let at = match self.at_hand() {
            Some(at) => at,
            None => block_on(self.issue(1, Waiter::Thread, max_wait))?,
        };
        Ok(self.layout().pack(at))
    }

    fn attempt(&self, count: u64) -> Result<Allocation, Retry> {
        self.0.renewer.fork.check()?;
        self.0.issuer.issue(count).map_err(|refusal| self.retry(refusal))
    }

    #[cold]
    fn retry(&self, refusal: Refusal) -> Retry {
        let timing = &self.0.issuer.timing;
        match refusal {
            Refusal::OutsideLayout(time) => timing.layout.outside_life(time).into(),
            Refusal::Ahead(wait) => {
                let error = ErrorKind::Busy.error(format!(
                    "this worker has reached its maximum lead over the clock, after a burst or a step \
                     back; retry in {wait:?}, or use a layout with more than {} ids a second",
                    timing.layout.per_second()
                ));
                Retry { error: error.retry_in(wait), pause: Some(wait) }
            }
            Refusal::ClockBehind(wait) => {
                let error = ErrorKind::ClockBehind.error(format!(
                    "the clock is {:?} behind the ids already issued, and no other worker is free; \
                     fix the clock, or wait",
                    wait + timing.duration(timing.lead)
                ));
                let may_move = !timing.is_pinned() && self.0.renewer.last_error().is_none();
                Retry {
                    error: error.retry_in(wait),
                    pause: Some(if may_move { self.wake_renewer() } else { wait }),
                }
            }
            Refusal::Unreserved => match self.0.renewer.last_error() {
                Some(error) => {
                    let wait = error.retry_after().unwrap_or(timing.duration(timing.lease) / 12);
                    error.context("the worker's lease has expired").retry_in(wait).into()
                }
                None => {
                    let error = ErrorKind::Store.error(
                        "the worker's lease has expired, and the store has not answered yet; retry shortly",
                    );
                    Retry { error: error.retry_in(RENEWER_POLL), pause: Some(self.wake_renewer()) }
                }
            },
        }
    }

    fn wake_renewer(&self) -> Duration {
        self.0.renewer.wake();
        RENEWER_POLL
    }
}

impl fmt::Debug for SnowflakeGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SnowflakeGenerator")
            .field("layout", &self.layout())
            .field("namespace", &self.0.namespace.name)
            .field("health", &self.health())
            .finish()
    }
}
