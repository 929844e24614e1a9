//! What a format's history means for its counts.

use std::iter;

use super::Namespace;
use super::outline::Outline;
use super::register::Registered;
use crate::error::Result;
use crate::format::Format;

/// Whether `later` goes on with the counts of `earlier`, which it replaces. That takes the same
/// periods, and the same `per=` fields in the same order.
pub(crate) fn carries_count_on(later: &Format, earlier: &Format) -> bool {
    let division = |format: &Format| {
        let counter = format.plan().id.counter()?;
        let name = |&index: &usize| format.plan().fields[index].name.clone();
        Some((counter.reset, counter.per.iter().map(name).collect::<Vec<_>>()))
    };
    keeps_counts(later)
        && keeps_counts(earlier)
        && (division(later) == division(earlier)
            || Outline::of(later).shares_counts_with(&Outline::of(earlier)))
}

/// A read-only counter may have dates that do not tell its periods.
pub(super) fn keeps_counts(format: &Format) -> bool {
    let plan = format.plan();
    (plan.id.counter())
        .is_some_and(|counter| !format.is_read_only() || plan.dates.directives.tell(counter.reset))
}

impl Namespace {
    /// The entry whose counts to carry on, in place of the one at `replaced`. A template that took
    /// over from several, such as one for each year, may draw on a count of each.
    pub(super) fn newest_in_use(&self, replaced: usize, register: &[Registered]) -> Result<usize> {
        let entry = &register[replaced];
        let is_alike = |&index: &usize| register[index].outline.has_division_of(&entry.outline);
        let older = entry.continues.iter().rev().copied().filter(is_alike);
        for index in iter::once(replaced).chain(older) {
            if self.may_have_counts(&register[index].outline.count_prefix())? {
                return Ok(index);
            }
        }
        Ok(replaced)
    }

    pub(super) fn may_have_counts(&self, prefix: &str) -> Result<bool> {
        Ok(self.list(&format!("{prefix}/"))?.is_none_or(|counts| !counts.is_empty()))
    }
}
