//! Reads any mix of directives: finds the days that would print all their values.

use std::ops::{ControlFlow, Range, RangeInclusive};

use arrayvec::ArrayVec;
use chrono::{Datelike, NaiveDate};

use super::directive::Directive;
use super::{DRIFT, Dates, Shown};
use crate::text::{MAX_NUMBER_BYTES, Place};
use crate::time::{LocalTime, Period, Unit, UnixMs, midnight};
use crate::token::{ReadError, Reason};

/// Weekdays and leap days repeat after 28 years, so these hold every kind of year and of New Year.
pub(super) const CALENDAR_CYCLE: Range<NaiveDate> =
    NaiveDate::from_yo_opt(2024, 1).unwrap()..NaiveDate::from_yo_opt(2053, 1).unwrap();

/// What the date tokens of one number say.
pub(crate) struct PrintedDate<'a> {
    dates: &'a Dates,
    /// Each slot's [meaning](Directive::meaning).
    values: ArrayVec<u16, MAX_NUMBER_BYTES>,
}

impl<'a> PrintedDate<'a> {
    #[inline]
    pub(super) fn read(dates: &'a Dates, text: &[u8]) -> Result<Self, ReadError> {
        let mut values = ArrayVec::new();
        for &(directive, place) in &dates.slots {
            let printed =
                directive.read(&text[place.range()]).map_err(|reason| reason.at(place))?;
            let value = directive.meaning(printed).map_err(|not| Reason::Not(not).at(place))?;
            let differs = |(&(earlier, _), &was): (&(Directive, Place), &u16)| {
                was != value
                    && earlier.unit() == directive.unit()
                    && earlier.within() == directive.within()
            };
            if dates.slots.iter().zip(&values).any(differs) {
                return Err(Reason::DatesDiffer.at(place));
            }
            values.push(value);
        }
        Ok(Self { dates, values })
    }

    #[inline]
    pub(super) fn shown(&self) -> Result<Shown, ReadError> {
        let dates = self.dates;
        let days =
            self.search(ControlFlow::Break).break_value().ok_or_else(|| self.impossible())?;
        let period = dates.is_complete.then(|| {
            let start = midnight(days.start) * 1000 + self.time_of_day_ms().unwrap_or(0);
            if dates.finest > Unit::Day {
                start..start + dates.finest.longest_ms()
            } else {
                start..midnight(days.end) * 1000
            }
        });
        Ok(Shown { day: dates.tells_day.then_some(days.start), period })
    }

    /// Since midnight, with any unit that is not printed at zero. `None` if none is.
    #[inline]
    pub fn time_of_day_ms(&self) -> Option<i64> {
        let Dates { clock, slots, .. } = self.dates;
        let ms = |&i: &usize| i64::from(self.values[i]) * slots[i].0.unit().longest_ms();
        (!clock.is_empty()).then(|| clock.iter().map(ms).sum())
    }

    /// The first and last day that print these values. `None` if they name no year.
    pub fn days(&self) -> Option<RangeInclusive<NaiveDate>> {
        self.dates.directives.years().next()?;
        let mut all: Option<Range<NaiveDate>> = None;
        let _ = self.search(|days| {
            all = Some(all.as_ref().map_or(days.start, |all| all.start)..days.end);
            ControlFlow::<()>::Continue(())
        });
        all.and_then(|days| Some(days.start..=days.end.pred_opt()?))
    }

    /// The calendar year, if the values allow only one.
    pub fn year(&self) -> Option<i32> {
        let (first, last) = self.days()?.into_inner();
        (first.year() == last.year()).then(|| first.year())
    }

    /// The month, if it is printed or the values allow only one.
    pub fn month(&self) -> Option<u32> {
        let printed = self.each().find(|(directive, _)| directive.unit() == Unit::Month);
        printed.map(|(_, index)| u32::from(index) + 1).or_else(|| {
            let (first, last) = self.days()?.into_inner();
            (first.with_day(1) == last.with_day(1)).then(|| first.month())
        })
    }

