//! `%Y%m%d` and `%y%m%d`, the dates of nearly every template, handled as one machine word.

use chrono::NaiveDate;

use super::directive::Directive::{self, Day, Month, ShortYear, Year};
use crate::calendar::LocalTime;
use crate::template::digits::read_pairs;
use crate::template::text::Place;

/// Where the date stands, if it is one of the two.
pub(super) fn find(slots: &[(Directive, Place)]) -> Option<Place> {
    let &[(Year | ShortYear, year), (Month, month), (Day, day)] = slots else { return None };
    Some(year.through(day)).filter(|all| all.width() == year.width() + month.width() + day.width())
}

#[inline(always)]
pub(super) fn print(local: &LocalTime, out: &mut [u8]) {
    // Copies of a known length are single moves.
    match out.len() {
        8 => out.copy_from_slice(&local.digits.to_le_bytes()),
        _ => out.copy_from_slice(&(local.digits >> 16).to_le_bytes()[..6]),
    }
}

#[inline(always)]
pub(super) fn read(text: &[u8]) -> Option<NaiveDate> {
    let word = match *text {
        [a, b, c, d, e, f] => u64::from_le_bytes([b'2', b'0', a, b, c, d, e, f]),
        _ => u64::from_le_bytes(text.try_into().ok()?),
    };
    let pairs = read_pairs(word)?;
    let pair = |index: u32| u32::from((pairs >> (16 * index)) as u8);
    NaiveDate::from_ymd_opt((pair(0) * 100 + pair(1)).cast_signed(), pair(2), pair(3))
}
