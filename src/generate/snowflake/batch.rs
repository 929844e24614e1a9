//! Ids issued together.

use std::iter::FusedIterator;

use super::SnowflakeGenerator;
use crate::error::{ErrorKind, Result};
use crate::snowflake::{Coordinates, Layout, Snowflake, Tick};
use crate::threads::{Waiter, block_on};

/// Where an empty batch starts.
const NO_ID: Coordinates = Coordinates { tick: Tick(0), worker: 0, sequence: 0 };

impl SnowflakeGenerator {
    /// `count` ids for one clock reading and one atomic swap, as for an import.
    ///
    /// ```
    /// # use orderflake::{Layout, MemoryStore, SnowflakeGenerator};
    /// # let ids = SnowflakeGenerator::builder(Layout::classic()).store(MemoryStore::new()).build()?;
    /// let batch: Vec<_> = ids.generate_batch(10_000)?.collect();
    /// assert!(batch.is_sorted());
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate), and [`OutOfRange`](ErrorKind::OutOfRange) for more ids
    /// than one tick and [the lead](crate::GeneratorBuilder::max_lead) hold.
    #[inline]
    pub fn generate_batch(&self, count: usize) -> Result<SnowflakeBatch> {
        block_on(self.batch(count, Waiter::Thread))
    }

    /// Like [`generate_batch`](Self::generate_batch), without blocking the runtime. Cancelling it
    /// spends no id.
    ///
    /// # Errors
    ///
    /// As for [`generate_batch`](Self::generate_batch).
    #[cfg(feature = "tokio")]
    pub async fn generate_batch_async(&self, count: usize) -> Result<SnowflakeBatch> {
        self.batch(count, Waiter::Task).await
    }

    pub(crate) async fn batch(&self, count: usize, waiter: Waiter) -> Result<SnowflakeBatch> {
        let burst = self.0.issuer.sequencer.burst();
        if count as u64 > burst {
            return Err(ErrorKind::OutOfRange.error(format!(
                "a batch of {count} is more than the {burst} ids that this layout and `max_lead` \
                 allow at once; split it"
            )));
        }
        let first = match count {
            0 => NO_ID,
            _ => self.issue(count as u64, waiter, self.0.max_wait).await?,
        };
        Ok(SnowflakeBatch { layout: self.layout(), next: first, remaining: count })
    }
}

/// Ids that were issued in one step, in rising order. Made by
/// [`SnowflakeGenerator::generate_batch`].
///
/// It is not `Clone`, so that no id is handed out twice. Those left unread are just skipped.
#[derive(Debug)]
#[must_use]
pub struct SnowflakeBatch {
    layout: Layout,
    next: Coordinates,
    remaining: usize,
}

impl SnowflakeBatch {
    /// The next id of a batch that is not empty.
    pub(crate) fn peek(&self) -> Snowflake {
        self.layout.pack(self.next)
    }

    #[inline]
    pub(crate) fn next_coordinates(&mut self) -> Option<Coordinates> {
        self.remaining = self.remaining.checked_sub(1)?;
        let this = self.next;
        self.next = match this.sequence + 1 {
            sequence if sequence < self.layout.sequences() => Coordinates { sequence, ..this },
            _ => Coordinates { tick: this.tick + 1, sequence: 0, ..this },
        };
        Some(this)
    }
}

impl Iterator for SnowflakeBatch {
    type Item = Snowflake;

    #[inline]
    fn next(&mut self) -> Option<Snowflake> {
        self.next_coordinates().map(|at| self.layout.pack(at))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for SnowflakeBatch {}

impl FusedIterator for SnowflakeBatch {}
