//! Turns a clock reading into ids, within what the cursor allows.

use std::time::Duration;

use super::cursor::{Allocation, Cursor, Refused};
use super::lease::timing::Timing;
use super::sequence::{Position, Sequencer};
use crate::clock::TimeSource;
use crate::error::Result;
use crate::snowflake::{Coordinates, Tick};
use crate::time::UnixMs;

pub(crate) struct Issuer {
    pub cursor: Cursor,
    pub sequencer: Sequencer,
    pub timing: Timing,
    pub clock: TimeSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    OutsideLayout(UnixMs),
    Unreserved,
    /// The ids would run too far ahead of the clock, after a burst or a small step back.
    Ahead(Duration),
    ClockBehind(Duration),
}

impl Issuer {
    pub fn new(timing: Timing, clock: TimeSource) -> Self {
        let sequencer = Sequencer::new(timing.layout.sequences(), timing.lead);
        Self { cursor: Cursor::default(), sequencer, timing, clock }
    }

    pub fn now(&self) -> Result<Tick> {
        self.timing.layout.tick_at(self.clock.now())
    }

    /// Spends `count` ids in a row, at most a [burst](Sequencer::burst), and returns the first.
    #[inline]
    pub fn issue(&self, count: u64) -> Result<Allocation, Refusal> {
        let layout = &self.timing.layout;
        let mut time = self.clock.now();
        let issued = self.cursor.issue(count, |free| {
            let next = |time| self.sequencer.next(free, layout.living_tick(time)?, count);
            next(time).or_else(|| {
                // Other threads may have issued since the clock was read. Only a reading taken
                // after `free` can refuse.
                time = self.clock.now();
                next(time)
            })
        });
        issued.map_err(|refused| self.explain(refused, count, time))
    }

    fn explain(&self, refused: Refused, count: u64, time: UnixMs) -> Refusal {
        let layout = &self.timing.layout;
        let Some(now) = layout.living_tick(time) else { return Refusal::OutsideLayout(time) };
        match refused {
            Refused::Unreserved => Refusal::Unreserved,
            Refused::Declined(free) => {
                let earliest = layout.time_of(self.sequencer.earliest(free, count));
                let wait = Duration::from_millis(earliest.0.abs_diff(time.0));
                let is_far = self.timing.is_far_ahead(self.sequencer.tick_of(free), now);
                if is_far { Refusal::ClockBehind(wait) } else { Refusal::Ahead(wait) }
            }
        }
    }

    /// The start of a tick as the cursor's floor or ceiling, which never pass the layout's end.
    pub fn bound(&self, tick: Tick) -> Position {
        self.sequencer.start_of(tick.min(self.timing.layout.end()))
    }

    #[inline]
    pub fn coordinates(&self, Allocation { worker, position }: Allocation) -> Coordinates {
        let tick = self.sequencer.tick_of(position);
        Coordinates {
            tick,
            worker,
            sequence: (position.0 - self.sequencer.start_of(tick).0) as u32,
        }
    }
}
