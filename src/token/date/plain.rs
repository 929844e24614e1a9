//! The dates of nearly every template: a calendar year, perhaps its month, and perhaps that
//! month's day. Reading one needs no search, which saves 70 ns or more.

use std::cell::Cell;
use std::ops::Range;

use chrono::NaiveDate;

use super::Shown;
use super::directive::Directive;
use crate::text::{Place, Text, decimal};
use crate::time::Unit;

/// The characters `YYYYMMDD` for the parts that are not printed.
const DEFAULTS: [[u8; 2]; 4] = [*b"20", *b"00", *b"01", *b"01"];

#[derive(Clone, Copy, Debug)]
pub(super) struct PlainDate {
    /// Where each pair of `YYYYMMDD` is printed.
    pairs: [Option<Place>; 4],
    /// `%Y%m%d` and `%y%m%d` move as one word, which saves 10 to 20 ns.
    whole: Option<Place>,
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
        if is_shifted || slots.len() != 1 + month.iter().chain(&day).count() {
            return None;
        }
        let Range { start, end } = year.range();
        let century = (year.width() == 4).then(|| Place::new(start..start + 2));
        let pairs = [century, Some(Place::new(end - 2..end)), month, day];
        let runs = Place::runs(pairs.into_iter().flatten());
        Some(Self { pairs, whole: (day.is_some() && runs.len() == 1).then_some(runs[0]) })
    }

    #[inline(always)]
    pub fn print(&self, word: u64, text: &mut Text) {
        let digits = word.to_le_bytes();
        match self.whole.map(|place| text.slot(place)) {
            // Two moves of a known length, which may overlap.
            Some(out) => {
                let (len, first) = (out.len(), word >> (8 * (8 - out.len())));
                out[..4].copy_from_slice(&first.to_le_bytes()[..4]);
                out[len - 4..].copy_from_slice(&digits[4..]);
            }
            None => {
                for (place, pair) in self.pairs.iter().zip(digits.as_chunks::<2>().0) {
                    if let Some(place) = *place {
                        text.slot(place).copy_from_slice(pair);
                    }
                }
            }
        }
    }

    /// `None` if the date is not valid. The general reading then says why.
    #[inline(always)]
    pub fn read(&self, text: &[u8]) -> Option<Shown> {
        let digits = self.digits(text)?;
        if let [.., Some(_)] = self.pairs {
            let (day, start) = read_day(digits)?;
            let period = start..start + Unit::Day.longest_ms();
            return Some(Shown { day: Some(day), period: Some(period) });
        }
        let (year, month, _) = numbers(digits).filter(|(_, month, _)| (1..=12).contains(month))?;
        let next_month = if let [.., Some(_), _] = self.pairs { month + 1 } else { 13 };
        let period = midnight_ms(year, month, 1)..midnight_ms(year, next_month, 1);
        Some(Shown { day: None, period: Some(period) })
    }

    /// The characters `YYYYMMDD`, the first in the lowest byte.
    #[inline(always)]
    fn digits(&self, text: &[u8]) -> Option<u64> {
        if let Some(place) = self.whole {
            let date = &text[place.range()];
            let half = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four));
            let (first, last) = (half(date.first_chunk()?), half(date.last_chunk()?));
            let century = u64::from(u16::from_le_bytes(DEFAULTS[0]));
            return Some(last << 32 | if date.len() == 8 { first } else { first << 16 | century });
        }
        let mut digits = 0;
        for (place, default) in self.pairs.iter().zip(DEFAULTS) {
            let pair = place.map_or(Ok(default), |place| text[place.range()].try_into()).ok()?;
            digits = digits >> 16 | u64::from(u16::from_le_bytes(pair)) << 48;
        }
        Some(digits)
    }
}

/// The day and its midnight. Numbers tend to come in runs of one day, and working it out is a
/// sixth of the time of parsing, so the last is kept.
#[inline(always)]
fn read_day(digits: u64) -> Option<(NaiveDate, i64)> {
    thread_local! {
        static LAST: Cell<(u64, Option<NaiveDate>, i64)> = const { Cell::new((0, None, 0)) };
    }
    let (last_digits, date, start) = LAST.get();
    if last_digits == digits {
        return Some((date?, start));
    }
    let (year, month, day) = numbers(digits)?;
    let date = NaiveDate::from_ymd_opt(year.cast_signed(), month, day)?;
    let start = midnight_ms(year, month, day);
    LAST.set((digits, Some(date), start));
    Some((date, start))
}

/// The year, month and day in the characters `YYYYMMDD`.
#[inline(always)]
fn numbers(digits: u64) -> Option<(u32, u32, u32)> {
    let pairs = decimal::read_pairs(digits)?;
    let pair = |index: u32| u32::from((pairs >> (16 * index)) as u8);
    Some((pair(0) * 100 + pair(1), pair(2), pair(3)))
}

/// Wall-clock milliseconds from 1970 to a day. Month 13 is the next January. The same through
/// chrono is two calls, which took a seventh of the time of parsing.
#[inline(always)]
fn midnight_ms(year: u32, month: u32, day: u32) -> i64 {
    // Years start in March, so that a leap day comes last, and count from the year -400.
    const DAYS_TO_1970: i64 = 865_566;
    let (year, month) = if month > 2 { (year + 400, month - 3) } else { (year + 399, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 + day;
    (i64::from(days) - DAYS_TO_1970) * Unit::Day.longest_ms()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::midnight;

    #[test]
    fn every_month_starts_when_chrono_says() {
        for (year, month) in (0..=9999).flat_map(|year| (1..=13).map(move |month| (year, month))) {
            let first =
                NaiveDate::from_ymd_opt((year + month / 13) as i32, (month - 1) % 12 + 1, 1);
            assert_eq!(midnight_ms(year, month, 1), midnight(first.unwrap()) * 1000);
        }
    }
}
