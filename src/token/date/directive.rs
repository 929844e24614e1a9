//! The directives, such as `%Y`, and what each prints.
//!
//! To add one, give it a row in [`PARTS`].

use std::fmt;
use std::ops::RangeInclusive;

use chrono::Datelike;

use crate::text::{Alphabet, FILLER, Values, decimal};
use crate::time::{LocalTime, Period, Unit, UnixMs};
use crate::token::Reason;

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
    /// The text of each value, if that is not its padded digits.
    texts: Option<&'static [&'static str]>,
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

const A_DAY: &str = "a day of the calendar";
const A_TIME: &str = "a time of day";

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const ROMAN: [&str; 12] =
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
const UNPADDED: [&str; 31] = [
    "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16", "17",
    "18", "19", "20", "21", "22", "23", "24", "25", "26", "27", "28", "29", "30", "31",
];

/// The usual spelling of a unit comes before its others.
#[rustfmt::skip]
pub(super) static PARTS: [Part; 13] = {
    use Unit::{Day, Hour, Millisecond, Minute, Month, Quarter, Second, Week, WeekYear};
    const YEAR: Unit = Unit::YEAR;
    const MONTH: Part = part("%m", "month", "a month", (Month, YEAR), 1..=12, |t, _| t.date.month());
    const DAY: Part = part("%d", "day", A_DAY, (Day, Month), 1..=31, |t, _| t.date.day());
    [
        part("%q", "quarter", "a quarter", (Quarter, YEAR), 1..=4, |t, _| t.date.quarter()),
        MONTH,
        Part { spelling: "%-m", texts: Some(UNPADDED.split_at(12).0), ..MONTH },
        Part { spelling: "%b", texts: Some(&MONTHS), ..MONTH },
        Part { spelling: "%(roman)", texts: Some(&ROMAN), ..MONTH },
        part("%V", "week", "a week of the year", (Week, WeekYear), 1..=53, |t, _| t.date.iso_week().week()),
        DAY,
        Part { spelling: "%-d", texts: Some(&UNPADDED), ..DAY },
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
    Part { spelling, name, expected, unit, within, values, value, texts: None }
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

    /// Whether it prints its value as digits of one width.
    pub fn is_padded(self) -> bool {
        self.texts().is_none()
    }

    #[inline]
    fn texts(self) -> Option<&'static [&'static str]> {
        if let Self::Part(part) = self { part.texts } else { None }
    }

    /// What it can print at each width, shortest first, if the calendar year is one of `years`.
    pub fn widths(self, years: &RangeInclusive<i32>) -> Vec<Values> {
        let Some(mut texts) = self.texts().map(<[_]>::to_vec) else {
            return vec![self.padded_values(years)];
        };
        texts.sort_by_key(|text| text.len());
        let of_one_width = |texts: &[&str]| match (texts[0].parse(), texts[texts.len() - 1].parse())
        {
            (Ok(low), Ok(high)) => Values::numbers(&Alphabet::DECIMAL, texts[0].len(), low..=high),
            _ => Values::exactly(texts.iter().map(|text| text.as_bytes())),
        };
        texts.chunk_by(|a, b| a.len() == b.len()).map(of_one_width).collect()
    }

    /// `value` is what [`printed`](Self::printed) gave.
    #[inline]
    pub(super) fn write(self, value: u32, slot: &mut [u8]) {
        let Some(texts) = self.texts() else { return decimal::write(slot, value.into()) };
        let text = texts[value as usize - 1].as_bytes();
        slot.fill(FILLER);
        slot[..text.len()].copy_from_slice(text);
    }

    /// The inverse of [`write`](Self::write).
    #[inline]
    pub(super) fn read(self, slot: &[u8]) -> Result<u16, Reason> {
        let Self::Part(Part { texts: Some(texts), expected, .. }) = self else {
            return decimal::read(slot).map(|value| value as u16).ok_or(Reason::Unexpected);
        };
        let printed = &slot[..slot.iter().take_while(|&&byte| byte != FILLER).count()];
        match texts.iter().position(|text| text.as_bytes() == printed) {
            Some(index) => Ok(index as u16 + 1),
            None if matches!(printed, [b'0', b'1'..=b'9']) => Err(Reason::Padding),
            None => Err(Reason::Not(expected)),
        }
    }

    fn padded_values(self, years: &RangeInclusive<i32>) -> Values {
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
