//! `{snowflake}`: the whole id, and what it shares with `{serial}`.

use std::ops::RangeInclusive;

use chrono::Datelike;

use super::slot::Slot;
use super::{Coordinate, IdContext, IdSpec};
use crate::error::{Error, ErrorKind, Result};
use crate::snowflake::{Coordinates, Layout, Snowflake, Tick};
use crate::text::{Place, Text};
use crate::time::UnixMs;
use crate::token::date::{DRIFT, Shown};
use crate::token::{Dates, ReadError, Reason};

/// The snowflakes that a format can print.
#[derive(Clone, Debug)]
pub(crate) struct Snowflakes {
    pub layout: Layout,
    /// The first tick that the format cannot print.
    pub end: Tick,
    /// The parts that have tokens of their own.
    pub(super) printed: Vec<(Coordinate, Place)>,
}

impl Snowflakes {
    pub(super) fn new(layout: Layout) -> Self {
        Self { layout, end: layout.end(), printed: Vec::new() }
    }

    /// The slot of a `{snowflake}`. A narrow one ends the format's life early.
    pub(super) fn whole_slot(
        &mut self,
        spec: &IdSpec<'_>,
        context: &IdContext<'_>,
    ) -> Result<Slot, String> {
        let needed = spec.alphabet.width_of(self.largest());
        let slot =
            Slot::new(spec.alphabet, context.widths(spec, spec.width.unwrap_or(needed), needed));
        let ticks =
            spec.alphabet.capacity(*slot.widths.end()) / u128::from(self.layout.ids_per_tick());
        self.end = Tick(ticks.min(self.end.0.into()) as u64);
        if self.end.0 == 0 {
            return Err("this is too narrow for even one tick; remove the width".into());
        }
        Ok(slot)
    }

    pub(super) fn largest(&self) -> u64 {
        self.end.0 * self.layout.ids_per_tick() - 1
    }

    pub fn expires(&self) -> UnixMs {
        self.layout.time_of(self.end)
    }

    /// The calendar years that their dates can have.
    pub(super) fn years(&self, reference_seconds: i32) -> RangeInclusive<i32> {
        let year = |tick, drift: &i32| {
            let wall = self.layout.time_of(tick).0 + i64::from(reference_seconds + drift) * 1000;
            UnixMs(wall).to_utc().year()
        };
        year(Tick(0), DRIFT.start())..=year(self.end, DRIFT.end())
    }

    /// The tick of the format's life that is nearest to `time`.
    pub fn nearest_tick(&self, time: UnixMs) -> Tick {
        self.layout.ticks_until(time).unwrap_or(Tick(0)).min(Tick(self.end.0 - 1))
    }

    /// The start of a tick within the format's life.
    #[inline]
    pub fn time_of(&self, tick: Tick) -> Result<UnixMs> {
        let time = self.layout.time_of(tick);
        if tick < self.end { Ok(time) } else { Err(self.expired(time)) }
    }

    #[inline]
    pub(super) fn print_coordinates(&self, at: Coordinates, text: &mut Text) {
        for &(part, place) in &self.printed {
            part.print(place, at, text);
        }
    }

    /// Sets the parts that have tokens of their own.
    #[inline]
    pub(super) fn read_coordinates(
        &self,
        text: &[u8],
        at: &mut Coordinates,
    ) -> Result<(), ReadError> {
        for &(part, place) in &self.printed {
            *part.of(at) = part.read(place, &self.layout, text)?;
        }
        Ok(())
    }

    /// The value of `{worker}` or `{sequence}`, if the template has that token.
    pub fn printed_coordinate(&self, wanted: Coordinate, text: &[u8]) -> Option<u32> {
        let &(part, place) = self.printed.iter().find(|(part, _)| *part == wanted)?;
        part.read(place, &self.layout, text).ok()
    }

    /// Reads a `{snowflake}`, and checks the rest of the number against it.
    #[inline]
    pub(super) fn read_whole(
        &self,
        (slot, token): (&Slot, &[u8]),
        (dates, shown): (&Dates, &Shown),
        text: &[u8],
    ) -> Result<Snowflake, ReadError> {
        let id = slot.read(token, Reason::OutsideLife).map_err(|reason| reason.at(slot.place))?;
        let tick = Tick(id / self.layout.ids_per_tick());
        if tick >= self.end {
            return Err(Reason::OutsideLife.at(slot.place));
        }
        if !dates.could_show(text, shown, self.layout.time_of(tick)) {
            return Err(Reason::DateAgainstId.at(dates.place));
        }
        for &(part, place) in &self.printed {
            if part.read(place, &self.layout, text)?
                != *part.of(&mut self.layout.unpack(Snowflake(id)))
            {
                return Err(Reason::PartAgainstId.at(place));
            }
        }
        Ok(Snowflake(id))
    }

    #[cold]
    fn expired(&self, time: UnixMs) -> Error {
        if self.end == self.layout.end() {
            return self.layout.outside_life(time);
        }
        ErrorKind::Expired.error(format!(
            "a snowflake of this width ends at {}, so it cannot hold {time}; widen it, or leave the \
             width out",
            self.expires()
        ))
    }
}
