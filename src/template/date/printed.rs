//! Any mix of directives, read one by one.

use std::ops::Range;

use chrono::{Datelike, Months, NaiveDate};

use super::directive::{Directive, Unit};
use super::{DRIFT, SHORT_YEARS};
use crate::calendar::{LocalTime, midnight};
use crate::clock::UnixMs;
use crate::template::digits::read_decimal;
use crate::template::flaw::{Expected, Flaw, Why};
use crate::template::text::Place;

/// What the date tokens of one number say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrintedDate {
    /// By directive. A short year is filed as a full one.
    values: [Option<u16>; Directive::ALL.len()],
    first_day: Option<NaiveDate>,
}

impl PrintedDate {
    /// `whole` takes the blame where no single directive is at fault.
    pub(super) fn read(
        slots: &[(Directive, Place)],
        text: &[u8],
        whole: Place,
    ) -> Result<Self, Flaw> {
        let mut printed = Self { values: Default::default(), first_day: None };
        for &(directive, place) in slots {
            let value = read_decimal(&text[place.range()]).ok_or(Why::Shape.at(place))? as u16;
            if !directive.range().contains(&value) {
                return Err(match directive.unit() {
                    Unit::Month => Expected::Month.at(place),
                    Unit::Day => Expected::Day.at(place),
                    _ => Expected::Time.at(place),
                });
            }
            let (directive, value) = match directive {
                Directive::ShortYear => (Directive::Year, SHORT_YEARS.start() + value),
                _ => (directive, value),
            };
            if printed.values[directive as usize].replace(value).is_some_and(|was| was != value) {
                return Err(Why::DatesDiffer.at(place));
            }
        }
        printed.first_day = printed.find_first_day().map_err(|why| why.at(whole))?;
        Ok(printed)
    }

    pub fn year(&self) -> Option<i32> {
        self.get(Directive::Year).map(i32::from)
    }

    pub fn month(&self) -> Option<u32> {
        self.date().map(|date| date.month()).or(self.get(Directive::Month).map(u32::from))
    }

    /// The day, if the number spells one out in full.
    pub(super) fn date(&self) -> Option<NaiveDate> {
        let has = |directive| self.get(directive).is_some();
        self.first_day
            .filter(|_| has(Directive::DayOfYear) || (has(Directive::Month) && has(Directive::Day)))
    }

    /// In wall-clock milliseconds. The date must be complete down to `unit`.
    pub(super) fn period(&self, unit: Unit) -> Option<Range<i64>> {
        let first_day = self.first_day?;
        let part = |directive| i64::from(self.get(directive).unwrap_or(0));
        let minutes = part(Directive::Hour) * 60 + part(Directive::Minute);
        let seconds = midnight(first_day) + minutes * 60 + part(Directive::Second);
        let start = seconds * 1000 + part(Directive::Millisecond);
        let months_later = |months| Some(midnight(first_day.checked_add_months(months)?) * 1000);
        let end = match unit {
            Unit::Year => months_later(Months::new(12))?,
            Unit::Month => months_later(Months::new(1))?,
            unit => start + unit.longest_ms(),
        };
        Some(start..end)
    }

    /// Tries each wall-clock minute within [`DRIFT`], the reference offset's own first.
    pub(super) fn is_shown_near(&self, time: UnixMs, reference: i32) -> bool {
        let wall = time.0.div_euclid(1000) + i64::from(reference);
        let seconds = wall + i64::from(*DRIFT.start())..=wall + i64::from(*DRIFT.end());
        let shows = |minute: i64| {
            let second = minute * 60 + i64::from(self.get(Directive::Second).unwrap_or(0));
            LocalTime::new(second.clamp(*seconds.start(), *seconds.end()), 0).is_some_and(|local| {
                Directive::ALL.into_iter().all(|directive| {
                    self.get(directive)
                        .is_none_or(|v| u32::from(v) == directive.value(&local, time))
                })
            })
        };
        shows(wall.div_euclid(60))
            || (seconds.start().div_euclid(60)..=seconds.end().div_euclid(60)).any(shows)
    }

    fn get(&self, directive: Directive) -> Option<u16> {
        self.values[directive as usize]
    }

    fn find_first_day(&self) -> Result<Option<NaiveDate>, Why> {
        let Some(year) = self.year() else { return Ok(None) };
        let [month, day, day_of_year] = [Directive::Month, Directive::Day, Directive::DayOfYear]
            .map(|directive| self.get(directive).map(u32::from));
        let date = match day_of_year {
            Some(day_of_year) => NaiveDate::from_yo_opt(year, day_of_year),
            None => NaiveDate::from_ymd_opt(year, month.unwrap_or(1), day.unwrap_or(1)),
        }
        .ok_or(Why::Not(Expected::Day))?;
        if day_of_year.is_some()
            && (month.is_some_and(|m| m != date.month()) || day.is_some_and(|d| d != date.day()))
        {
            return Err(Why::DatesDiffer);
        }
        Ok(Some(date))
    }
}
