//! `{date}` and `{fiscal}`: the id's own time on the wall clock.

mod directive;
mod pattern;
mod plain;
mod reading;
mod rules;

use std::ops::{Range, RangeInclusive};

use arrayvec::ArrayVec;
use chrono::NaiveDate;

pub(crate) use self::directive::Directive;
pub(crate) use self::pattern::{DatePattern, token_for};
use self::plain::PlainDate;
use self::reading::PrintedDate;
pub(crate) use self::rules::Directives;
use super::ReadError;
use crate::error::{Error, ErrorKind, Result};
use crate::text::{MAX_NUMBER_BYTES, Place, Text, decimal};
use crate::time::{LocalTime, Period, Unit, UnixMs, Zone};

/// How far a zone may move from its reference offset, in seconds. Issued numbers depend on it.
pub(super) const DRIFT: RangeInclusive<i32> = -6_400..=7_200;

/// All the date tokens of a template, printed and read as one.
#[derive(Clone, Debug)]
pub(crate) struct Dates {
    pub zone: Zone,
    pub directives: Directives,
    /// From the first directive to the last.
    pub place: Place,
    /// Whether `place` holds nothing but the directives.
    pub is_one_run: bool,
    slots: Vec<(Directive, Place)>,
    /// The indexes of the slots that print a day or more, coarsest first.
    calendar: Vec<usize>,
    /// One slot for each unit of the time of day.
    clock: Vec<usize>,
    plain: Option<PlainDate>,
    /// The days whose years all the directives can print.
    printable: Range<NaiveDate>,
    finest: Unit,
    is_complete: bool,
    tells_day: bool,
}

/// What a valid date stands for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shown {
    /// The day, if the number tells it.
    pub day: Option<NaiveDate>,
    /// In wall-clock milliseconds, if the date is complete.
    pub period: Option<Range<i64>>,
}

impl Dates {
    /// `places` are those of `directives`, in order.
    pub fn new(directives: Directives, places: Vec<Place>, zone: Zone) -> Self {
        let slots: Vec<_> = directives.iter().zip(places).collect();
        let unit = |&index: &usize| slots[index].0.unit();
        let mut indexes: Vec<_> = (0..slots.len()).collect();
        indexes.sort_by_key(unit);
        let (calendar, mut clock): (_, Vec<_>) = indexes.iter().partition(|i| unit(i) <= Unit::Day);
        clock.dedup_by_key(|index| unit(index));
        let printable = directives.years().fold(NaiveDate::MIN..NaiveDate::MAX, |days, year| {
            let start_of = |number| Period::of_year(year.unit, number).first_day();
            let (first, last) = year.range().into_inner();
            days.start.max(start_of(first))..days.end.min(start_of(last + 1))
        });
        let place = slots.first().zip(slots.last()).map(|(first, last)| first.1.through(last.1));
        Self {
            zone,
            place: place.unwrap_or_default(),
            is_one_run: Place::runs(slots.iter().map(|&(_, place)| place)).len() <= 1,
            calendar,
            clock,
            plain: PlainDate::find(&slots),
            printable,
            finest: directives.finest(),
            is_complete: directives.missing().is_none(),
            tells_day: directives.tell(Unit::Day),
            directives,
            slots,
        }
    }

    #[inline]
    pub fn reference_seconds(&self) -> i32 {
        self.zone.reference_offset().local_minus_utc()
    }

    /// When the century of a two-digit year ends.
    pub fn expires(&self) -> Option<UnixMs> {
        self.has_short_year().then(|| self.zone.start_of(self.printable.end))
    }

    /// The scrambling tweak: the digits that the directives print, in order. A month or day has two,
    /// however it is spelled.
    pub fn tweak(&self, text: &[u8]) -> ArrayVec<u8, MAX_NUMBER_BYTES> {
        let mut digits = ArrayVec::new();
        for &(directive, place) in &self.slots {
            let slot = &text[place.range()];
            if directive.is_padded() {
                digits.extend(slot.iter().copied());
            } else {
                let mut two = [0; 2];
                decimal::write(&mut two, directive.read(slot).map_or(0, u64::from));
                digits.extend(two);
            }
        }
        digits
    }

