//! Turns a clock reading into ids, within what the cursor allows.

use std::time::Duration;

use super::cursor::{Allocation, Cursor, Refused};
use super::lease::timing::Timing;
use super::sequence::{Position, Sequencer};
use crate::clock::{TimeSource, UnixMs};
use crate::error::Result;
use crate::snowflake::{Coordinates, Tick};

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
    ///
    /// The caller reads the clock first, which keeps it out of the window where threads collide. A
    /// thread preempted after that reading could only be refused wrongly, so no refusal is final.
    #[inline(always)]
    pub fn issue_quickly(&self, count: u64, time: UnixMs) -> Option<Allocation> {
        let now = self.timing.layout.living_tick(time)?;
        self.cursor.issue(count, |free| self.sequencer.next(free, now, count)).ok()
    }

    /// The same, but with the clock read after the state, so that a refusal is accurate.
    pub fn issue(&self, count: u64) -> Result<Allocation, Refusal> {
        let layout = &self.timing.layout;
        let mut time = self.clock.now();
        let issued = self.cursor.issue(count, |free| {
            time = self.clock.now();
            self.sequencer.next(free, layout.living_tick(time)?, count)
        });
        let now = layout.living_tick(time).ok_or(Refusal::OutsideLayout(time))?;
        match issued {
            Ok(allocation) => Ok(allocation),
            Err(Refused::Unreserved) => Err(Refusal::Unreserved),
            Err(Refused::Declined(free)) => {
                let earliest = layout.time_of(self.sequencer.earliest(free, count));
                let wait = Duration::from_millis(earliest.0.abs_diff(time.0));
                let is_far = self.timing.is_far_ahead(self.sequencer.tick_of(free), now);
                Err(if is_far { Refusal::ClockBehind(wait) } else { Refusal::Ahead(wait) })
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
