//! The directives, such as `%Y`, and the units of time that they print.

use std::ops::RangeInclusive;

use crate::calendar::{DAY_SECONDS, LocalTime};
use crate::clock::UnixMs;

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
    pub fn longest_ms(self) -> i64 {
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
    pub(super) const ALL: [Self; 9] = [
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

    pub fn width(self) -> usize {
        match self {
            Self::Year => 4,
            Self::DayOfYear | Self::Millisecond => 3,
            _ => 2,
        }
    }

    #[inline]
    pub fn range(self) -> RangeInclusive<u16> {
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

    pub(super) fn unit(self) -> Unit {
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
    #[inline(always)]
    pub(super) fn value(self, local: &LocalTime, time: UnixMs) -> u32 {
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
