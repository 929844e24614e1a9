//! `{date}`: the id's own time on the wall clock.

use std::ops::{Range, RangeInclusive};

use chrono::{Datelike, Months, NaiveDate};

use super::digits::{read_decimal, two_digits, write_decimal};
use super::flaw::{Expected, Flaw, Why};
use super::text::{Place, Text};
use crate::calendar::{DAY_SECONDS, LocalTime, midnight};
use crate::clock::UnixMs;

/// How far a zone may stray from its reference offset, in seconds. Fixed by the format.
pub(super) const DRIFT: RangeInclusive<i32> = -6_400..=7_200;

pub(super) const SHORT_YEARS: RangeInclusive<u16> = 2000..=2099;

/// Coarsest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

impl Unit {
    /// The length of the longest period of this unit.
    #[inline]
    pub(super) fn longest_ms(self) -> i64 {
        match self {
            Self::Year => 366 * DAY_SECONDS * 1000,
            Self::Month => 31 * DAY_SECONDS * 1000,
            Self::Day => DAY_SECONDS * 1000,
            Self::Hour => 3_600_000,
            Self::Minute => 60_000,
            Self::Second => 1000,
            Self::Millisecond => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    Hour,
    Minute,
    Second,
    Millisecond,
}

impl Directive {
    const ALL: [Self; 9] = [
        Self::Year,
        Self::ShortYear,
        Self::Month,
        Self::Day,
        Self::DayOfYear,
        Self::Hour,
        Self::Minute,
        Self::Second,
        Self::Millisecond,
    ];

    pub fn spelling(self) -> &'static str {
        ["%Y", "%y", "%m", "%d", "%j", "%H", "%M", "%S", "%3f"][self as usize]
    }

    pub fn is_year(self) -> bool {
        self.unit() == Unit::Year
    }

    pub(super) fn width(self) -> usize {
        match self {
            Self::Year => 4,
            Self::DayOfYear | Self::Millisecond => 3,
            _ => 2,
        }
    }

    #[inline]
    pub(super) fn range(self) -> RangeInclusive<u16> {
        match self {
            Self::Year => 0..=9999,
            Self::ShortYear => 0..=99,
            Self::Month => 1..=12,
            Self::Day => 1..=31,
            Self::DayOfYear => 1..=366,
            Self::Hour => 0..=23,
            Self::Minute | Self::Second => 0..=59,
            Self::Millisecond => 0..=999,
        }
    }

    fn unit(self) -> Unit {
        match self {
            Self::Year | Self::ShortYear => Unit::Year,
            Self::Month => Unit::Month,
            Self::Day | Self::DayOfYear => Unit::Day,
            Self::Hour => Unit::Hour,
            Self::Minute => Unit::Minute,
            Self::Second => Unit::Second,
            Self::Millisecond => Unit::Millisecond,
        }
    }

    /// A short year counts in full here, and loses its century only in print.
    #[inline]
    fn value(self, local: &LocalTime, time: UnixMs) -> u32 {
        match self {
            Self::Year | Self::ShortYear => local.year.into(),
            Self::Month => local.month.into(),
            Self::Day => local.day.into(),
            Self::DayOfYear => local.day_of_year.into(),
            Self::Hour => local.second_of_day / 3600,
            Self::Minute => local.second_of_day / 60 % 60,
            Self::Second => local.second_of_day % 60,
            Self::Millisecond => time.0.rem_euclid(1000) as u32,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum DatePart {
    Literal(char),
    Directive(Directive),
}

pub(super) fn parse(pattern: &str) -> Result<Vec<DatePart>, String> {
    let mut parts = Vec::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let directive = Directive::ALL.into_iter().find(|d| rest.starts_with(d.spelling()));
        let (part, len) = match directive {
            Some(directive) => (DatePart::Directive(directive), directive.spelling().len()),
            None if rest.starts_with("%%") => (DatePart::Literal('%'), 2),
            None if first == '%' => return Err(unknown_directive(rest)),
            None => (DatePart::Literal(first), first.len_utf8()),
        };
        parts.push(part);
        rest = &rest[len..];
    }
    if parts.iter().all(|part| matches!(part, DatePart::Literal(_))) {
        return Err(format!(
            "`{pattern}` would print as it stands, not as a date; write `{{date:{}}}`",
            respell(pattern)
        ));
    }
    Ok(parts)
}

fn unknown_directive(rest: &str) -> String {
    let directive: String = rest.chars().take(2).collect();
    let fix = match directive.as_str() {
        "%G" => "it is the week-based year, which is wrong around New Year; write `%Y`",
        "%g" => "it is the week-based year, which is wrong around New Year; write `%y`",
        "%F" => "write `%Y-%m-%d`",
        "%T" => "write `%H:%M:%S`",
        _ => "use %Y %y %m %d %j %H %M %S or %3f",
    };
    format!("`{directive}` is not a directive here: {fix}")
}

/// Translates a Java, .NET or SQL pattern, for a suggestion.
fn respell(pattern: &str) -> String {
    let mut spelled = String::new();
    let mut after_hour = false;
    let letters: Vec<char> = pattern.chars().collect();
    for run in letters.chunk_by(|a, b| a == b) {
        after_hour |= run[0].eq_ignore_ascii_case(&'h');
        match (run[0].to_ascii_lowercase(), run.len()) {
            ('y', 2) => spelled += "%y",
            ('y', _) => spelled += "%Y",
            ('m', _) if after_hour => spelled += "%M",
            ('m', _) => spelled += "%m",
            ('d', 3) => spelled += "%j",
            ('d', _) => spelled += "%d",
            ('h', _) => spelled += "%H",
            ('s' | 'f', 3) => spelled += "%3f",
            ('s', _) => spelled += "%S",
            _ => spelled.extend(run),
        }
    }
    if spelled.contains('%') { spelled } else { "%Y%m%d".into() }
}

/// Every directive of a template's date tokens.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dates {
    slots: Vec<(Directive, Place)>,
    finest: Option<Unit>,
    missing: Option<Directive>,
    /// From the first directive to the last.
    pub(super) place: Place,
}

impl Dates {
    pub(super) fn new(slots: Vec<(Directive, Place)>) -> Self {
        let finest = slots.iter().map(|(directive, _)| directive.unit()).max();
        let gives = |needed: Directive| {
            slots.iter().any(|&(directive, _)| {
                directive.unit() == needed.unit()
                    || (directive, needed) == (Directive::DayOfYear, Directive::Month)
            })
        };
        let missing = Directive::ALL.into_iter().find(|&d| Some(d.unit()) < finest && !gives(d));
        let place = slots.first().zip(slots.last()).map(|(first, last)| first.1.through(last.1));
        Self { slots, finest, missing, place: place.unwrap_or_default() }
    }

    #[inline]
    pub fn finest(&self) -> Option<Unit> {
        self.finest
    }

    /// The first directive that the date lacks between the year and its finest unit.
    pub(super) fn missing(&self) -> Option<Directive> {
        self.missing
    }

    pub fn has_short_year(&self) -> bool {
        self.slots.iter().any(|&(directive, _)| directive == Directive::ShortYear)
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.slots.iter().map(|&(_, place)| place)
    }

    /// Fails for a year that `%y` cannot hold.
    #[inline]
    pub(super) fn print(&self, local: &LocalTime, time: UnixMs, text: &mut Text) -> Option<()> {
        for &(directive, place) in &self.slots {
            let value = directive.value(local, time);
            if directive == Directive::ShortYear && !SHORT_YEARS.contains(&local.year) {
                return None;
            }
            match text.slot(place) {
                [tens, ones] => [*tens, *ones] = two_digits(value),
                wider => write_decimal(wider, value.into()),
            }
        }
        Some(())
    }

    #[inline]
    pub fn read(&self, text: &[u8]) -> Result<PrintedDate, Flaw> {
        let mut printed = PrintedDate { values: [None; 9], first_day: None };
        for &(directive, place) in &self.slots {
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
        printed.first_day = printed.find_first_day().map_err(|why| why.at(self.place))?;
        Ok(printed)
    }

    /// The printed period in wall-clock milliseconds, if the date is complete.
    #[inline]
    pub(super) fn period(&self, printed: &PrintedDate) -> Option<Range<i64>> {
        let (first_day, None) = (printed.first_day?, self.missing) else { return None };
        let part = |directive| i64::from(printed.get(directive).unwrap_or(0));
        let minutes = part(Directive::Hour) * 60 + part(Directive::Minute);
        let seconds = midnight(first_day) + minutes * 60 + part(Directive::Second);
        let start = seconds * 1000 + part(Directive::Millisecond);
        let months_later = |months| Some(midnight(first_day.checked_add_months(months)?) * 1000);
        let end = match self.finest? {
            Unit::Year => months_later(Months::new(12))?,
            Unit::Month => months_later(Months::new(1))?,
            unit => start + unit.longest_ms(),
        };
        Some(start..end)
    }

    /// Whether some offset within [`DRIFT`] of the reference would print this date at `time`.
    #[inline]
    pub(super) fn could_show(&self, printed: &PrintedDate, time: UnixMs, reference: i32) -> bool {
        match self.period(printed) {
            Some(period) if self.finest < Some(Unit::Millisecond) => {
                let wall = |drift| time.0 + i64::from(reference + drift) * 1000;
                wall(DRIFT.start()) < period.end && wall(DRIFT.end()) >= period.start
            }
            _ => self.slots.is_empty() || printed.is_shown_near(time, reference),
        }
    }
}

/// What the date tokens of one number say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrintedDate {
    /// By directive. A short year is filed as a full one.
    values: [Option<u16>; 9],
    first_day: Option<NaiveDate>,
}

impl PrintedDate {
    #[inline]
    fn get(&self, directive: Directive) -> Option<u16> {
        self.values[directive as usize]
    }

    pub fn year(&self) -> Option<i32> {
        self.get(Directive::Year).map(i32::from)
    }

    pub fn month(&self) -> Option<u32> {
        self.date().map(|date| date.month()).or(self.get(Directive::Month).map(u32::from))
    }

    /// The day, if the number spells one out in full.
    #[inline]
    pub fn date(&self) -> Option<NaiveDate> {
        let has = |directive| self.get(directive).is_some();
        self.first_day
            .filter(|_| has(Directive::DayOfYear) || (has(Directive::Month) && has(Directive::Day)))
    }

    #[inline]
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

    /// Tries each wall-clock minute within [`DRIFT`], the reference offset's own first.
    fn is_shown_near(&self, time: UnixMs, reference: i32) -> bool {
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
}
