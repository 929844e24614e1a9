//! Setting where a count goes on.

use chrono::{DateTime, NaiveDate, Utc};

use super::OrderGenerator;
use crate::error::Result;
use crate::namespace::Setting;
use crate::threads::{Waiter, block_on};
use crate::time::When;
use crate::token::Fields;

impl OrderGenerator {
    /// Makes `next` the next count of a period. It raises the count, or takes back a raise from which
    /// nothing has been drawn. Other processes still use up the blocks that they hold.
    ///
    /// `fields` needs only the counter's `per=` fields, if it has any; but it needs them all if the
    /// template prints an older one's numbers. The call blocks on the store.
    ///
    /// ```
    /// # use orderflake::{ErrorKind, Fields, Format, MemoryStore, OrderGenerator, When};
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// orders.set_next(50_000, When::Now, &Fields::new())?; // a slip
    /// orders.set_next(500, When::Now, &Fields::new())?;
    /// assert_eq!(orders.generate(&Fields::new())?, "SO-00500");
    ///
    /// let error = orders.set_next(500, When::Now, &Fields::new()).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::AlreadyIssued);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`AlreadyIssued`](crate::ErrorKind::AlreadyIssued) unless `next` is above every count that has
    /// been issued, adopted or reserved; [`OutOfRange`](crate::ErrorKind::OutOfRange) if the template
    /// passes over it; [`Config`](crate::ErrorKind::Config) if the template has no counter; otherwise as
    /// for [`generate`](Self::generate). The count is then as it was, unless the error's
    /// [outcome is unknown](crate::Error::is_outcome_unknown).
    pub fn set_next(&self, next: u64, when: impl Into<When>, fields: &Fields<'_>) -> Result<()> {
        self.set_blocking(Setting::Exactly(next), when.into(), fields)
    }

    /// Like [`set_next`](Self::set_next), without blocking the runtime. If it is cancelled, its
    /// outcome is unknown.
    ///
    /// # Errors
    ///
    /// As for [`set_next`](Self::set_next).
    #[cfg(feature = "tokio")]
    pub async fn set_next_async(
        &self,
        next: u64,
        when: impl Into<When>,
        fields: &Fields<'_>,
    ) -> Result<()> {
        self.counts("count")?.set(Setting::Exactly(next), when.into(), fields, Waiter::Task).await
    }

    /// Makes the current period's next count at least `next`, to continue an existing series. It
    /// never lowers a count, so a program can call it at every start.
    ///
    /// ```
    /// # use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// orders.start_count_at(4711, &Fields::new())?;
    /// assert_eq!(orders.generate(&Fields::new())?, "SO-04711");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`set_next`](Self::set_next), which also says what `fields` needs. A count that is
    /// higher already is no error.
    pub fn start_count_at(&self, next: u64, fields: &Fields<'_>) -> Result<()> {
        self.set_blocking(Setting::AtLeast(next), When::Now, fields)
    }

    /// Like [`start_count_at`](Self::start_count_at), for the period that holds `time`.
    ///
    /// # Errors
    ///
    /// As for [`start_count_at`](Self::start_count_at).
    pub fn start_count_in_period(
        &self,
        time: DateTime<Utc>,
        next: u64,
        fields: &Fields<'_>,
    ) -> Result<()> {
        self.set_blocking(Setting::AtLeast(next), time.into(), fields)
    }

    /// Like [`start_count_at`](Self::start_count_at), for the period that holds a day of the
    /// format's zone.
    ///
    /// # Errors
    ///
    /// As for [`start_count_at`](Self::start_count_at).
    pub fn start_count_on(&self, day: NaiveDate, next: u64, fields: &Fields<'_>) -> Result<()> {
        self.set_blocking(Setting::AtLeast(next), day.into(), fields)
    }

    fn set_blocking(&self, setting: Setting, when: When, fields: &Fields<'_>) -> Result<()> {
        block_on(self.counts("count")?.set(setting, when, fields, Waiter::Thread))
    }
}
