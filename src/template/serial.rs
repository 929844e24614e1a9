//! `{serial}`: the part of the snowflake that no other token prints.
//!
//! Its time counts from the printed period at the zone's *reference* offset, not from local
//! midnight. Zone rules thus choose only which date is printed, and reading needs none.

use super::date::{DRIFT, Unit};
use super::flaw::{Expected, Why};
use crate::calendar::{DAY_SECONDS, LocalTime};
use crate::clock::UnixMs;
use crate::snowflake::{Coordinates, Layout};

/// The mixed-radix number (time, worker, sequence). A part printed elsewhere has radix 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Serial {
    unit: Option<Unit>,
    /// How long before its period the window opens, in milliseconds.
    lead_in: i64,
    ticks: u64,
    workers: u64,
    sequences: u64,
}

impl Serial {
    /// `None` if the serial would not fit 64 bits.
    pub(super) fn new(
        layout: &Layout,
        unit: Option<Unit>,
        worker_printed: bool,
        sequence_printed: bool,
    ) -> Option<Self> {
        let (lead_in, lead_out) = match unit {
            Some(Unit::Year | Unit::Month | Unit::Day) => {
                (i64::from(*DRIFT.end()) * 1000, i64::from(-DRIFT.start()) * 1000)
            }
            _ => (0, 0),
        };
        let ticks = unit.map_or(layout.end().0, |unit| {
            (lead_in + unit.longest_ms() + lead_out).cast_unsigned().div_ceil(layout.tick_ms())
        });
        let workers = if worker_printed { 1 } else { layout.workers().into() };
        let sequences = if sequence_printed { 1 } else { layout.sequences().into() };
        ticks.checked_mul(workers * sequences)?;
        Some(Self { unit, lead_in, ticks, workers, sequences })
    }

    /// How many values it has.
    #[inline]
    pub(super) fn range(&self) -> u64 {
        self.ticks * self.workers * self.sequences
    }

    /// `None` if the zone has strayed so far that the id is outside the printed date's window.
    #[inline(always)]
    pub(super) fn value(
        &self,
        layout: &Layout,
        at: Coordinates,
        local: &LocalTime,
        reference: i32,
    ) -> Option<u64> {
        let time = match self.unit {
            None => at.tick.0,
            Some(unit) => {
                let drift = i64::from(local.offset_seconds - reference) * 1000;
                let elapsed = elapsed_in(unit, local, layout.time_of(at.tick)) - drift;
                layout.whole_ticks(u64::try_from(self.lead_in + elapsed).ok()?)
            }
        };
        let worker = if self.workers == 1 { 0 } else { at.worker.into() };
        let sequence = if self.sequences == 1 { 0 } else { at.sequence.into() };
        (time < self.ticks).then(|| (time * self.workers + worker) * self.sequences + sequence)
    }

    /// The inverse of [`value`](Self::value), with 0 for the parts printed elsewhere.
    /// `period_start` is the printed period's start at the reference offset.
    #[inline]
    pub(super) fn coordinates(
        &self,
        layout: &Layout,
        value: u64,
        period_start: Option<UnixMs>,
    ) -> Result<Coordinates, Why> {
        if value >= self.range() {
            return Err(Why::Not(Expected::Serial));
        }
        let (slot, sequence) = (value / self.sequences, value % self.sequences);
        let (time, worker) = (slot / self.workers, slot % self.workers);
        let origin =
            period_start.map_or(layout.time_of(Default::default()).0, |t| t.0 - self.lead_in);
        let instant = UnixMs(origin + (time * layout.tick_ms()).cast_signed());
        let tick = layout.living_tick(instant).ok_or(Why::OutsideLife)?;
        if layout.time_of(tick) != instant {
            return Err(Why::Not(Expected::Tick));
        }
        Ok(Coordinates { tick, worker: worker as u32, sequence: sequence as u32 })
    }
}

/// Wall-clock milliseconds since the current period of `unit` began.
#[inline(always)]
fn elapsed_in(unit: Unit, local: &LocalTime, time: UnixMs) -> i64 {
    let today = i64::from(local.second_of_day) * 1000 + time.0.rem_euclid(1000);
    let days = |day: u16| i64::from(day - 1) * DAY_SECONDS * 1000;
    match unit {
        Unit::Year => days(local.day_of_year) + today,
        Unit::Month => days(local.day.into()) + today,
        Unit::Day => today,
        _ => today % unit.longest_ms(),
    }
}