    /// When a local day begins.
    pub fn start_of(&self, day: NaiveDate) -> Result<UnixMs> {
        // Where clocks change at midnight, the day's first hour is not the usual one.
        let start = self.zone.start_of(day);
        for hours in 0..=2 {
            let time = UnixMs(start.0 + hours * Unit::Hour.longest_ms());
            if self.zone.local(time).is_none_or(|local| local.date == day) {
                return self.local(time).map(|_| time);
            }
        }
        Err(ErrorKind::OutOfRange.error(format!("{} has no day {day}; choose another", self.zone)))
    }

    /// The wall-clock time, if its year can be printed.
    #[inline]
    pub fn local(&self, time: UnixMs) -> Result<LocalTime> {
        let local = self.zone.local(time).filter(|local| self.printable.contains(&local.date));
        local.ok_or_else(|| self.unprintable_year(time))
    }

    #[inline]
    pub fn print(&self, time: UnixMs, text: &mut Text) -> Result<LocalTime> {
        let local = self.local(time)?;
        for &(directive, place) in &self.slots {
            directive.write(directive.printed(&local, time), text.slot(place));
        }
        Ok(local)
    }

    #[inline]
    pub fn read(&self, text: &[u8]) -> Result<Shown, ReadError> {
        if self.slots.is_empty() {
            return Ok(Shown::default());
        }
        match self.plain.as_ref().and_then(|plain| plain.read(text)) {
            Some(shown) => Ok(shown),
            None => self.printed(text)?.shown(),
        }
    }

    /// The directives' values, each known to be within its own range.
    pub fn printed(&self, text: &[u8]) -> Result<PrintedDate<'_>, ReadError> {
        PrintedDate::read(self, text)
    }

    /// Whether some offset within [`DRIFT`] of the reference would print this date at `time`.
    /// `shown` is what `text` reads as.
    #[inline]
    pub fn could_show(&self, text: &[u8], shown: &Shown, time: UnixMs) -> bool {
        match &shown.period {
            Some(period) if self.finest != Unit::Millisecond => {
                let wall = |drift| time.0 + i64::from(self.reference_seconds() + drift) * 1000;
                wall(DRIFT.start()) < period.end && wall(DRIFT.end()) >= period.start
            }
            _ if self.slots.is_empty() => true,
            _ => self.printed(text).is_ok_and(|printed| printed.is_shown_near(time)),
        }
    }

    /// Refuses a printed date that reading would not accept beside an id of this time.
    #[inline]
    pub fn check_readable(&self, local: &LocalTime, time: UnixMs, text: &Text) -> Result<()> {
        if DRIFT.contains(&(local.offset_seconds - self.reference_seconds())) {
            return Ok(());
        }
        self.check_by_reading(time, text.as_bytes())
    }

    #[cold]
    fn check_by_reading(&self, time: UnixMs, text: &[u8]) -> Result<()> {
        let agrees = self.read(text).is_ok_and(|shown| self.could_show(text, &shown, time));
        if agrees { Ok(()) } else { Err(self.too_far_from_reference(time)) }
    }

    #[cold]
    pub fn too_far_from_reference(&self, time: UnixMs) -> Error {
        ErrorKind::OutOfRange.error(format!(
            "at {time}, {} is too far from its reference offset {} for the date to be read back; \
             use a fixed offset",
            self.zone,
            self.zone.reference_offset()
        ))
    }

    fn has_short_year(&self) -> bool {
        self.directives.years().any(|year| year.is_short)
    }

    #[cold]
    fn unprintable_year(&self, time: UnixMs) -> Error {
        let years = if self.has_short_year() {
            "2000 to 2099 that a two-digit year holds"
        } else {
            "that print as 0000 to 9999"
        };
        let kind =
            if time > UnixMs::YEAR_2050 { ErrorKind::Expired } else { ErrorKind::OutOfRange };
        kind.error(format!("{time} is outside the years {years}; check the clock and the template"))
    }
}
