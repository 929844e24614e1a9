//! Where generators get the time.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

use chrono::{DateTime, TimeDelta, Utc};

use crate::time::UnixMs;

/// A source of wall-clock time, in place of the system's.
///
/// It may stall or jump either way: with a store, uniqueness does not depend on it.
///
/// A function is a clock too. On Linux the default clock bypasses the C library, so libfaketime does
/// not move it; it does move `Utc::now`.
///
/// ```
/// use orderflake::chrono::DateTime;
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
///
/// let builder = OrderGenerator::builder(Format::new("{date}-{counter:2}")?);
/// let orders = builder.store(MemoryStore::new()).clock(|| DateTime::UNIX_EPOCH).build()?;
/// assert_eq!(orders.generate(&Fields::new())?, "19700101-01");
/// # Ok::<(), orderflake::Error>(())
/// ```
pub trait Clock: Send + Sync + 'static {
    /// The time now. Generators use whole milliseconds.
    fn now(&self) -> DateTime<Utc>;
}

impl<F: Fn() -> DateTime<Utc> + Send + Sync + 'static> Clock for F {
    fn now(&self) -> DateTime<Utc> {
        self()
    }
}

/// A clock for tests, which moves only when told to. Clones share one time.
///
/// ```
/// use orderflake::chrono::TimeDelta;
/// use orderflake::{Clock, ManualClock};
///
/// let clock = ManualClock::new("2026-12-25T10:00:00Z".parse()?);
/// clock.advance(TimeDelta::hours(-1));
/// assert_eq!(clock.now().to_string(), "2026-12-25 09:00:00 UTC");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ManualClock {
    unix_ms: Arc<AtomicI64>,
    id: u64,
}

impl ManualClock {
    /// A clock that is stopped at `time`.
    pub fn new(time: DateTime<Utc>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { unix_ms: Arc::new(AtomicI64::new(time.timestamp_millis())), id }
    }

    /// The same for clones, and different for any other clock.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// Moves the clock to `time`.
    pub fn set(&self, time: DateTime<Utc>) {
        self.unix_ms.store(time.timestamp_millis(), Ordering::SeqCst);
    }

    /// Moves the clock forward, or back if `by` is negative.
    pub fn advance(&self, by: TimeDelta) {
        self.unix_ms.fetch_add(by.num_milliseconds(), Ordering::SeqCst);
    }
}

impl Clock for ManualClock {
    fn now(&self) -> DateTime<Utc> {
        UnixMs(self.unix_ms.load(Ordering::SeqCst)).to_utc()
    }
}

/// The clock that a generator reads.
#[derive(Clone)]
pub(crate) enum TimeSource {
    System,
    Custom(Arc<dyn Clock>),
}

impl TimeSource {
    #[inline]
    pub fn now(&self) -> UnixMs {
        match self {
            Self::System => system_time(),
            Self::Custom(clock) => clock.now().into(),
        }
    }
}

/// `SystemTime` would add a tenth to the time of a number, and a quarter to that of a bare id.
#[cfg(any(target_os = "linux", target_os = "android"))]
#[inline]
fn system_time() -> UnixMs {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Realtime);
    UnixMs(time.tv_sec * 1000 + i64::from(time.tv_nsec as u32 / 1_000_000))
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn system_time() -> UnixMs {
    Utc::now().into()
}
