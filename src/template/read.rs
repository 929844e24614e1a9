//! Reads a number exactly as printed: a fast pass, and a diagnosis only if that fails.

use std::num::NonZeroU64;

use chrono::NaiveDate;

use super::date::Shown;
use super::digits::read_decimal;
use super::flaw::{Expected, Flaw, Why};
use super::plan::{Plan, Scheme};
use super::text::{MAX_NUMBER_BYTES, Place};
use super::uuid::UuidBits;
use crate::clock::UnixMs;
use crate::snowflake::{Coordinates, Snowflake, Tick};

/// What a valid number says. A scrambled id without its key says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub date: Option<NaiveDate>,
    pub snowflake: Option<Snowflake>,
    pub count: Option<NonZeroU64>,
}

impl Plan {
    /// `text` must be as long as the stencil. The flaw is the first met, not the best to report.
    #[inline(always)]
    pub fn read(&self, text: &[u8]) -> Result<Reading, Flaw> {
        for &place in &self.literals {
            if text[place.range()] != self.stencil.as_bytes()[place.range()] {
                return Err(Why::Shape.at(place));
            }
        }
        for field in &self.fields {
            if !field.could_print(&text[field.place.range()]) {
                return Err(Expected::FieldValue.at(field.place));
            }
        }
        let shown = self.dates.read(text)?;
        let reading = match self.id.scrambled {
            false => self.read_id(text, &text[self.id.place.range()], &shown)?,
            true => self.read_scrambled(text, shown.clone())?,
        };
        match &self.check {
            Some(check) if !check.holds(text) => Err(Why::Check.at(check.place)),
            _ => Ok(Reading { date: shown.day, ..reading }),
        }
    }

    #[inline(never)]
    fn read_scrambled(&self, text: &[u8], shown: Shown) -> Result<Reading, Flaw> {
        let (place, shape) = (self.id.place, Why::Shape.at(self.id.place));
        let Some(scrambler) = &self.id.scrambler else {
            self.read_worker_and_sequence(text)?;
            let chars = self.id.radix.chars();
            let fits =
                text[place.range()].iter().all(|&character| chars.contains(character.into()));
            return fits.then(Reading::default).ok_or(shape);
        };
        let token = &mut [0; MAX_NUMBER_BYTES][..place.width()];
        token.copy_from_slice(&text[place.range()]);
        scrambler.unscramble(&self.tweak(text), token).ok_or(shape)?;
        self.read_id(text, token, &shown)
    }

    /// `token` is the id's characters, unscrambled.
    #[inline(always)]
    fn read_id(&self, text: &[u8], token: &[u8], shown: &Shown) -> Result<Reading, Flaw> {
        let (layout, place) = (&self.layout, self.id.place);
        let mut reading = Reading::default();
        match &self.id.scheme {
            Scheme::Snowflake => {
                let id = Snowflake(self.id.radix.read(token).ok_or(Why::OutsideLife.at(place))?);
                let tick = Tick(self.by_ids_per_tick.divide(id.0));
                if tick >= self.end {
                    return Err(Why::OutsideLife.at(place));
                }
                self.check_date(text, shown, layout.time_of(tick))?;
                if self.worker.is_some() || self.sequence.is_some() {
                    let ((worker, sequence), at) =
                        (self.read_worker_and_sequence(text)?, layout.unpack(id));
                    check_part(self.worker, worker, at.worker)?;
                    check_part(self.sequence, sequence, at.sequence)?;
                }
                reading.snowflake = Some(id);
            }
            Scheme::Serial(serial) => {
                let (worker, sequence) = self.read_worker_and_sequence(text)?;
                let value = self.id.radix.read(token).ok_or(Expected::Serial.at(place))?;
                let reference = i64::from(self.reference_seconds()) * 1000;
                let start = shown.period.as_ref().map(|period| UnixMs(period.start - reference));
                let at = serial.coordinates(layout, value, start).map_err(|why| match why {
                    Why::Not(Expected::Serial) => why.at(place),
                    _ => why.at(self.dates.place),
                })?;
                reading.snowflake = Some(layout.pack(Coordinates {
                    tick: at.tick,
                    worker: worker.unwrap_or(at.worker),
                    sequence: sequence.unwrap_or(at.sequence),
                }));
            }
            Scheme::Counter { .. } => {
                let count = self.id.radix.read(token).and_then(NonZeroU64::new);
                reading.count = Some(count.ok_or(Expected::Count.at(place))?);
            }
            Scheme::Uuid => {
                let uuid = UuidBits::read(self.id.radix, token).ok_or(Expected::Uuid.at(place))?;
                self.check_date(text, shown, uuid.time())?;
            }
        }
        Ok(reading)
    }

    #[inline]
    fn read_worker_and_sequence(&self, text: &[u8]) -> Result<(Option<u32>, Option<u32>), Flaw> {
        Ok((
            read_part(text, self.worker, self.layout.workers(), Expected::Worker)?,
            read_part(text, self.sequence, self.layout.sequences(), Expected::Sequence)?,
        ))
    }

    #[inline(always)]
    fn check_date(&self, text: &[u8], shown: &Shown, time: UnixMs) -> Result<(), Flaw> {
        let agrees = self.dates.could_show(text, shown, time, self.reference_seconds());
        agrees.then_some(()).ok_or(Why::DateAgainstId.at(self.dates.place))
    }

    /// What to tell a person about a text of the right shape: a failed check comes first, since
    /// one slip explains any impossible value.
    #[cold]
    pub fn diagnose(&self, text: &[u8], flaw: Flaw) -> Flaw {
        match &self.check {
            Some(check) if !check.holds(text) => Why::Check.at(check.place),
            _ => flaw,
        }
    }
}

#[inline]
fn read_part(
    text: &[u8],
    place: Option<Place>,
    count: u32,
    expected: Expected,
) -> Result<Option<u32>, Flaw> {
    let Some(place) = place else { return Ok(None) };
    let value = read_decimal(&text[place.range()]).filter(|&value| value < count.into());
    Ok(Some(value.ok_or(expected.at(place))? as u32))
}

#[inline]
fn check_part(place: Option<Place>, printed: Option<u32>, in_id: u32) -> Result<(), Flaw> {
    match place {
        Some(place) if printed != Some(in_id) => Err(Why::PartAgainstId.at(place)),
        _ => Ok(()),
    }
}
