//! Which record holds the count that a number draws on.

use std::fmt::{self, Display};

use arrayvec::ArrayString;

use super::outline::Outline;
use super::predecessors::Predecessors;
use crate::error::{ErrorKind, Result};
use crate::format::{Draft, Format};
use crate::store::MAX_NAME_BYTES;
use crate::time::{Period, UnixMs};
use crate::token::AllowedCounts;

/// A count is nearly full once no more than one part in this many is left.
const NEARLY_FULL: u64 = 5;

/// What to say of a count that has only `left` of those allowed. `largest` is the greatest that its
/// template prints.
#[inline]
pub(crate) fn nearly_full(left: u64, allowed: AllowedCounts, largest: u64) -> Option<impl Display> {
    let (total, has_end) = (allowed.total(), allowed.is_cut_short_of(largest));
    let fix = if has_end { "get a new range for `start=` and `end=`" } else { "widen the counter" };
    (left <= total / NEARLY_FULL).then_some(NearlyFull { left, total, fix })
}

struct NearlyFull {
    left: u64,
    total: u64,
    fix: &'static str,
}

impl Display for NearlyFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { left, total, fix } = self;
        write!(f, "has {left} of {total} left; {fix} before it is full, and the count carries on")
    }
}

pub(crate) struct CountId {
    /// That of its record.
    pub name: ArrayString<MAX_NAME_BYTES>,
    /// Only for telling which counts are current.
    pub period: Period,
}

/// The one place that maps a format's numbers to their counts.
pub(crate) struct CountRecords {
    pub format: Format,
    prefix: String,
    predecessors: Predecessors,
}

impl CountRecords {
    pub(super) fn new(format: Format, outline: &Outline, predecessors: Predecessors) -> Self {
        Self { format, prefix: outline.count_prefix(), predecessors }
    }

    /// If so, any field can decide which count a number draws on, and not only those of `per=`.
    pub fn depends_on_every_field(&self) -> bool {
        self.predecessors.shares_texts()
    }

    /// The count that a draft dated `time` draws on.
    pub fn count_of(&self, draft: &Draft, time: UnixMs) -> Result<CountId> {
        if !self.depends_on_every_field() {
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
        let written = match self.predecessors.record_for(&self.format, draft.slots(), &series)? {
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
