//! `{serial}`: the part of the snowflake that no other token prints.
//!
//! Its time counts from the printed period at the zone's *reference* offset, not from local
//! midnight. Zone rules thus choose only which date is printed, and reading needs none.

use chrono::Datelike;

use super::slot::Slot;
use super::{Coordinate, IdContext, IdSpec};
use crate::error::plural;
use crate::snowflake::{Coordinates, Layout, Snowflake, Tick};
use crate::time::{DAY_SECONDS, LocalTime, Unit, UnixMs, Zone};
use crate::token::Reason;
use crate::token::date::DRIFT;

pub(super) const NOT_A_SERIAL: Reason = Reason::Not("a serial in this layout's range");

/// The mixed-radix number (time, worker, sequence). A part printed elsewhere has radix 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Serial {
    unit: Unit,
    /// How long before its period the window opens, in milliseconds.
    lead_in: i64,
    ticks: u64,
    workers: u64,
    sequences: u64,
    /// Whether it is the snowflake less a whole number of ticks.
    pub(super) is_offset: bool,
}

impl Serial {
    pub(super) fn new(context: &IdContext<'_>) -> Result<Self, String> {
        let (layout, directives) = (&context.layout, context.directives);
        let has_window = |unit| matches!(unit, Unit::YEAR | Unit::Month) || unit >= Unit::Day;
        if directives.fiscal_year().is_some() || !directives.iter().all(|d| has_window(d.unit())) {
            return Err("a serial cannot count from a week, a quarter or a fiscal year; use \
                        `{snowflake}` or a counter"
                .into());
        }
        if let Some(spelled) = directives.iter().find(|directive| !directive.is_padded()) {
            return Err(format!(
                "a serial cannot count from `{spelled}`; write `%m` and `%d`, or use `{{snowflake}}` or \
                 a counter"
            ));
        }
        let unit = directives.finest();
        let (lead_in, lead_out) = match unit {
            Unit::YEAR | Unit::Month | Unit::Day => {
                (i64::from(*DRIFT.end()) * 1000, i64::from(-DRIFT.start()) * 1000)
            }
            _ => (0, 0),
        };
        let ticks = match unit {
            Unit::Forever => layout.end().0,
            _ => {
                (lead_in + unit.longest_ms() + lead_out).cast_unsigned().div_ceil(layout.tick_ms())
            }
        };
        let radix =
            |part, count: u32| if context.coordinates.contains(&part) { 1 } else { count.into() };
        let workers = radix(Coordinate::Worker, layout.workers());
        let sequences = radix(Coordinate::Sequence, layout.sequences());
        (ticks.checked_mul(workers * sequences))
            .ok_or("the serial would not fit 64 bits; print the day, or use `{snowflake}`")?;
        let is_offset = context.coordinates.is_empty() && !layout.is_sequence_first();
        Ok(Self { unit, lead_in, ticks, workers, sequences, is_offset })
    }

    pub(super) fn slot(&self, spec: &IdSpec<'_>) -> Result<Slot, String> {
        let needed = spec.alphabet.width_of(self.range() - 1);
        match spec.width.unwrap_or(needed) {
            width if width < needed => Err(format!(
                "this layout needs {} for the serial, not {width}; widen it, print a finer date, or \
                 use a layout with fewer workers or ids a second",
                plural(needed, spec.alphabet.unit())
            )),
            width => Ok(Slot::new(spec.alphabet, width..=width)),
        }
    }

    /// The zone to print in. A time of day must never repeat, so it keeps to the reference offset.
    pub(super) fn zone(&self, zone: Zone) -> Result<Zone, String> {
        if self.unit <= Unit::Day {
            return Ok(zone);
        }
        if zone.leaves_reference_offset() {
            return Err(format!(
                "clocks in {zone} change, so a printed time of day could repeat; use a fixed offset \
                 such as `{}`, a date without the time, or `{{snowflake}}`",
                zone.reference_offset()
            ));
        }
        Ok(zone.frozen())
    }

    /// How many values it has.
    #[inline]
    pub(super) fn range(&self) -> u64 {
        self.ticks * self.workers * self.sequences
    }

    /// `None` if the zone has moved so far that the id is outside the printed date's window.
    #[inline]
    pub(super) fn value(
        &self,
        layout: &Layout,
        at: Coordinates,
        local: &LocalTime,
        reference: i32,
    ) -> Option<u64> {
        let time = match self.unit {
            Unit::Forever => at.tick.0,
            unit => {
                let drift = i64::from(local.offset_seconds - reference) * 1000;
                let elapsed = elapsed_in(unit, local, layout.time_of(at.tick)) - drift;
                u64::try_from(self.lead_in + elapsed).ok()? / layout.tick_ms()
            }
        };
        let worker = if self.workers == 1 { 0 } else { at.worker.into() };
        let sequence = if self.sequences == 1 { 0 } else { at.sequence.into() };
        (time < self.ticks).then(|| (time * self.workers + worker) * self.sequences + sequence)
    }

    /// The id as one sum, without the divisions of [`coordinates`](Self::coordinates), which are a
    /// tenth of the time of parsing. `None` falls back on that, which also says what is wrong.
    #[inline]
    pub(super) fn snowflake(
        &self,
        layout: &Layout,
        value: u64,
        period_start: Option<UnixMs>,
    ) -> Option<Snowflake> {
        let since_epoch =
            u64::try_from(period_start?.0 - self.lead_in - layout.time_of(Tick(0)).0).ok()?;
        let first_tick = since_epoch / layout.tick_ms();
        let is_simple = self.is_offset
            && first_tick * layout.tick_ms() == since_epoch
            && first_tick + self.ticks <= layout.end().0;
        (is_simple && value < self.range())
            .then(|| Snowflake(first_tick * layout.ids_per_tick() + value))
    }

    /// The inverse of [`value`](Self::value), with 0 for the parts printed elsewhere.
    /// `period_start` is the printed period's start at the reference offset.
    #[inline]
    pub(super) fn coordinates(
        &self,
        layout: &Layout,
        value: u64,
        period_start: Option<UnixMs>,
    ) -> Result<Coordinates, Reason> {
        let per_tick = self.workers * self.sequences;
        let (time, within_tick) = (value / per_tick, value % per_tick);
        if time >= self.ticks {
            return Err(NOT_A_SERIAL);
        }
        let epoch = layout.time_of(Tick(0)).0;
        let origin = period_start.map_or(0, |start| start.0 - self.lead_in - epoch);
        let tick_ms = layout.tick_ms().cast_signed();
        let tick = u64::try_from(origin.div_euclid(tick_ms) + time.cast_signed()).ok().map(Tick);
        let tick = tick.filter(|&tick| tick < layout.end()).ok_or(Reason::OutsideLife)?;
        if origin % tick_ms != 0 {
            return Err(Reason::Not("a time on the layout's tick"));
        }
        let (worker, sequence) = (within_tick / self.sequences, within_tick % self.sequences);
        Ok(Coordinates { tick, worker: worker as u32, sequence: sequence as u32 })
    }
}

/// Wall-clock milliseconds since the current period of `unit` began.
#[inline]
fn elapsed_in(unit: Unit, local: &LocalTime, time: UnixMs) -> i64 {
    let today = i64::from(local.second_of_day) * 1000 + time.0.rem_euclid(1000);
    let days = |whole: u32| i64::from(whole) * DAY_SECONDS * 1000;
    match unit {
        Unit::Year(_) => days(local.date.ordinal0()) + today,
        Unit::Month => days(local.date.day0()) + today,
        Unit::Day => today,
        _ => today % unit.longest_ms(),
    }
}
