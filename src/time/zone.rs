//! Zones and local dates. The only module that names chrono-tz or jiff.
//!
//! The wall clock follows the current rules, from jiff's bundled database. What must never change
//! comes from chrono-tz's table, which is frozen at IANA's 2025b: the names of the zones, their
//! reference offsets, and whether they ever leave them.

use std::cell::Cell;
use std::fmt;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};
use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;

use super::{DAY_SECONDS, UnixMs};
use crate::error::{ErrorKind, Result, closest, excerpt};

/// 2025-01-01T00:00:00Z, when a zone's reference offset is taken.
const REFERENCE_TIME: UnixMs = UnixMs(1_735_689_600_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rules {
    Fixed(FixedOffset),
    Named(Tz),
}

impl Rules {
    fn offset_at(self, time: UnixMs) -> FixedOffset {
        let Self::Named(zone) = self else { return self.frozen_offset_at(time) };
        // jiff's years end with 9999, and no date past them is printed.
        current_offset(zone, time).unwrap_or_else(|| self.frozen_offset_at(time))
    }

    fn frozen_offset_at(self, time: UnixMs) -> FixedOffset {
        match self {
            Self::Fixed(offset) => offset,
            Self::Named(zone) => zone.offset_from_utc_datetime(&time.to_utc().naive_utc()).fix(),
        }
    }
}

/// Never from the system's database, so that all hosts print the same date.
fn current_offset(zone: Tz, time: UnixMs) -> Option<FixedOffset> {
    let rules = TimeZoneDatabase::bundled().get(zone.name()).ok()?;
    let second = Timestamp::from_second(time.0.div_euclid(1000)).ok()?;
    FixedOffset::east_opt(rules.to_offset(second).seconds())
}

/// An IANA zone or a fixed offset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone {
    rules: Rules,
    reference: FixedOffset,
}

impl Zone {
    pub fn parse(name: &str) -> Result<Self> {
        let name = name.trim();
        let rules = parse_offset(name).map(Rules::Fixed).or_else(|| {
            let zone = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(name))?;
            Some(Rules::Named(*zone))
        });
        let Some(rules) = rules else {
            let fix = match closest(name, TZ_VARIANTS.iter().map(|zone| zone.name())) {
                Some(zone) if zone.contains('/') => format!("did you mean `{zone}`?"),
                _ => {
                    "use an IANA name such as `Asia/Shanghai` or an offset such as `+08:00`".into()
                }
            };
            return Err(ErrorKind::Config.error(format!("unknown zone `{}`; {fix}", excerpt(name))));
        };
        Ok(Self { rules, reference: rules.frozen_offset_at(REFERENCE_TIME) })
    }

    /// The offset that serials count from, which no later zone rule can change.
    #[inline]
    pub fn reference_offset(&self) -> FixedOffset {
        self.reference
    }

    /// This zone as if it kept its reference offset for ever.
    pub fn frozen(&self) -> Self {
        Self { rules: Rules::Fixed(self.reference), ..*self }
    }

    pub fn leaves_reference_offset(&self) -> bool {
        // No zone keeps an offset for under a week, and the tables end with the century.
        (0..75 * 53)
            .map(|week| UnixMs(REFERENCE_TIME.0 + week * 7 * DAY_SECONDS * 1000))
            .any(|time| self.rules.frozen_offset_at(time) != self.reference)
    }

    pub fn localize(&self, time: UnixMs) -> DateTime<FixedOffset> {
        time.to_utc().with_timezone(&self.rules.offset_at(time))
    }

    /// When the local day `date` begins.
    pub fn start_of(&self, date: NaiveDate) -> UnixMs {
        let at = |offset: FixedOffset| {
            UnixMs((midnight(date) - i64::from(offset.local_minus_utc())) * 1000)
        };
        at(self.rules.offset_at(at(self.reference)))
    }

    /// The wall-clock second that holds `time`, or `None` outside the years 0 to 9999.
    ///
    /// A zone look-up costs more than all the rest of a number, so each thread keeps its last.
    #[inline]
    pub fn local(&self, time: UnixMs) -> Option<LocalTime> {
        thread_local! {
            static LAST: Cell<Option<(Rules, i64, LocalTime)>> = const { Cell::new(None) };
        }
        let second = time.0.div_euclid(1000);
        if let Some((rules, last_second, local)) = LAST.get()
            && (rules, last_second) == (self.rules, second)
        {
            return Some(local);
        }
        let local = LocalTime::new(second, self.rules.offset_at(time).local_minus_utc())?;
        LAST.set(Some((self.rules, second, local)));
        Some(local)
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rules {
            Rules::Fixed(offset) => offset.fmt(f),
            Rules::Named(zone) => f.write_str(zone.name()),
        }
    }
}

fn parse_offset(text: &str) -> Option<FixedOffset> {
    let offset: FixedOffset = text.parse().ok()?;
    // chrono ignores whatever follows the minutes.
    (text.chars().filter(|&c| c != ':').count() == "+0800".len()).then_some(offset)
}

/// A second on the wall clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalTime {
    pub date: NaiveDate,
    pub second_of_day: u32,
    pub offset_seconds: i32,
}

impl LocalTime {
    pub fn new(unix_second: i64, offset_seconds: i32) -> Option<Self> {
        let local = unix_second + i64::from(offset_seconds);
        let date = DateTime::from_timestamp(local, 0)?.date_naive();
        let second_of_day = local.rem_euclid(DAY_SECONDS) as u32;
        (0..=9999).contains(&date.year()).then_some(Self { date, second_of_day, offset_seconds })
    }
}

/// Seconds from 1970 to the start of `date`, both on the same wall clock.
#[inline]
pub(crate) fn midnight(date: NaiveDate) -> i64 {
    const DAYS_FROM_YEAR_1_TO_1970: i32 = 719_163;
    i64::from(date.num_days_from_ce() - DAYS_FROM_YEAR_1_TO_1970) * DAY_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_zone_has_current_rules() {
        for zone in TZ_VARIANTS {
            assert!(current_offset(zone, REFERENCE_TIME).is_some(), "{zone}");
        }
    }

    #[test]
    fn the_frozen_table_is_still_2025b() {
        assert_eq!(chrono_tz::IANA_TZDB_VERSION, "2025b");
    }
}
