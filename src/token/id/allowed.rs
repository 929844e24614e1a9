//! The counts that `start=`, `end=` and `step=` let a counter issue.

use std::ops::Range;

/// `start`, `start + step` and so on, up to `end`. There is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AllowedCounts {
    start: u64,
    /// It is itself allowed.
    end: u64,
    step: u64,
}

impl Default for AllowedCounts {
    fn default() -> Self {
        Self { start: 1, end: u64::MAX - 1, step: 1 }
    }
}

impl AllowedCounts {
    /// `None` if no count is allowed. The count after any allowed one still fits 64 bits.
    pub fn new(start: u64, end: u64, step: u64) -> Option<Self> {
        let length = end.min(u64::MAX - 1).checked_sub(start).filter(|_| start > 0)?;
        Some(Self { start, end: start + length - length.checked_rem(step)?, step })
    }

    pub fn total(self) -> u64 {
        self.up_to(self.end)
    }

    /// The allowed count at this position, from 1. It may be past the end.
    pub fn nth(self, position: u64) -> u64 {
        self.start.saturating_add(position.saturating_sub(1).saturating_mul(self.step))
    }

    /// How many are no greater than `count`.
    #[inline]
    fn up_to(self, count: u64) -> u64 {
        count.min(self.end).checked_sub(self.start).map_or(0, |length| length / self.step + 1)
    }
}

#[cfg_attr(not(feature = "generate"), expect(dead_code, reason = "only generators ask"))]
impl AllowedCounts {
    pub fn start(self) -> u64 {
        self.start
    }

    pub fn end(self) -> u64 {
        self.end
    }

    pub fn step(self) -> u64 {
        self.step
    }

    /// Whether it is `end=` that stops it, and not the `largest` count that can be printed.
    pub fn is_cut_short_of(self, largest: u64) -> bool {
        self.end.saturating_add(self.step) <= largest.min(u64::MAX - 1)
    }

    #[inline]
    pub fn left_after(self, last: u64) -> u64 {
        self.total() - self.up_to(last)
    }

    /// The count that is reached by taking `amount` more after `last`. It may be past the end.
    #[inline]
    pub fn after(self, last: u64, amount: u64) -> u64 {
        self.nth(self.up_to(last).saturating_add(amount))
    }

    #[inline]
    pub fn count_within(self, counts: &Range<u64>) -> u64 {
        let below = |count: u64| self.up_to(count.saturating_sub(1));
        below(counts.end).saturating_sub(below(counts.start))
    }

    pub fn contains(self, count: u64) -> bool {
        self.count_within(&(count..count.saturating_add(1))) > 0
    }

    pub fn above(self, last: u64) -> impl Iterator<Item = u64> {
        self.within(last.saturating_add(1)..u64::MAX)
    }

    pub fn within(self, counts: Range<u64>) -> impl DoubleEndedIterator<Item = u64> {
        let before = counts.start.saturating_sub(1);
        (1..=self.count_within(&counts)).map(move |amount| self.after(before, amount))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_agree_with_a_plain_list() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (start, step) = (rng.u64(1..20), rng.u64(1..8));
            let (end, from, to) = (rng.u64(start..60), rng.u64(..70), rng.u64(..70));
            let allowed = AllowedCounts::new(start, end, step).unwrap();
            let all = (start..=end).step_by(step as usize);
            let expected = all.clone().filter(|count| (from..to).contains(count));
            assert!(allowed.within(from..to).eq(expected));
            assert_eq!(allowed.left_after(from), all.filter(|&count| count > from).count() as u64);
        }
    }
}
