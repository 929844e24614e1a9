//! Reserving counts in one step, and the record that holds them.

use super::contract::{Key, Record, Store, Version};
use crate::error::{ErrorKind, Result, excerpt};

const VALUE_PREFIX: &str = "v1 last=";

/// The caller has the deadline, and asks again if there is time.
const MAX_SWAPS: u8 = 16;

/// A request to reserve counts, for [`Store::add`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Increment {
    pub(crate) amount: u64,
    /// The last count is taken to be at least this, in case the store has lost writes.
    pub(crate) floor: u64,
    /// The last count may not pass this.
    pub(crate) limit: u64,
    /// The version of the record to write.
    pub(crate) version: Version,
}

impl Increment {
    /// What this does to the record `current` under `key`: the answer that [`Store::add`] returns,
    /// and the record to write, if there is one.
    ///
    /// # Errors
    ///
    /// [`StoreDamaged`](ErrorKind::StoreDamaged) if the record does not hold a count.
    pub fn apply(&self, key: &Key, current: Option<&Record>) -> Result<(u64, Option<Record>)> {
        let stored = current.map_or(Ok(0), |record| last_count(key, record))?;
        if current.is_some_and(|record| record.version() == self.version) {
            // This request has already been applied.
            return Ok((stored.saturating_sub(self.amount), None));
        }
        let last = stored.max(self.floor);
        Ok((last, self.end(last).map(|end| Self::record(self.version, end))))
    }

    /// The last count reserved if `add` answered `last`, or `None` if it reserved nothing.
    pub(crate) fn end(&self, last: u64) -> Option<u64> {
        last.checked_add(self.amount).filter(|&end| end <= self.limit)
    }

    /// The record of a count whose last reserved value is `last`.
    pub(crate) fn record(version: Version, last: u64) -> Record {
        Record::new(version, format!("{VALUE_PREFIX}{last}"))
    }

    #[cfg(feature = "redis")]
    pub(super) fn is_count(record: &Record) -> bool {
        record.value().starts_with(VALUE_PREFIX)
    }

    /// Whether `record` is what this request left when it reserved up to `end`.
    pub(crate) fn wrote(&self, record: &Record, end: u64) -> bool {
        self.attempts().any(|attempt| *record == Self::record(attempt.version, end))
    }

    /// Each swap has its own version. One that is reported as lost may have landed and been
    /// overwritten, and a version must never recur.
    fn attempts(&self) -> impl Iterator<Item = Self> {
        (0..MAX_SWAPS).map(|attempt| Self { version: self.version.offset(attempt), ..*self })
    }

    /// Calls [`Store::add`], and again if it was `Busy` and so wrote nothing. On MySQL, the first
    /// adds to a count can deadlock.
    pub(crate) fn add_to(mut self, store: &(impl Store + ?Sized), key: &Key) -> Result<u64> {
        for _ in 1..MAX_SWAPS {
            match store.add(key, &self) {
                Err(error) if error.kind() == ErrorKind::Busy => self.version = Version::random()?,
                answer => return answer,
            }
        }
        store.add(key, &self)
    }

    pub(super) fn by_swapping(&self, store: &(impl Store + ?Sized), key: &Key) -> Result<u64> {
        let mut current = store.read(key)?;
        for attempt in self.attempts() {
            let (last, new) = attempt.apply(key, current.as_ref())?;
            let Some(new) = new else { return Ok(last) };
            if store.swap(key, current.map(|record| record.version()), &new)? {
                return Ok(last);
            }
            current = store.read(key)?;
            if current == Some(new) {
                return Ok(last);
            }
        }
        Err(ErrorKind::Busy
            .error("other processes keep winning the race for the count; set a `counter_block`"))
    }
}

fn last_count(key: &Key, record: &Record) -> Result<u64> {
    let last = record.value().strip_prefix(VALUE_PREFIX).and_then(|last| last.parse().ok());
    last.ok_or_else(|| {
        ErrorKind::StoreDamaged.error(format!(
            "record `{}` of namespace `{}` holds `{}`, which this release cannot read; upgrade \
             orderflake, or restore the record",
            key.name(),
            key.namespace(),
            excerpt(record.value())
        ))
    })
}
