//! The token that makes a number unique. Only this folder matches on which one it is.

mod allowed;
mod compile;
mod coordinate;
mod counter;
mod last_tick;
mod options;
mod serial;
mod slot;
mod snowflake;
mod uuid;

use std::num::NonZeroU64;

use arrayvec::ArrayVec;
use chrono::NaiveDate;
use fastrand::Rng;

#[cfg(feature = "generate")]
pub(crate) use self::allowed::AllowedCounts;
pub(crate) use self::compile::IdContext;
pub(crate) use self::coordinate::Coordinate;
use self::counter::Counter;
use self::last_tick::LastTick;
pub(crate) use self::options::IdSpec;
use self::serial::{NOT_A_SERIAL, Serial};
pub(crate) use self::slot::Slot;
use self::snowflake::Snowflakes;
pub(crate) use self::uuid::UuidBits;
use super::scramble::Scrambler;
use super::{Dates, MAX_FIELDS, ReadError, Reason};
use crate::error::{ErrorKind, Result};
use crate::snowflake::{Coordinates, Layout, Snowflake, Tick};
use crate::text::{FILLER, MAX_NUMBER_BYTES, Place, Text};
use crate::time::UnixMs;

/// An id to print.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Id {
    Snowflake(Coordinates),
    /// A count that fits, and the time that it is dated.
    Count(u64, UnixMs),
    Uuid(UuidBits),
}

/// Where a format's ids come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IdKind {
    Snowflake(Layout),
    Count,
    #[cfg(feature = "uuid")]
    Uuid,
}

/// What a valid number says. A scrambled id without its key says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub date: Option<NaiveDate>,
    pub snowflake: Option<Snowflake>,
    pub count: Option<NonZeroU64>,
}

#[derive(Clone, Debug)]
enum Scheme {
    Snowflake,
    Serial(Serial),
    Counter(Counter),
    Uuid,
    /// In a read-only format: no id, or a serial whose date is incomplete.
    Unreadable,
}

/// A serial that was left out has a slot of no width.
#[derive(Clone, Debug)]
pub(crate) struct IdToken {
    scheme: Scheme,
    pub slot: Slot,
    snowflakes: Snowflakes,
    pub is_scrambled: bool,
    /// Whether each `per=` value has a permutation of its own.
    pub scrambles_each: bool,
    /// If so, the places of those fields.
    tweak_fields: Vec<Place>,
    /// Present once a scrambled token has its key.
    scrambler: Option<Scrambler>,
    last_tick: LastTick,
}

impl IdToken {
    pub fn kind(&self) -> Option<IdKind> {
        match self.scheme {
            Scheme::Snowflake | Scheme::Serial(_) => {
                Some(IdKind::Snowflake(self.snowflakes.layout))
            }
            Scheme::Counter(_) => Some(IdKind::Count),
            #[cfg(feature = "uuid")]
            Scheme::Uuid => Some(IdKind::Uuid),
            _ => None,
        }
    }

