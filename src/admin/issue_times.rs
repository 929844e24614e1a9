//! Works out a time at which a counter could have printed a number's date.

use std::collections::HashMap;

use arrayvec::ArrayVec;
use chrono::NaiveDate;

use crate::read::Parts;
use crate::text::MAX_NUMBER_BYTES;
use crate::time::UnixMs;

const HOUR_MS: i64 = 3_600_000;

/// Dates that name no year are sought from here. The first year has a 29 February.
const FIRST_DAY: NaiveDate = NaiveDate::from_yo_opt(2024, 1).unwrap();

/// Weekdays and leap days repeat after 28 years.
const DAYS_SOUGHT: usize = 28 * 366;

const MAX_DATES_KEPT: usize = 10_000;

/// For the numbers of one history.
#[derive(Debug, Default)]
pub(super) struct IssueTimes {
    /// By the format's place in the history, and the digits of the date. A list has few dates and
    /// many numbers.
    times: HashMap<(usize, ArrayVec<u8, MAX_NUMBER_BYTES>), UnixMs>,
}

impl IssueTimes {
    pub fn of(&mut self, parts: &Parts<'_>) -> UnixMs {
        let digits = parts.format().plan().dates.tweak(parts.slots().as_bytes());
        let key = (parts.format().history().count(), digits);
        if let Some(&time) = self.times.get(&key) {
            return time;
        }
        if self.times.len() == MAX_DATES_KEPT {
            self.times.clear();
        }
        *self.times.entry(key).or_insert(time_of(parts))
    }
}

fn time_of(parts: &Parts<'_>) -> UnixMs {
    let (dates, slots) = (&parts.format().plan().dates, parts.slots());
    let prints_the_date = |&time: &UnixMs| {
        let mut printed = *slots;
        dates.print(time, &mut printed).is_ok() && printed.as_bytes() == slots.as_bytes()
    };
    let noon = |day| UnixMs(dates.zone.start_of(day).0 + 12 * HOUR_MS);
    let printed = dates.printed(slots.as_bytes()).ok();
    let time_of_day = printed.and_then(|printed| printed.time_of_day_ms()).unwrap_or(12 * HOUR_MS);
    // On the day that clocks change, the time of day is not the time since midnight.
    let times_on = |day| {
        [0, -HOUR_MS, HOUR_MS].map(|shift| UnixMs(dates.zone.start_of(day).0 + time_of_day + shift))
    };
    let (first_day, days) =
        parts.days().map_or((FIRST_DAY, DAYS_SOUGHT), |days| (*days.start(), 1));
    let mut times = first_day.iter_days().take(days).flat_map(times_on);
    times.find(prints_the_date).unwrap_or(noon(first_day))
}
