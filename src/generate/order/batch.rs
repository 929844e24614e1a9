//! Many order numbers in one call.

use super::{OrderGenerator, Source};
use crate::error::Result;
use crate::format::{Draft, OrderNumber};
use crate::generate::snowflake::SnowflakeGenerator;
use crate::threads::{Waiter, block_on};
use crate::token::{Fields, Id};

impl OrderGenerator {
    /// One number for each set of fields, as for an import. Snowflakes take one clock reading and
    /// one atomic swap; a counter takes one durable step for each count that it touches. Ids and
    /// counts rise with the rows.
    ///
    /// ```
    /// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    ///
    /// let format = Format::new("{shop:2}-{counter:3,per=shop}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// let rows = [7, 9, 7].map(|shop| Fields::new().with("shop", shop));
    /// assert_eq!(orders.generate_batch(&rows)?, ["07-001", "09-001", "07-002"]);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate) and
    /// [`SnowflakeGenerator::generate_batch`](crate::SnowflakeGenerator::generate_batch). All fields
    /// are checked before anything is spent, and a batch that does not fit a count spends none.
    pub fn generate_batch(&self, rows: &[Fields<'_>]) -> Result<Vec<OrderNumber>> {
        block_on(self.batch(rows, Waiter::Thread))
    }

    /// Like [`generate_batch`](Self::generate_batch), and waits as
    /// [`generate_async`](Self::generate_async) does.
    ///
    /// # Errors
    ///
    /// As for [`generate_batch`](Self::generate_batch).
    #[cfg(feature = "tokio")]
    pub async fn generate_batch_async(&self, rows: &[Fields<'_>]) -> Result<Vec<OrderNumber>> {
        self.batch(rows, Waiter::Task).await
    }

    async fn batch(&self, rows: &[Fields<'_>], waiter: Waiter) -> Result<Vec<OrderNumber>> {
        let drafts = self.format.draft_rows(rows)?;
        match &self.source {
            Source::Snowflakes(ids) => self.print_snowflakes(ids, &drafts, waiter).await,
            Source::Counter(counts) => counts.print_batch(&drafts, waiter).await,
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => {
                drafts.iter().map(|draft| uuids.print(&self.format, draft)).collect()
            }
        }
    }

    /// Ids that have no number are skipped, so it may take several batches of them.
    async fn print_snowflakes(
        &self,
        ids: &SnowflakeGenerator,
        drafts: &[Draft],
        waiter: Waiter,
    ) -> Result<Vec<OrderNumber>> {
        let mut numbers: Vec<OrderNumber> = Vec::with_capacity(drafts.len());
        while numbers.len() < drafts.len() {
            let mut batch = ids.batch(drafts.len() - numbers.len(), waiter).await?;
            if Some(batch.peek()) < numbers.last().and_then(OrderNumber::snowflake) {
                // The generator has moved to another worker. Start again, so that the ids rise.
                numbers.clear();
            }
            while let Some(at) = batch.next_coordinates() {
                numbers.extend(self.format.complete(&drafts[numbers.len()], Id::Snowflake(at))?);
            }
        }
        Ok(numbers)
    }
}
