//! The dates of nearly every template: a calendar year, perhaps its month, and perhaps that
//! month's day. Reading one needs none of the search in `reading`, which takes twice as long as all
//! the rest of parsing.

use std::cell::Cell;

use chrono::{Months, NaiveDate};

use super::Shown;
use super::directive::{Directive, SHORT_YEARS};
use crate::text::{Place, decimal};
use crate::time::{Unit, midnight};

#[derive(Clone, Copy, Debug)]
pub(super) struct PlainDate {
    year: Place,
    month: Option<Place>,
    day: Option<Place>,
}

impl PlainDate {
    pub fn find(slots: &[(Directive, Place)]) -> Option<Self> {
        let place = |unit, within| {
            let slot = slots.iter().find(|(d, _)| (d.unit(), d.within()) == (unit, within));
            slot.map(|&(_, place)| place)
        };
        let (year, month) = (place(Unit::YEAR, Unit::Forever)?, place(Unit::Month, Unit::YEAR));
        let day = month.and(place(Unit::Day, Unit::Month));
        let is_shifted = slots.iter().any(|(d, _)| d.year().is_some_and(|year| year.shift != 0));
        let has_others = slots.len() != 1 + month.iter().chain(&day).count();
        (!is_shifted && !has_others && slots.iter().all(|(d, _)| d.is_padded())).then_some(Self {
            year,
            month,
            day,
        })
    }

    /// `None` if the date is not valid. The general reading then says why.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<Shown> {
        let number = |place: Place| decimal::read(&text[place.range()]).map(|value| value as u32);
        let century = if self.year.width() == 2 { *SHORT_YEARS.start() } else { 0 };
        let (first, start) = day_and_midnight(
            century + number(self.year)?.cast_signed(),
            self.month.map_or(Some(1), number)?,
            self.day.map_or(Some(1), number)?,
        )?;
        let end = match (self.month, self.day) {
            (_, Some(_)) => start + Unit::Day.longest_ms(),
            (Some(_), None) => midnight(first.checked_add_months(Months::new(1))?) * 1000,
            (None, None) => midnight(first.checked_add_months(Months::new(12))?) * 1000,
        };
        Some(Shown { day: self.day.map(|_| first), period: Some(start..end) })
    }
}

/// Numbers tend to come in runs of one day, and the calendar is a tenth of the time of parsing, so
/// each thread keeps its last.
#[inline]
fn day_and_midnight(year: i32, month: u32, day: u32) -> Option<(NaiveDate, i64)> {
    type Last = ((i32, u32, u32), Option<(NaiveDate, i64)>);
    thread_local!(static LAST: Cell<Last> = const { Cell::new(((0, 0, 0), None)) });

    if LAST.get().0 != (year, month, day) {
        let date = NaiveDate::from_ymd_opt(year, month, day);
        LAST.set(((year, month, day), date.map(|date| (date, midnight(date) * 1000))));
    }
    LAST.get().1
}
