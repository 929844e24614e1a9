//! All the date tokens of a template, printed and read as one.

use std::ops::Range;

use chrono::NaiveDate;

use super::directive::{Directive, Unit};
use super::printed::PrintedDate;
use super::{DRIFT, SHORT_YEARS, plain_day};
use crate::calendar::{LocalTime, midnight};
use crate::clock::UnixMs;
use crate::template::digits::write_decimal;
use crate::template::flaw::Flaw;
use crate::template::text::{Place, Text};

#[derive(Clone, Debug, Default)]
pub(crate) struct Dates {
    slots: Vec<(Directive, Place)>,
    plain_day: Option<Place>,
    finest: Option<Unit>,
    missing: Option<Directive>,
    has_short_year: bool,
    /// From the first directive to the last.
    pub place: Place,
}

/// What a valid date stands for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shown {
    /// The day, if the number spells one out in full.
    pub day: Option<NaiveDate>,
    /// In wall-clock milliseconds, if the date is complete.
    pub period: Option<Range<i64>>,
}

impl Dates {
    pub fn new(slots: Vec<(Directive, Place)>) -> Self {
        let finest = slots.iter().map(|(directive, _)| directive.unit()).max();
        let gives = |needed: Directive| {
            slots.iter().any(|&(directive, _)| {
                directive.unit() == needed.unit()
                    || (directive, needed) == (Directive::DayOfYear, Directive::Month)
            })
        };
        let place = slots.first().zip(slots.last()).map(|(first, last)| first.1.through(last.1));
        Self {
            plain_day: plain_day::find(&slots),
            finest,
            missing: Directive::ALL.into_iter().find(|&d| Some(d.unit()) < finest && !gives(d)),
            has_short_year: slots.iter().any(|&(directive, _)| directive == Directive::ShortYear),
            place: place.unwrap_or_default(),
            slots,
        }
    }

    #[inline]
    pub fn finest(&self) -> Option<Unit> {
        self.finest
    }

    /// The first directive that the date lacks between the year and its finest unit.
    pub fn missing(&self) -> Option<Directive> {
        self.missing
    }

    pub fn has_short_year(&self) -> bool {
        self.has_short_year
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.slots.iter().map(|&(_, place)| place)
    }

    /// Fails for a year that `%y` cannot hold.
    #[inline(always)]
    pub fn print(&self, local: &LocalTime, time: UnixMs, text: &mut Text) -> Option<()> {
        if self.has_short_year && !SHORT_YEARS.contains(&local.year) {
            return None;
        }
        match self.plain_day {
            Some(place) => plain_day::print(local, text.slot(place)),
            None => {
                for &(directive, place) in &self.slots {
                    write_decimal(text.slot(place), directive.value(local, time).into());
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    pub fn read(&self, text: &[u8]) -> Result<Shown, Flaw> {
        if let Some(place) = self.plain_day
            && let Some(day) = plain_day::read(&text[place.range()])
        {
            let start = midnight(day) * 1000;
            return Ok(Shown {
                day: Some(day),
                period: Some(start..start + Unit::Day.longest_ms()),
            });
        }
        let printed = self.read_each(text)?;
        let whole_unit = self.finest.filter(|_| self.missing.is_none());
        Ok(Shown { day: printed.date(), period: whole_unit.and_then(|unit| printed.period(unit)) })
    }

    pub fn read_each(&self, text: &[u8]) -> Result<PrintedDate, Flaw> {
        PrintedDate::read(&self.slots, text, self.place)
    }

    /// Whether some offset within [`DRIFT`] of the reference would print this date at `time`.
    /// `shown` is what `text` reads as.
    #[inline(always)]
    pub fn could_show(&self, text: &[u8], shown: &Shown, time: UnixMs, reference: i32) -> bool {
        match &shown.period {
            Some(period) if self.finest != Some(Unit::Millisecond) => {
                let wall = |drift| time.0 + i64::from(reference + drift) * 1000;
                wall(DRIFT.start()) < period.end && wall(DRIFT.end()) >= period.start
            }
            _ if self.slots.is_empty() => true,
            _ => self.read_each(text).is_ok_and(|printed| printed.is_shown_near(time, reference)),
        }
    }
}
