//! The generator of order numbers.

mod batch;
mod count_source;
mod counts;
mod set_next;
#[cfg(feature = "uuid")]
mod uuid;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub(super) use self::count_source::CountSource;
#[cfg(feature = "uuid")]
pub(super) use self::uuid::UuidSource;
use super::health::Health;
use super::snowflake::SnowflakeGenerator;
use crate::error::Result;
use crate::format::{Draft, Format, OrderNumber};
use crate::threads::{Waiter, block_on};
use crate::token::{Fields, Id};

/// Issues order numbers that never repeat. Build one when the program starts, and clone it freely.
///
/// It draws on snowflakes, a shared count or UUIDs, whichever the template prints. For snowflakes,
/// the documentation of [`SnowflakeGenerator`] applies too.
///
/// ```
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
///
/// let format = Format::new("{date}{buyer:last4}{snowflake}")?;
/// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
///
/// let number = orders.generate(&Fields::new().with("buyer", 90_417_321))?;
/// assert_eq!(orders.format().parse(&number)?.snowflake(), number.snowflake());
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct OrderGenerator {
    pub(crate) format: Format,
    pub(crate) source: Source,
}

#[derive(Clone)]
pub(crate) enum Source {
    Snowflakes(SnowflakeGenerator),
    Counter(Arc<CountSource>),
    #[cfg(feature = "uuid")]
    Uuids(Arc<UuidSource>),
}

impl OrderGenerator {
    /// The next number. If none can be issued now, it waits for up to
    /// [`max_wait`](crate::GeneratorBuilder::max_wait), unless waiting cannot help.
    ///
    /// # Errors
    ///
    /// [`Field`](crate::ErrorKind::Field) for a bad field, which spends no id or count;
    /// [`CounterFull`](crate::ErrorKind::CounterFull); [`Stopped`](crate::ErrorKind::Stopped) after a
    /// failover that may have lost counts; or as for [`SnowflakeGenerator::generate`].
    #[inline]
    pub fn generate(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.next_blocking(fields, self.max_wait())
    }

    /// The next number, without ever waiting.
    ///
    /// A counter with no count at hand refuses, and has one fetched for the next call.
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate), with [`retry_after`](crate::Error::retry_after).
    #[inline]
    pub fn try_generate(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.next_blocking(fields, Duration::ZERO)
    }

    /// Like [`generate`](Self::generate), without blocking the runtime. A waiting call takes no
    /// thread. If it is cancelled, its count goes to the next call.
    ///
    /// ```
    /// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> orderflake::Result<()> {
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build_async().await?;
    /// assert_eq!(orders.generate_async(&Fields::new()).await?, "SO-00001");
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate).
    #[cfg(feature = "tokio")]
    pub async fn generate_async(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.next(&self.format.draft(fields)?, Waiter::Task, self.max_wait()).await
    }

    /// The format, which also parses the numbers.
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// The source of ids, to [share](crate::GeneratorBuilder::ids) with another format. `None` for
    /// counters and UUIDs.
    pub fn ids(&self) -> Option<&SnowflakeGenerator> {
        if let Source::Snowflakes(ids) = &self.source { Some(ids) } else { None }
    }

    /// A snapshot for readiness probes and metrics.
    pub fn health(&self) -> Health {
        let (mut health, clock) = match &self.source {
            Source::Snowflakes(ids) => (ids.health(), &ids.0.issuer.clock),
            Source::Counter(counts) => (counts.health(), &counts.clock),
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => (uuids.health(), &uuids.clock),
        };
        match self.format.check_alive(clock.now()) {
            Ok(()) => {
                if let Some(warning) = self.format.expiry_warning(clock.now()) {
                    health.add_warning(warning);
                }
                health
            }
            Err(expired) => health.failed(expired),
        }
    }

    /// Drops this handle, and reports a failure that dropping would only log. If it is the last
    /// one, this releases the worker or gives back unused counts, waiting up to 5 s for the store.
    ///
    /// # Errors
    ///
    /// [`Store`](crate::ErrorKind::Store) if the store fails. The worker's lease then expires, or
    /// the unused counts are a gap.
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

    #[inline]
    fn next_blocking(&self, fields: &Fields<'_>, max_wait: Duration) -> Result<OrderNumber> {
        let mut draft = self.format.blank();
        // Nearly every call has an id at hand, and making a future would double its time.
        if self.print_at_hand(fields, &mut draft)? {
            return Ok(draft.into_number());
        }
        self.wait_for_next(fields, max_wait)
    }

    #[cold]
    fn wait_for_next(&self, fields: &Fields<'_>, max_wait: Duration) -> Result<OrderNumber> {
        block_on(self.next(&self.format.draft(fields)?, Waiter::Thread, max_wait))
    }

    /// Returns whether an id needed no wait, and has completed the draft.
    fn print_at_hand(&self, fields: &Fields<'_>, draft: &mut Draft) -> Result<bool> {
        self.format.print_fields(fields, draft)?;
        let id = match &self.source {
            Source::Snowflakes(ids) => ids.at_hand().map(Id::Snowflake),
            Source::Counter(counts) => counts.at_hand(draft)?,
            #[cfg(feature = "uuid")]
            Source::Uuids(_) => None,
        };
        id.map_or(Ok(false), |id| self.format.print_id(draft, id))
    }

    async fn next(&self, draft: &Draft, waiter: Waiter, max_wait: Duration) -> Result<OrderNumber> {
        match &self.source {
            Source::Snowflakes(ids) => loop {
                let id = Id::Snowflake(ids.issue(1, waiter, max_wait).await?);
                if let Some(number) = self.format.complete(draft, id)? {
                    return Ok(number);
                }
            },
            Source::Counter(counts) => {
                counts.print(draft, counts.clock.now(), waiter, max_wait).await
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => uuids.print(&self.format, draft),
        }
    }

    fn max_wait(&self) -> Duration {
        match &self.source {
            Source::Snowflakes(ids) => ids.0.max_wait,
            Source::Counter(counts) => counts.counter.max_wait,
            #[cfg(feature = "uuid")]
            Source::Uuids(_) => Duration::ZERO,
        }
    }

    async fn close_as(self, waiter: Waiter) -> Result<()> {
        match self.source {
            Source::Snowflakes(ids) => ids.close_as(waiter).await,
            Source::Counter(counts) => match Arc::into_inner(counts) {
                Some(mut counts) => counts.counter.close(waiter).await,
                None => Ok(()),
            },
            #[cfg(feature = "uuid")]
            Source::Uuids(_) => Ok(()),
        }
    }
}

impl fmt::Debug for OrderGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrderGenerator")
            .field("format", &self.format)
            .field("health", &self.health())
            .finish()
    }
}