    /// What the directives within `place` say, for a person.
    pub fn describe(&self, place: Place) -> String {
        let slots = self.dates.slots.iter().zip(&self.values);
        let mut run: Vec<_> = slots
            .filter(|((_, slot), _)| place.range().contains(&slot.range().start))
            .map(|(&(directive, _), &value)| (directive, value))
            .collect();
        run.sort_by_key(|(directive, _)| directive.unit());
        let get = |unit| run.iter().find(|(d, _)| d.unit() == unit).map(|&(_, value)| value);

        let day = get(Unit::Day).and_then(|_| self.shown().ok()?.day);
        let time = get(Unit::Hour).zip(get(Unit::Minute)).map(|(hour, minute)| {
            let second = get(Unit::Second).map(|second| format!(":{second:02}"));
            format!("time {hour:02}:{minute:02}{}", second.unwrap_or_default())
        });
        let phrases = run.iter().map(|&(directive, value)| match (day, &time, directive) {
            (Some(day), ..) if directive.unit() <= Unit::Day => format!("date {day}"),
            (_, Some(time), _) if (Unit::Hour..=Unit::Second).contains(&directive.unit()) => {
                time.clone()
            }
            (.., Directive::Year(year)) if year.is_fiscal => {
                format!("fiscal year from {}", Period::of_year(year.unit, value.into()).first_day())
            }
            (.., Directive::Year(year)) => format!("{} {value}", year.unit),
            (.., Directive::Part(part)) => {
                let width = part.values.end().to_string().len();
                format!("{} {:0width$}", part.name, value + part.values.start())
            }
        });
        let mut phrases: Vec<_> = phrases.collect();
        phrases.dedup();
        phrases.join(", ")
    }

    /// Tries each wall-clock minute within [`DRIFT`], the reference offset's own first.
    pub(super) fn is_shown_near(&self, time: UnixMs) -> bool {
        let wall = time.0.div_euclid(1000) + i64::from(self.dates.reference_seconds());
        let seconds = wall + i64::from(*DRIFT.start())..=wall + i64::from(*DRIFT.end());
        let second = self.each().find(|(directive, _)| directive.unit() == Unit::Second);
        let shows = |minute: i64| {
            let second = minute * 60 + second.map_or(0, |(_, value)| value.into());
            let local = LocalTime::new(second.clamp(*seconds.start(), *seconds.end()), 0);
            local.filter(|local| self.dates.printable.contains(&local.date)).is_some_and(|local| {
                self.each().all(|(d, value)| d.meaning(d.printed(&local, time) as u16) == Ok(value))
            })
        };
        shows(wall.div_euclid(60))
            || (seconds.start().div_euclid(60)..=seconds.end().div_euclid(60)).any(shows)
    }

    fn each(&self) -> impl Iterator<Item = (Directive, u16)> {
        self.dates.slots.iter().map(|&(directive, _)| directive).zip(self.values.iter().copied())
    }

    /// Gives `found` each run of days that print these values, in order.
    #[inline]
    fn search<B>(
        &self,
        mut found: impl FnMut(Range<NaiveDate>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let calendar = &self.dates.calendar;
        let has_year = calendar.first().is_some_and(|&i| self.dates.slots[i].0.year().is_some());
        let days = if has_year { self.dates.printable.clone() } else { CALENDAR_CYCLE };
        self.narrow(calendar, days, &mut found)
    }

    fn narrow<B>(
        &self,
        slots: &[usize],
        days: Range<NaiveDate>,
        found: &mut impl FnMut(Range<NaiveDate>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some((&index, finer)) = slots.split_first() else { return found(days) };
        let (directive, value) = (self.dates.slots[index].0, self.values[index]);
        let mut from = days.start;
        while from < days.end {
            let (matching, next) = match directive {
                Directive::Year(year) => {
                    (Period::of_year(year.unit, value.into()).days(), days.end)
                }
                Directive::Part(part) => {
                    let enclosing = Period::containing(part.within, from);
                    (enclosing.part(part.unit, value).days(), enclosing.days().end)
                }
            };
            let both = matching.start.max(from)..matching.end.min(next).min(days.end);
            if !both.is_empty() {
                self.narrow(finer, both, found)?;
            }
            from = next;
        }
        ControlFlow::Continue(())
    }

    /// No day prints these values: one of them does not exist, or two of them disagree.
    #[cold]
    fn impossible(&self) -> ReadError {
        let calendar: Vec<_> = self.dates.calendar.iter().map(|&i| self.dates.slots[i].0).collect();
        let is_chain = calendar.windows(2).all(|pair| pair[1].within() == pair[0].unit());
        match calendar.last() {
            Some(Directive::Part(part)) if is_chain => Reason::Not(part.expected),
            _ => Reason::DatesDiffer,
        }
        .at(self.dates.place)
    }
}
