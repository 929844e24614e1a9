//! The directives, such as `%Y`, and what each prints.
//!
//! To add one, give it a row in [`PARTS`].

use std::fmt;
use std::ops::RangeInclusive;

use chrono::Datelike;

use crate::text::{Alphabet, Values};
use crate::time::{LocalTime, Period, Unit, UnixMs};

/// The years that two digits stand for.
pub(super) const SHORT_YEARS: RangeInclusive<i32> = 2000..=2099;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Directive {
    Year(Year),
    Part(&'static Part),
}

/// The number of a calendar year, fiscal year or week-year.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Year {
    pub unit: Unit,
    pub is_fiscal: bool,
    pub is_short: bool,
    pub shift: i16,
}

/// Which `unit` it is of the enclosing period, such as which month of the year.
#[derive(Debug)]
pub(crate) struct Part {
    pub spelling: &'static str,
    pub name: &'static str,
    /// What an impossible value is not.
    pub expected: &'static str,
    pub unit: Unit,
    pub within: Unit,
    pub values: RangeInclusive<u16>,
    value: fn(&LocalTime, UnixMs) -> u32,
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

const A_DAY: &str = "a day of the calendar";
const A_TIME: &str = "a time of day";

#[rustfmt::skip]
pub(super) static PARTS: [Part; 9] = {
    use Unit::{Day, Hour, Millisecond, Minute, Month, Quarter, Second, Week, WeekYear};
    const YEAR: Unit = Unit::YEAR;
    [
        part("%q", "quarter", "a quarter", (Quarter, YEAR), 1..=4, |t, _| t.date.quarter()),
        part("%m", "month", "a month", (Month, YEAR), 1..=12, |t, _| t.date.month()),
        part("%V", "week", "a week of the year", (Week, WeekYear), 1..=53, |t, _| t.date.iso_week().week()),
        part("%d", "day", A_DAY, (Day, Month), 1..=31, |t, _| t.date.day()),
        part("%j", "day of the year", A_DAY, (Day, YEAR), 1..=366, |t, _| t.date.ordinal()),
        part("%H", "hour", A_TIME, (Hour, Day), 0..=23, |t, _| t.second_of_day / 3600),
        part("%M", "minute", A_TIME, (Minute, Hour), 0..=59, |t, _| t.second_of_day / 60 % 60),
        part("%S", "second", A_TIME, (Second, Minute), 0..=59, |t, _| t.second_of_day % 60),
        part("%3f", "millisecond", A_TIME, (Millisecond, Second), 0..=999, |_, t| t.0.rem_euclid(1000) as u32),
    ]
};

const fn part(
    spelling: &'static str,
    name: &'static str,
    expected: &'static str,
    (unit, within): (Unit, Unit),
    values: RangeInclusive<u16>,
    value: fn(&LocalTime, UnixMs) -> u32,
) -> Part {
    Part { spelling, name, expected, unit, within, values, value }
}

impl Year {
    /// The years that it can print.
    pub fn range(self) -> RangeInclusive<i32> {
        let shift = i32::from(self.shift);
        if self.is_short { SHORT_YEARS } else { (-shift).max(0)..=(9999 - shift).min(9999) }
    }

    #[inline]
    fn printed(self, year: i32) -> u32 {
        let shifted = year + i32::from(self.shift);
        if self.is_short { shifted.rem_euclid(100) } else { shifted }.cast_unsigned()
    }
}

impl Directive {
    /// The usual directive for `unit`.
    pub(super) fn of(unit: Unit) -> Self {
        let year = Year { unit, is_fiscal: false, is_short: false, shift: 0 };
        PARTS.iter().find(|part| part.unit == unit).map_or(Self::Year(year), Self::Part)
    }

    #[inline]
    pub fn unit(self) -> Unit {
        match self {
            Self::Year(year) => year.unit,
            Self::Part(part) => part.unit,
        }
    }

    /// The period after which its values come round again.
    #[inline]
    pub(super) fn within(self) -> Unit {
        if let Self::Part(part) = self { part.within } else { Unit::Forever }
    }

    pub fn year(self) -> Option<Year> {
        if let Self::Year(year) = self { Some(year) } else { None }
    }

    /// What it can print, if the calendar year is one of `years`.
    pub fn values(self, years: &RangeInclusive<i32>) -> Values {
        let (width, low, high) = match self {
            Self::Part(Part { values, .. }) => {
                let (low, high) = (u32::from(*values.start()), u32::from(*values.end()));
                (Alphabet::DECIMAL.width_of(high.into()), low, high)
            }
            Self::Year(year) => {
                let (range, margin) = (year.range(), i32::from(year.unit != Unit::YEAR));
                let [low, high] = [years.start() - margin, years.end() + margin]
                    .map(|end| year.printed(end.clamp(*range.start(), *range.end())));
                match year.is_short {
                    true if low > high => (2, 0, 99),
                    is_short => (if is_short { 2 } else { 4 }, low, high),
                }
            }
        };
        Values::numbers(&Alphabet::DECIMAL, width, low.into()..=high.into())
    }

    /// A year must be within its [range](Year::range).
    #[inline]
    pub(super) fn printed(self, local: &LocalTime, time: UnixMs) -> u32 {
        match self {
            Self::Year(year) if year.unit == Unit::YEAR => year.printed(local.date.year()),
            Self::Year(year) => year.printed(Period::containing(year.unit, local.date).year()),
            Self::Part(part) => (part.value)(local, time),
        }
    }

    /// What printed digits stand for: a year in full, or a part's index from 0.
    #[inline]
    pub(super) fn meaning(self, printed: u16) -> Result<u16, &'static str> {
        match self {
            Self::Year(year) => {
                let unshifted = i32::from(printed) - i32::from(year.shift);
                let century = SHORT_YEARS.start();
                let full =
                    if year.is_short { century + unshifted.rem_euclid(100) } else { unshifted };
                year.range().contains(&full).then_some(full as u16).ok_or("a year")
            }
            Self::Part(part) if part.values.contains(&printed) => Ok(printed - part.values.start()),
            Self::Part(part) => Err(part.expected),
        }
    }
}

/// The spelling. Stores keep it, so it can never change.
impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Year { unit, is_short, shift, .. } = match self {
            Self::Year(year) => *year,
            Self::Part(part) => return f.write_str(part.spelling),
        };
        let letter = if unit == Unit::WeekYear { 'G' } else { 'Y' };
        let letter = if is_short { letter.to_ascii_lowercase() } else { letter };
        if shift == 0 { write!(f, "%{letter}") } else { write!(f, "%({letter}{shift:+})") }
    }
}