    /// What it prints, as a message names it.
    pub fn noun(&self) -> &'static str {
        match self.scheme {
            Scheme::Snowflake | Scheme::Serial(_) => "a snowflake",
            Scheme::Counter(_) => "a count",
            Scheme::Uuid => "a UUID",
            Scheme::Unreadable => "no id",
        }
    }

    pub fn snowflakes(&self) -> Option<&Snowflakes> {
        matches!(self.scheme, Scheme::Snowflake | Scheme::Serial(_)).then_some(&self.snowflakes)
    }

    #[inline]
    pub fn counter(&self) -> Option<&Counter> {
        if let Scheme::Counter(counter) = &self.scheme { Some(counter) } else { None }
    }

    /// The layout that `{worker}` and `{sequence}` belong to.
    pub fn layout(&self) -> &Layout {
        &self.snowflakes.layout
    }

    pub fn printed_coordinate(&self, part: Coordinate, text: &[u8]) -> Option<u32> {
        self.snowflakes.printed_coordinate(part, text)
    }

    pub fn printed_uuid(&self, text: &[u8]) -> Option<UuidBits> {
        let Scheme::Uuid = self.scheme else { return None };
        UuidBits::read(&self.slot.alphabet, &text[self.slot.place.range()])
    }

    /// Its name in a store. A serial that equals the snowflake is only a respelling of it.
    #[cfg(feature = "generate")]
    pub fn stored_name(&self, dates: &Dates) -> &'static str {
        let is_whole = dates.directives.finest() == crate::time::Unit::Forever
            && self.snowflakes.printed.is_empty()
            && !self.snowflakes.layout.is_sequence_first();
        match self.scheme {
            Scheme::Serial(_) if !is_whole => "serial",
            Scheme::Snowflake | Scheme::Serial(_) => "snowflake",
            Scheme::Counter(_) => "counter",
            Scheme::Uuid => "uuid",
            Scheme::Unreadable => "none",
        }
    }

    #[inline]
    pub fn lacks_key(&self) -> bool {
        self.is_scrambled && self.scrambler.is_none()
    }

    #[cfg(feature = "scramble")]
    pub fn set_key(&mut self, key: &super::ScrambleKey) {
        if self.is_scrambled {
            self.scrambler = Scrambler::new(key, self.slot.alphabet);
        }
    }

    #[cfg(feature = "generate")]
    pub fn key_fingerprint(&self) -> Option<String> {
        self.scrambler.as_ref()?.fingerprint()
    }

    /// A made-up id from as near to `time` as the format allows. A count is among the first `count`.
    pub fn sample(&self, time: UnixMs, count: u64, rng: &mut Rng) -> Option<Id> {
        let layout = &self.snowflakes.layout;
        Some(match &self.scheme {
            Scheme::Snowflake | Scheme::Serial(_) => Id::Snowflake(Coordinates {
                tick: self.snowflakes.nearest_tick(time),
                worker: rng.u32(..layout.workers()),
                sequence: rng.u32(..layout.sequences()),
            }),
            Scheme::Counter(Counter { allowed, .. }) => {
                Id::Count(allowed.nth(rng.u64(1..=count.min(allowed.total()))), time)
            }
            Scheme::Uuid => Id::Uuid(UuidBits::sample(time, rng.u64(..))),
            Scheme::Unreadable => return None,
        })
    }

    /// Prints the id, which must be of this token's kind, and the dates that come from it.
    #[inline]
    pub fn print(&self, id: Id, dates: &Dates, text: &mut Text) -> Result<()> {
        if let Id::Snowflake(at) = id
            && let Some(offset) = self.last_tick.reuse(at.tick, dates.place, text)
        {
            self.slot.write(self.layout().pack(at).0.wrapping_sub(offset), text);
            return Ok(());
        }
        self.print_afresh(id, dates, text)
    }

    fn print_afresh(&self, id: Id, dates: &Dates, text: &mut Text) -> Result<()> {
        let time = match id {
            Id::Snowflake(at) => self.snowflakes.time_of(at.tick)?,
            Id::Count(_, time) => time,
            Id::Uuid(uuid) => uuid.time(),
        };
        let local = dates.print(time, text)?;
        match (id, &self.scheme) {
            (Id::Snowflake(at), Scheme::Serial(serial)) => {
                let value = serial.value(self.layout(), at, &local, dates.reference_seconds());
                let value = value.ok_or_else(|| dates.too_far_from_reference(time))?;
                self.print_snowflake(at, value, dates, text);
            }
            (Id::Snowflake(at), _) => {
                dates.check_readable(&local, time, text)?;
                self.print_snowflake(at, self.layout().pack(at).into(), dates, text);
            }
            (Id::Count(count, _), _) => self.slot.write(count, text),
            (Id::Uuid(uuid), _) => {
                dates.check_readable(&local, time, text)?;
                uuid.print(&self.slot.alphabet, text.slot(self.slot.place));
            }
        }
        self.scrambler.as_ref().map_or(Ok(()), |scrambler| self.scramble(scrambler, dates, text))
    }

    /// `value` is the snowflake or its serial. The dates have been printed.
    fn print_snowflake(&self, at: Coordinates, value: u64, dates: &Dates, text: &mut Text) {
        self.slot.write(value, text);
        self.snowflakes.print_coordinates(at, text);
        let is_offset = match &self.scheme {
            Scheme::Serial(serial) => serial.is_offset,
            _ => self.snowflakes.printed.is_empty(),
        };
        if is_offset && dates.is_one_run && !self.is_scrambled {
            let offset = self.layout().pack(at).0.wrapping_sub(value);
            self.last_tick.keep(at.tick, &text.as_bytes()[dates.place.range()], offset);
        }
    }

    fn scramble(&self, scrambler: &Scrambler, dates: &Dates, text: &mut Text) -> Result<()> {
        let tweak = self.tweak(dates, text.as_bytes());
        let refused = || ErrorKind::OutOfRange.error("FF1 refused the token; use another width");
        scrambler.scramble(&tweak, text.slot(self.slot.place)).ok_or_else(refused)
    }

    /// The date's digits; then, for `scrambled=each`, `/` and the `per=` fields joined by `+`.
    fn tweak(&self, dates: &Dates, text: &[u8]) -> ArrayVec<u8, { MAX_NUMBER_BYTES + MAX_FIELDS }> {
        let mut tweak: ArrayVec<_, _> = dates.tweak(text).into_iter().collect();
        for (index, place) in self.tweak_fields.iter().enumerate() {
            tweak.push(if index == 0 { b'/' } else { b'+' });
            tweak.extend(text[place.range()].iter().copied().filter(|&byte| byte != FILLER));
        }
        tweak
    }

    /// Reads the id and the dates, and checks them against each other.
    #[inline]
    pub fn read(&self, dates: &Dates, text: &[u8]) -> Result<Reading, ReadError> {
        let shown = &dates.read(text)?;
        let mut reading = Reading { date: shown.day, ..Reading::default() };
        let (slot, layout) = (&self.slot, self.layout());
        let mut token = &text[slot.place.range()];
        let mut unscrambled: ArrayVec<u8, MAX_NUMBER_BYTES>;
        if let Some(scrambler) = &self.scrambler {
            unscrambled = token.iter().copied().collect();
            (scrambler.unscramble(&self.tweak(dates, text), &mut unscrambled))
                .ok_or(Reason::Unexpected.at(slot.place))?;
            token = &unscrambled;
        }
        match &self.scheme {
            _ if self.lacks_key() => self.check_characters(text)?,
            Scheme::Snowflake => {
                reading.snowflake =
                    Some(self.snowflakes.read_whole((slot, token), (dates, shown), text)?);
            }
            Scheme::Serial(serial) => {
                let value = slot.alphabet.read(token).ok_or(NOT_A_SERIAL.at(slot.place))?;
                let reference = i64::from(dates.reference_seconds()) * 1000;
                let start = shown.period.as_ref().map(|period| UnixMs(period.start - reference));
                if let Some(id) = serial.snowflake(layout, value, start) {
                    return Ok(Reading { snowflake: Some(id), ..reading });
                }
                let mut at = serial.coordinates(layout, value, start).map_err(|reason| {
                    reason.at(if reason == NOT_A_SERIAL { slot.place } else { dates.place })
                })?;
                self.snowflakes.read_coordinates(text, &mut at)?;
                reading.snowflake = Some(layout.pack(at));
            }
            Scheme::Counter(counter) => {
                let count = counter.read(slot, token).map_err(|reason| reason.at(slot.place))?;
                reading.count = NonZeroU64::new(count);
            }
            Scheme::Uuid => {
                let uuid = UuidBits::read(&slot.alphabet, token);
                let uuid = uuid.ok_or(Reason::Not("a version 7 UUID").at(slot.place))?;
                if !dates.could_show(text, shown, uuid.time()) {
                    return Err(Reason::DateAgainstId.at(dates.place));
                }
            }
            Scheme::Unreadable => self.check_characters(text)?,
        }
        Ok(reading)
    }

    /// Checks all that can be checked of an id that cannot be read.
    fn check_characters(&self, text: &[u8]) -> Result<(), ReadError> {
        let mut unused = Coordinates { tick: Tick(0), worker: 0, sequence: 0 };
        self.snowflakes.read_coordinates(text, &mut unused)?;
        let (place, alphabet) = (self.slot.place, &self.slot.alphabet);
        if text[place.range()].iter().any(|&character| alphabet.value_of(character).is_none()) {
            return Err(Reason::Unexpected.at(place));
        }
        Ok(())
    }
}
