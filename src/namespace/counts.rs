//! Which record holds the count that a number draws on.

use arrayvec::ArrayString;

use super::outline::Outline;
use super::predecessors::Predecessors;
use crate::error::{ErrorKind, Result};
use crate::format::{Draft, Format};
use crate::store::MAX_NAME_BYTES;
use crate::time::{Period, UnixMs};

/// A count is nearly full once no more than one part in this many is left.
pub(crate) const NEARLY_FULL: u64 = 5;

pub(crate) struct CountId {
    /// That of its record.
    pub name: ArrayString<MAX_NAME_BYTES>,
    /// Only for telling which counts are current.
    pub period: Period,
}

/// The one place that maps a format's numbers to their counts.
pub(crate) struct CountRecords {
    format: Format,
    prefix: String,
    predecessors: Predecessors,
}

impl CountRecords {
    pub(super) fn new(format: Format, outline: &Outline, predecessors: Predecessors) -> Self {
        Self { format, prefix: outline.count_prefix(), predecessors }
    }

    /// If so, any field can decide which count a number draws on, and not only those of `per=`.
    pub fn continues_older_counts(&self) -> bool {
        !self.predecessors.is_empty()
    }

    /// The count that a draft dated `time` draws on.
    pub fn count_of(&self, draft: &Draft, time: UnixMs) -> Result<CountId> {
        if !self.continues_older_counts() {
            return self.count_of_dated(draft, time);
        }
        let mut slots = *draft.slots();
        self.format.plan().dates.print(time, &mut slots)?;
        self.count_of_dated(&Draft::new(slots), time)
    }

    /// The same for a draft that has its dates, which may be ones that the zone now skips.
    pub fn count_of_dated(&self, draft: &Draft, time: UnixMs) -> Result<CountId> {
        let series = self.format.series(draft, time)?;
        let mut name = ArrayString::new();
        let written = match self.predecessors.record_for(&self.format, draft.slots())? {
            Some(older) => name.try_push_str(&older).is_ok(),
            None => [&self.prefix, "/", &series.period.name(), "/", &series.fields]
                .iter()
                .all(|part| name.try_push_str(part).is_ok()),
        };
        if !written {
            return Err(ErrorKind::Config.error(format!(
                "the count's record name is longer than {MAX_NAME_BYTES} bytes; shorten the template"
            )));
        }
        Ok(CountId { name, period: series.period })
    }
}
