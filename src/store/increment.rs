//! Reserving counts in one step, and the record that holds them.

use super::record::{Key, Record, Version};
use crate::error::{ErrorKind, Result, excerpt};

const VALUE_PREFIX: &str = "v1 last=";

/// The caller has the deadline, and asks again if there is time.
pub(super) const MAX_ATTEMPTS: u8 = 16;

/// A request to reserve counts, for [`Store::add`](super::Store::add).
///
/// A count's record has the value `v1 last=N`, and a missing one counts as 0. [`apply`](Self::apply)
/// works out the new record. A database can do the same in a statement of its own: write the value
/// for `max(N, floor) + amount` with the new `version`, unless that passes the `limit` or the record
/// has this version already. If it writes nothing, fall back on
/// [`add_by_swapping`](super::add_by_swapping).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Increment {
    pub(crate) amount: u64,
    pub(crate) floor: u64,
    pub(crate) limit: u64,
    pub(crate) version: Version,
}

impl Increment {
    /// How many counts to reserve. With 0, the record is still written.
    pub fn amount(&self) -> u64 {
        self.amount
    }

    /// The last count is taken to be at least this, in case the store has lost writes.
    pub fn floor(&self) -> u64 {
        self.floor
    }

    /// The last count may not pass this.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The version of the record to write.
    pub fn version(&self) -> Version {
        self.version
    }

    /// What this does to the record `current` under `key`: the answer that `add` returns,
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
    pub(super) fn attempts(&self) -> impl Iterator<Item = Self> {
        (0..MAX_ATTEMPTS).map(|attempt| Self { version: self.version.offset(attempt), ..*self })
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
