//! The builder of both generators.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::{Clock, ManualClock, TimeSource};
use crate::error::Result;
use crate::format::Format;
use crate::generate::order::OrderGenerator;
use crate::generate::settings::Settings;
use crate::generate::snowflake::SnowflakeGenerator;
use crate::snowflake::Layout;
use crate::store::Store;
use crate::threads::{Waiter, block_on};

/// The settings of a generator: an [`OrderGenerator`] if `T` is a [`Format`], a
/// [`SnowflakeGenerator`] if it is a [`Layout`].
///
/// Snowflakes need either a [`store`](Self::store) or a [`fixed`](Self::fixed) worker, counters
/// need a store, and UUIDs need nothing. The lease, the lead and the wait for a worker concern only
/// snowflakes. Mistakes are reported by `build`.
///
/// ```
/// use std::time::Duration;
///
/// use orderflake::{Layout, MemoryStore, SnowflakeGenerator};
///
/// let ids = SnowflakeGenerator::builder(Layout::classic())
///     .store(MemoryStore::new())
///     .namespace("orders")
///     .datacenter(3)
///     .lease(Duration::from_secs(60))
///     .build()?;
/// assert_eq!(ids.layout().decompose(ids.generate()?)?.datacenter(), 3);
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct GeneratorBuilder<T> {
    pub(crate) subject: T,
    pub(crate) settings: Settings,
}

impl SnowflakeGenerator {
    /// Starts a generator of ids with this layout.
    pub fn builder(layout: Layout) -> GeneratorBuilder<Layout> {
        GeneratorBuilder { subject: layout, settings: Settings::default() }
    }
}

impl OrderGenerator {
    /// Starts a generator of numbers in this format.
    pub fn builder(format: Format) -> GeneratorBuilder<Format> {
        GeneratorBuilder { subject: format, settings: Settings::default() }
    }
}

impl<T> GeneratorBuilder<T> {
    /// The store that hands out workers and keeps counts. Every process must use the same one.
    pub fn store(mut self, store: impl Store) -> Self {
        self.settings.store = Some(Arc::new(store));
        self
    }

    /// The part of the store to use; `default` unless set. Numbers are unique within a namespace,
    /// and a namespace has one layout.
    pub fn namespace(mut self, namespace: impl Into<String>) -> Self {
        self.settings.namespace = Some(namespace.into());
        self
    }

    /// Refuses a namespace that has never been used, so that a mistyped name or location cannot
    /// start the counts again. The error, a [`NamespaceMismatch`](crate::ErrorKind::NamespaceMismatch),
    /// names the nearest namespaces. UUIDs use no namespace, and ignore this.
    pub fn existing(mut self) -> Self {
        self.settings.rules.must_exist = true;
        self
    }

    /// Takes workers from this datacenter only, so that each region can have its own store.
    pub fn datacenter(mut self, datacenter: u32) -> Self {
        self.settings.datacenter = Some(datacenter);
        self
    }

    /// Takes only this worker (`datacenter * machines + machine`) from the store, not any free one.
    pub fn worker(mut self, worker: u32) -> Self {
        self.settings.worker = Some(worker);
        self
    }

    /// Issues as this machine of this datacenter, with no store.
    ///
    /// Ids then never run ahead of the clock, and start at the next tick. **Numbers can repeat if
    /// two processes are given the same worker, or if the clock is set back across a restart.** A
    /// store survives both. Within a process, a second generator with the same worker is refused,
    /// unless it is on a separate [`ManualClock`].
    pub fn fixed(mut self, datacenter: u32, machine: u32) -> Self {
        self.settings.fixed = Some((datacenter, machine));
        self
    }

    /// How much time is reserved at once, from 30 ms to a day. The default is 10 s.
    ///
    /// A store outage of up to two thirds of it goes unnoticed, and a killed process keeps its
    /// worker for up to all of it. Give every process the same lease, since the
    /// [quarantine](crate::guide::guarantees#the-quarantine) relies on that.
    pub fn lease(mut self, lease: Duration) -> Self {
        self.settings.lease = Some(lease);
        self
    }

    /// How far ids may run ahead of the clock, to absorb a burst or a small step back. At most a
    /// third of the lease. The default is 1 s, or that third if it is less.
    pub fn max_lead(mut self, max_lead: Duration) -> Self {
        self.settings.max_lead = Some(max_lead);
        self
    }

    /// The longest that `generate` waits for the clock or the store. The default is 2 s. With
    /// zero, it behaves like `try_generate`.
    pub fn max_wait(mut self, max_wait: Duration) -> Self {
        self.settings.max_wait = Some(max_wait);
        self
    }

    /// The longest that `build` waits for a worker to come free. The default, a little over the
    /// lease plus the lead, outlasts a killed process's reservation.
    pub fn start_wait(mut self, start_wait: Duration) -> Self {
        self.settings.start_wait = Some(start_wait);
        self
    }

