//! A set of counts.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::token::AllowedCounts;

/// The allowed counts of some ranges, none of which lacks one or touches another. There is usually
/// only one range, but each cancelled call can add another.
#[derive(Debug, Default)]
pub(crate) struct Ranges {
    allowed: AllowedCounts,
    /// By the end, so that taking the lowest count moves no entry.
    starts: BTreeMap<u64, u64>,
    len: u64,
}

impl Ranges {
    pub fn new(allowed: AllowedCounts) -> Self {
        Self { allowed, ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.starts.iter().flat_map(|(&end, &start)| self.allowed.within(start..end))
    }

    pub fn insert(&mut self, new: Range<u64>) {
        let added = self.allowed.count_within(&new);
        if added == 0 {
            return;
        }
        self.len += added;
        let start = self.starts.remove(&new.start).unwrap_or(new.start);
        match self.starts.range_mut(new.start..).next() {
            Some((_, next_start)) if *next_start <= new.end => {
                debug_assert_eq!(*next_start, new.end, "a count is in the set once");
                *next_start = start;
            }
            _ => _ = self.starts.insert(new.end, start),
        }
    }

    pub fn append(&mut self, other: Self) {
        other.starts.into_iter().for_each(|(end, start)| self.insert(start..end));
    }

    pub fn remove_below(&mut self, minimum: u64) {
        while let Some((_, &start)) = self.starts.first_key_value()
            && let amount @ 1.. = self.allowed.count_within(&(start..minimum))
        {
            self.pop_lowest(amount);
        }
    }

    /// Removes up to `amount` counts from the lowest range, and returns a range that has just those.
    /// It allocates nothing.
    pub fn pop_lowest(&mut self, amount: u64) -> Option<Range<u64>> {
        let mut first = self.starts.first_entry()?;
        let (start, end) = (*first.get(), *first.key());
        let taken = start..end.min(self.allowed.after(start - 1, amount).saturating_add(1));
        if self.allowed.count_within(&(taken.end..end)) > 0 {
            first.insert(taken.end);
        } else {
            first.remove();
        }
        self.len -= self.allowed.count_within(&taken);
        Some(taken)
    }

    /// Removes the lowest `amount` counts, if there are that many.
    pub fn take(&mut self, amount: u64) -> Option<Self> {
        if self.len < amount {
            return None;
        }
        let mut taken = Self::new(self.allowed);
        while taken.len < amount {
            taken.insert(self.pop_lowest(amount - taken.len)?);
        }
        Some(taken)
    }

    /// Removes the highest range, if its last count is `last`.
    pub fn pop_ending_with(&mut self, last: u64) -> Option<Range<u64>> {
        let highest = self.starts.last_entry().filter(|highest| highest.key() - 1 == last)?;
        let (end, start) = highest.remove_entry();
        self.len -= self.allowed.count_within(&(start..end));
        Some(start..end)
    }
}
