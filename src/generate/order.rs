//! The generator of order numbers.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::counted::CountSource;
use super::health::Health;
use super::snowflake::SnowflakeGenerator;
use crate::clock::UnixMs;
use crate::error::Result;
use crate::format::{Format, Id, OrderNumber};
use crate::snowflake::Coordinates;
use crate::token::Fields;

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
    Uuids(Arc<crate::generate::uuid::UuidSource>),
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
        self.generate_with(
            fields,
            #[inline(always)]
            |ids, now| ids.issue(1, now),
            |counts| counts.counter.max_wait,
        )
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
        self.generate_with(fields, SnowflakeGenerator::try_issue, |_| Duration::ZERO)
    }

    /// Like [`generate`](Self::generate), without blocking the Tokio runtime, whose timer must be
    /// enabled. A waiting call takes no thread. If it is cancelled, its count goes to the next call.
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
        let mut number = self.format.draft(fields)?;
        match &self.source {
            Source::Snowflakes(ids) => {
                while !self
                    .format
                    .print_id(Id::Snowflake(ids.issue_async(1).await?), &mut number)?
                {
                }
            }
            Source::Counter(counts) => counts.print(&mut number, counts.clock.now()).await?,
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => uuids.print(&self.format, &mut number)?,
        }
        Ok(number)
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
        let (health, clock) = match &self.source {
            Source::Snowflakes(ids) => (ids.health(), &ids.0.issuer.clock),
            Source::Counter(counts) => (counts.health(), &counts.clock),
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => (uuids.health(), &uuids.clock),
        };
        match self.format.check_alive(clock.now()) {
            Ok(()) => health,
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
        match self.source {
            Source::Snowflakes(ids) => ids.close(),
            Source::Counter(counts) => {
                Arc::into_inner(counts).map_or(Ok(()), |mut counts| counts.counter.close())
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(_) => Ok(()),
        }
    }

    /// Like [`close`](Self::close), without blocking the Tokio runtime.
    ///
    /// # Errors
    ///
    /// As for [`close`](Self::close).
    #[cfg(feature = "tokio")]
    pub async fn close_async(self) -> Result<()> {
        crate::threads::unblock(|| self.close()).await
    }

    #[inline]
    fn generate_with(
        &self,
        fields: &Fields<'_>,
        issue: impl Fn(&SnowflakeGenerator, UnixMs) -> Result<Coordinates>,
        wait: impl FnOnce(&CountSource) -> Duration,
    ) -> Result<OrderNumber> {
        let mut number = self.format.blank();
        self.fill(&mut number, fields, issue, wait)?;
        Ok(number)
    }

    /// Not inlined, so that the number is printed in the caller's return slot and never moved.
    #[inline(never)]
    fn fill(
        &self,
        number: &mut OrderNumber,
        fields: &Fields<'_>,
        issue: impl Fn(&SnowflakeGenerator, UnixMs) -> Result<Coordinates>,
        wait: impl FnOnce(&CountSource) -> Duration,
    ) -> Result<()> {
        match &self.source {
            Source::Snowflakes(ids) => {
                // The clock is slow to answer, and the fields are printed meanwhile.
                let now = ids.now();
                self.format.print_fields(fields, number)?;
                match self.format.print_id(Id::Snowflake(issue(ids, now)?), number)? {
                    true => Ok(()),
                    false => self.skip_ids(number, || issue(ids, ids.now())),
                }
            }
            Source::Counter(counts) => {
                self.format.print_fields(fields, number)?;
                counts.print_blocking(number, counts.clock.now(), wait(counts))
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => {
                self.format.print_fields(fields, number)?;
                uuids.print(&self.format, number)
            }
        }
    }

    /// Takes ids until one has a number. A loop in `fill` would slow the first try.
    #[cold]
    #[inline(never)]
    fn skip_ids(
        &self,
        number: &mut OrderNumber,
        issue: impl Fn() -> Result<Coordinates>,
    ) -> Result<()> {
        while !self.format.print_id(Id::Snowflake(issue()?), number)? {}
        Ok(())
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
