//! The calls that only a counter has: choosing its period, and peeking.

use chrono::{DateTime, NaiveDate, Utc};

use super::{CountSource, OrderGenerator, Source};
use crate::error::Result;
use crate::format::OrderNumber;
use crate::threads::{Waiter, block_on};
use crate::time::When;
use crate::token::{Fields, Id};

impl OrderGenerator {
    /// The next number of the period that holds `time`, with that date printed. On 2 January, an
    /// invoice dated 31 December gets last year's next number.
    ///
    /// ```
    /// # use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    /// let format = Format::new("INV-{date:%Y}-{counter:4}")?;
    /// let invoices = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// let dated = "2024-12-31T12:00:00Z".parse()?;
    /// invoices.start_count_in_period(dated, 4711, &Fields::new())?;
    /// assert_eq!(invoices.generate_at(dated, &Fields::new())?, "INV-2024-4711");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for snowflakes and UUIDs, which hold the time of issue;
    /// otherwise as for [`generate`](Self::generate), also if the template cannot print the date.
    pub fn generate_at(&self, time: DateTime<Utc>, fields: &Fields<'_>) -> Result<OrderNumber> {
        block_on(self.next_at(time.into(), fields, Waiter::Thread))
    }

    /// Like [`generate_at`](Self::generate_at), and waits as
    /// [`generate_async`](Self::generate_async) does.
    ///
    /// # Errors
    ///
    /// As for [`generate_at`](Self::generate_at).
    #[cfg(feature = "tokio")]
    pub async fn generate_at_async(
        &self,
        time: DateTime<Utc>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.next_at(time.into(), fields, Waiter::Task).await
    }

    /// Like [`generate_at`](Self::generate_at), for a document dated on a day of the format's zone.
    ///
    /// ```
    /// # use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    /// let format = Format::builder("INV-{date:%y%b}-{counter:4}").zone("America/New_York").build()?;
    /// let invoices = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// assert_eq!(invoices.generate_on("2027-01-01".parse()?, &Fields::new())?, "INV-27JAN-0001");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate_at`](Self::generate_at).
    pub fn generate_on(&self, day: NaiveDate, fields: &Fields<'_>) -> Result<OrderNumber> {
        block_on(self.next_at(day.into(), fields, Waiter::Thread))
    }

    /// Like [`generate_on`](Self::generate_on), and waits as
    /// [`generate_async`](Self::generate_async) does.
    ///
    /// # Errors
    ///
    /// As for [`generate_at`](Self::generate_at).
    #[cfg(feature = "tokio")]
    pub async fn generate_on_async(
        &self,
        day: NaiveDate,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.next_at(day.into(), fields, Waiter::Task).await
    }

    /// The number that [`generate`](Self::generate) would give now. It reserves nothing, so another
    /// caller may get that number: show it, but never save it. The call blocks on the store.
    ///
    /// ```
    /// # use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// assert_eq!(orders.peek(&Fields::new())?, "SO-00001");
    /// assert_eq!(orders.generate(&Fields::new())?, "SO-00001");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the template has no counter; otherwise as for
    /// [`generate`](Self::generate).
    pub fn peek(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        let counts = self.counts("count to peek at")?;
        let (time, draft) = (counts.clock.now(), self.format.draft(fields)?);
        for count in counts.counter.upcoming(&counts.records.count_of(&draft, time)?)? {
            if let Some(number) = self.format.complete(&draft, Id::Count(count, time))? {
                return Ok(number);
            }
        }
        Err(self.format.counter_full(&draft, time))
    }

    async fn next_at(
        &self,
        when: When,
        fields: &Fields<'_>,
        waiter: Waiter,
    ) -> Result<OrderNumber> {
        let (counts, draft) = (self.counts("time from the caller")?, self.format.draft(fields)?);
        counts.print(&draft, counts.time_of(when)?, waiter, counts.counter.max_wait).await
    }

    /// `given` names what the caller passed, for the error if the template has no counter.
    pub(crate) fn counts(&self, given: &str) -> Result<&CountSource> {
        match &self.source {
            Source::Counter(counts) => Ok(counts),
            _ => Err(self.format.takes_no(given)),
        }
    }
}
