//! A gapless number, with its place in its series.

use chrono::NaiveDate;

use crate::format::OrderNumber;
use crate::time::Period;

/// A number that a [`GaplessGenerator`](super::GaplessGenerator) has drawn. Save its period and count
/// beside it, and SQL can sort the series and show that none is missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issued<N = OrderNumber> {
    pub(super) number: N,
    pub(super) count: u64,
    pub(super) period: Period,
    pub(super) date: NaiveDate,
}

impl<N> Issued<N> {
    /// The number.
    pub fn number(&self) -> &N {
        &self.number
    }

    /// The number alone.
    pub fn into_number(self) -> N {
        self.number
    }

    /// Its count, before any scrambling.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The count's period as an [audit](crate::admin::Finding) names it, such as `2026` or `2026-12`.
    /// It is empty if the count never restarts.
    pub fn period(&self) -> String {
        self.period.to_string()
    }

    /// The document's date, in the format's zone. Use it rather than the clock, which may have passed
    /// midnight since.
    pub fn date(&self) -> NaiveDate {
        self.date
    }

    /// The same, with the number in a type of your own.
    pub fn map<M>(self, convert: impl FnOnce(N) -> M) -> Issued<M> {
        let Self { number, count, period, date } = self;
        Issued { number: convert(number), count, period, date }
    }
}
