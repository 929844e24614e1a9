//! What a format's history means for its counts.

use super::outline::Outline;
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