    /// How far this host's clock may be ahead of the [store's](Store::time). Past that, no worker is
    /// reserved, since it would be [out of use](crate::guide::operating#a-clock-was-far-ahead) until
    /// that time. The default is 10 minutes.
    pub fn max_clock_ahead(mut self, max_clock_ahead: Duration) -> Self {
        self.settings.max_clock_ahead = Some(max_clock_ahead);
        self
    }

    /// Reads this clock, not the system's.
    pub fn clock(mut self, clock: impl Clock) -> Self {
        self.settings.manual_clock = (&clock as &dyn Any).downcast_ref().map(ManualClock::id);
        self.settings.clock = Some(TimeSource::Custom(Arc::new(clock)));
        self
    }
}

impl GeneratorBuilder<Layout> {
    /// Takes a worker from the store, waiting [if necessary](Self::start_wait).
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a wrong setting, [`Store`](crate::ErrorKind::Store)
    /// if the store fails, [`NoWorker`](crate::ErrorKind::NoWorker),
    /// [`NamespaceMismatch`](crate::ErrorKind::NamespaceMismatch),
    /// [`Stopped`](crate::ErrorKind::Stopped), or
    /// [`Expired`](crate::ErrorKind::Expired).
    pub fn build(self) -> Result<SnowflakeGenerator> {
        block_on(self.settings.start_snowflakes(self.subject, Waiter::Thread))
    }

    /// Like `build`, without blocking the runtime. Dropping the last clone can block while
    /// the store answers, so end it with `close_async`.
    ///
    /// # Errors
    ///
    /// As for `build`.
    #[cfg(feature = "tokio")]
    pub async fn build_async(self) -> Result<SnowflakeGenerator> {
        self.settings.start_snowflakes(self.subject, Waiter::Task).await
    }
}

impl GeneratorBuilder<Format> {
    /// Uses a running generator's ids, so that several formats share one worker. That generator's
    /// settings apply, so give no others.
    ///
    /// ```
    /// use orderflake::{Format, Layout, MemoryStore, OrderGenerator, SnowflakeGenerator};
    ///
    /// let ids = SnowflakeGenerator::builder(Layout::classic()).store(MemoryStore::new()).build()?;
    /// let orders = OrderGenerator::builder(Format::new("SO{snowflake}")?).ids(&ids).build()?;
    /// let refunds = OrderGenerator::builder(Format::new("RF{snowflake}")?).ids(&ids).build()?;
    /// assert_eq!(orders.health().worker(), refunds.health().worker());
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn ids(mut self, ids: &SnowflakeGenerator) -> Self {
        self.settings.ids = Some(ids.clone());
        self
    }

    /// How many counts to reserve in one durable step. The default, 1, gives 1, 2, 3, and callers
    /// that wait at the same time still share a step.
    ///
    /// Larger blocks are faster. But processes then count out of order, and one that stops may
    /// leave the rest of its block as a gap.
    pub fn counter_block(mut self, counts: u32) -> Self {
        self.settings.counter_block = Some(counts);
        self
    }

    /// Says that this format's numbers are kept apart from those of the namespace's other
    /// templates, such as in another table. It then starts even if one of them could print the same
    /// text, and is not checked against [edits](crate::guide::operating#editing-a-template).
    pub fn allow_overlap(mut self) -> Self {
        self.settings.rules.allows_overlap = true;
        self
    }

    /// Refuses a template that could print a number of one on record in another namespace of the
    /// store, which must have been used. It is for a new layout's new namespace, and may be given
    /// several times.
    pub fn apart_from(mut self, namespace: impl Into<String>) -> Self {
        self.settings.rules.apart_from.push(namespace.into());
        self
    }

    /// Checks the format against the namespace and, for snowflakes, takes a worker, waiting
    /// [if necessary](Self::start_wait).
    ///
    /// # Errors
    ///
    /// As for a [`SnowflakeGenerator`], and [`Config`](crate::ErrorKind::Config) if a scrambled
    /// format has no key or the store does not show that it keeps counts.
    pub fn build(self) -> Result<OrderGenerator> {
        block_on(self.settings.start_orders(self.subject, Waiter::Thread))
    }

    /// Like `build`, without blocking the runtime. Dropping the last clone can block while
    /// the store answers, so end it with `close_async`.
    ///
    /// # Errors
    ///
    /// As for `build`.
    #[cfg(feature = "tokio")]
    pub async fn build_async(self) -> Result<OrderGenerator> {
        self.settings.start_orders(self.subject, Waiter::Task).await
    }
}

impl<T: fmt::Debug> fmt::Debug for GeneratorBuilder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeneratorBuilder")
            .field("subject", &self.subject)
            .field("namespace", &self.settings.namespace)
            .finish_non_exhaustive()
    }
}
