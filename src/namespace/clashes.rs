//! Whether two templates of one namespace could each issue the same number.

use super::outline::{Outline, Relation};
use super::register::Registered;

/// Whether the template that is being compared has issued yet. That decides which differences count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// People drop separators and ignore case, so those do not keep a new template apart.
    New,
    /// Separators and case keep them apart, unless they are the only difference.
    OnRecord,
}

impl Standing {
    pub fn relation(self, a: &Outline, b: &Outline) -> Relation {
        match (self, a.relation_as_typed(b)) {
            (Self::New, relation) | (_, relation @ Relation::Disjoint) => relation,
            // The year 2627 is typed like the fiscal year 26-27, but that is another series.
            (Self::OnRecord, Relation::Aligned) if !a.has_other_dates_than(b) => Relation::Aligned,
            (Self::OnRecord, _) => a.relation_as_printed(b),
        }
    }

    /// Whether the user has said that `entry`'s numbers are kept apart. An entry never changes, so
    /// for one that is on record already, a later entry says so.
    pub fn is_kept_apart(self, entry: &Registered, register: &[Registered]) -> bool {
        let says_so = |later: &Registered| {
            later.allows_overlap && later.outline.is_same_template(&entry.outline)
        };
        entry.allows_overlap || (self == Self::OnRecord && register.iter().any(says_so))
    }

    /// The first of `others` that `entry` clashes with. Their `continues` are of `register`.
    pub fn first_clash<'r>(
        self,
        entry: &Registered,
        others: impl IntoIterator<Item = &'r Registered>,
        register: &[Registered],
    ) -> Option<&'r Outline> {
        let clashes = |other: &&Registered| {
            let relation = self.relation(&entry.outline, &other.outline);
            if relation == Relation::Disjoint {
                return false;
            }
            if self == Self::New && entry.outline.is_recount_of(&other.outline) {
                // It may be an edit of the other, or the other deployed with a wrong key or zone. So
                // what was said of the other does not speak for it.
                let may_be_mistake =
                    other.allows_overlap && entry.outline.is_alike_but_for_settings(&other.outline);
                return !entry.allows_overlap || may_be_mistake;
            }
            // A namespace never issues one snowflake twice.
            let could_repeat = relation == Relation::Conflicting
                || (entry.outline.is_counter() && !share_records(entry, other, register));
            could_repeat && !entry.allows_overlap && !self.is_kept_apart(other, register)
        };
        let mut others = others.into_iter().filter(|o| !o.outline.is_same_template(&entry.outline));
        others.find(clashes).map(|other| &other.outline)
    }
}

/// Whether two counters draw on the same record for any frame that both print.
pub(super) fn share_records(a: &Registered, b: &Registered, register: &[Registered]) -> bool {
    let continues = |later: &Registered, earlier: &Registered| {
        let mut older = later.continues.iter().filter_map(|&index| register.get(index));
        // The first test is far quicker, and nearly always enough.
        older.clone().any(|older| std::ptr::eq(older, earlier))
            || older.any(|older| older.outline.covers(&earlier.outline))
    };
    (a.outline.shares_counts_with(&b.outline) && a.has_predecessors_of(b))
        || continues(a, b)
        || continues(b, a)
}
