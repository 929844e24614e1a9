//! Units of time, and the periods that they divide the calendar into.

use std::fmt;
use std::ops::Range;

#[cfg(feature = "generate")]
use arrayvec::ArrayString;
use chrono::{Datelike, Days, NaiveDate, Weekday};

use super::DAY_SECONDS;

/// Coarsest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Unit {
    #[default]
    Forever,
    /// A calendar year or a fiscal one.
    Year(YearStart),
    /// The ISO 8601 year, which is made of whole weeks.
    WeekYear,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

impl Unit {
    pub const YEAR: Self = Self::Year(YearStart { month: 1, day: 1 });

    /// The units that `reset=` takes by name.
    pub const NAMED: [Self; 6] =
        [Self::Forever, Self::YEAR, Self::Quarter, Self::Month, Self::Week, Self::Day];

    /// Reads one of those names, or `MM-DD`.
    pub fn parse(text: &str) -> Option<Self> {
        let named = Self::NAMED.into_iter().find(|unit| unit.to_string() == text);
        named.or(YearStart::parse(text).map(Self::Year))
    }

    /// The length of the longest period of this unit.
    #[inline]
    pub fn longest_ms(self) -> i64 {
        const DAY: i64 = DAY_SECONDS * 1000;
        match self {
            Self::Forever => i64::MAX,
            Self::Year(_) => 366 * DAY,
            Self::WeekYear => 371 * DAY,
            Self::Quarter => 92 * DAY,
            Self::Month => 31 * DAY,
            Self::Week => 7 * DAY,
            Self::Day => DAY,
            Self::Hour => 3_600_000,
            Self::Minute => 60_000,
            Self::Second => 1000,
            Self::Millisecond => 1,
        }
    }
}

/// The spelling after `reset=`. Stores keep it, so it can never change.
impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Forever => "never",
            Self::YEAR => "year",
            Self::Year(YearStart { month, day }) => return write!(f, "{month:02}-{day:02}"),
            Self::WeekYear => "week-year",
            Self::Quarter => "quarter",
            Self::Month => "month",
            Self::Week => "week",
            Self::Day => "day",
            Self::Hour => "hour",
            Self::Minute => "minute",
            Self::Second => "second",
            Self::Millisecond => "millisecond",
        })
    }
}

/// A month and day that every year has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct YearStart {
    month: u8,
    day: u8,
}

impl YearStart {
    /// Reads `MM-DD`.
    pub fn parse(text: &str) -> Option<Self> {
        let (month, day) = text.split_once('-')?;
        let start = Self { month: month.parse().ok()?, day: day.parse().ok()? };
        let is_exact = text == format!("{:02}-{:02}", start.month, start.day);
        start.in_year(2001).filter(|_| is_exact).map(|_| start)
    }

    #[inline]
    fn in_year(self, year: i32) -> Option<NaiveDate> {
        NaiveDate::from_ymd_opt(year, self.month.into(), self.day.into())
    }
}

/// A run of whole local days: one year, quarter, month, week or day, or all time.
///
/// Of two periods of one unit, the later compares greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Period {
    unit: Unit,
    first_day: NaiveDate,
}

impl Period {
    /// The period that holds `day`. A unit finer than a day gives the day.
    #[inline]
    pub fn containing(unit: Unit, day: NaiveDate) -> Self {
        let month = |month| NaiveDate::from_ymd_opt(day.year(), month, 1);
        let first_day = match unit {
            Unit::Forever => None,
            Unit::Year(start) => {
                let this_year = start.in_year(day.year()).filter(|&first| first <= day);
                this_year.or_else(|| start.in_year(day.year() - 1))
            }
            Unit::WeekYear => return Self::of_year(unit, day.iso_week().year()),
            Unit::Quarter => month(day.month0() / 3 * 3 + 1),
            Unit::Month => month(day.month()),
            Unit::Week => day.week(Weekday::Mon).checked_first_day(),
            _ => Some(day),
        };
        Self { unit: unit.min(Unit::Day), first_day: first_day.unwrap_or(NaiveDate::MIN) }
    }

    /// The year, fiscal year or week-year with this number.
    #[inline]
    pub fn of_year(unit: Unit, year: i32) -> Self {
        let first_day = match unit {
            Unit::Year(start) => start.in_year(year),
            _ => NaiveDate::from_isoywd_opt(year, 1, Weekday::Mon),
        };
        Self { unit, first_day: first_day.unwrap_or(NaiveDate::MAX) }
    }

    /// The inverse of [`of_year`](Self::of_year). A fiscal year has the number of its first day.
    #[inline]
    pub fn year(self) -> i32 {
        match self.unit {
            Unit::WeekYear | Unit::Week => self.first_day.iso_week().year(),
            _ => self.first_day.year(),
        }
    }

    #[inline]
    pub fn first_day(self) -> NaiveDate {
        self.first_day
    }

    #[inline]
    pub fn days(self) -> Range<NaiveDate> {
        self.first_day..self.later(1).first_day
    }

    /// The period of a finer `unit` that comes `index` periods after this one begins.
    #[inline]
    pub fn part(self, unit: Unit, index: u16) -> Self {
        Self { unit, ..self }.later(index.into())
    }

    /// As it prints. Formatting took a third of the time of a count, so the last name is kept.
    #[inline]
    #[cfg(feature = "generate")]
    pub fn name(self) -> ArrayString<16> {
        use std::cell::Cell;
        use std::fmt::Write as _;

        thread_local! {
            static LAST: Cell<Option<(Period, ArrayString<16>)>> = const { Cell::new(None) };
        }
        if let Some((_, name)) = LAST.get().filter(|&(period, _)| period == self) {
            return name;
        }
        let mut name = ArrayString::new();
        // The longest, a fiscal year at the end of chrono's range, has 13 bytes.
        let _ = write!(name, "{self}");
        LAST.set(Some((self, name)));
        name
    }

    #[inline]
    fn later(self, periods: u32) -> Self {
        let first = self.first_day;
        let months = |months: u32| {
            let month0 = first.month0() + months;
            NaiveDate::from_ymd_opt(first.year() + (month0 / 12).cast_signed(), month0 % 12 + 1, 1)
        };
        let first_day = match self.unit {
            Unit::Forever => None,
            Unit::Year(_) | Unit::WeekYear => {
                return Self::of_year(self.unit, self.year() + periods.cast_signed());
            }
            Unit::Quarter => months(3 * periods),
            Unit::Month => months(periods),
            Unit::Week => first.checked_add_days(Days::new(7 * u64::from(periods))),
            _ => first.checked_add_days(Days::new(periods.into())),
        };
        Self { first_day: first_day.unwrap_or(NaiveDate::MAX), ..self }
    }
}

/// Part of the name of a count's record, so it can never change.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, first) = (self.year(), self.first_day);
        match self.unit {
            Unit::Forever => Ok(()),
            Unit::YEAR | Unit::WeekYear => write!(f, "{year:04}"),
            Unit::Year(_) => write!(f, "{year:04}@{}", self.unit),
            Unit::Quarter => write!(f, "{year:04}-Q{}", first.quarter()),
            Unit::Month => write!(f, "{year:04}-{:02}", first.month()),
            Unit::Week => write!(f, "{year:04}-W{:02}", first.iso_week().week()),
            _ => write!(f, "{year:04}-{:02}-{:02}", first.month(), first.day()),
        }
    }
}
