//! Turns a clock reading into ids, within what the gate allows.

use std::time::Duration;

use super::gate::{Gate, Shut, Ticket};
use super::pace::{Pace, Position};
use super::terms::Terms;
use crate::clock::{TimeSource, UnixMs};
use crate::error::Result;
use crate::snowflake::{Coordinates, Tick};

pub(super) struct Issuer {
    pub gate: Gate,
    pub pace: Pace,
    pub terms: Terms,
    pub clock: TimeSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    OutsideLife(UnixMs),
    Unreserved,
    /// The ids would run too far ahead of the clock, after a burst or a small step back.
    Ahead(Duration),
    ClockBehind(Duration),
}

impl Issuer {
    pub fn new(terms: Terms, clock: TimeSource) -> Self {
        let pace = Pace::new(terms.layout.sequences(), terms.lead);
        Self { gate: Gate::default(), pace, terms, clock }
    }

    pub fn now(&self) -> Result<Tick> {
        self.terms.layout.tick_at(self.clock.now())
    }

    /// Spends `count` ids in a row, at most a [burst](Pace::burst), and returns the first.
    ///
    /// The clock is read first, which keeps it out of the window where threads collide. A thread
    /// preempted after that reading could only be refused wrongly, so no refusal here is final.
    #[inline(always)]
    pub fn issue_quickly(&self, count: u64) -> Option<Ticket> {
        let now = self.terms.layout.living_tick(self.clock.now())?;
        self.gate.issue(count, |free| self.pace.next(free, now, count)).ok()
    }

    /// The same, but with the clock read after the state, so that a refusal is true.
    pub fn issue(&self, count: u64) -> Result<Ticket, Refusal> {
        let layout = &self.terms.layout;
        let mut time = self.clock.now();
        let issued = self.gate.issue(count, |free| {
            time = self.clock.now();
            self.pace.next(free, layout.living_tick(time)?, count)
        });
        let now = layout.living_tick(time).ok_or(Refusal::OutsideLife(time))?;
        match issued {
            Ok(ticket) => Ok(ticket),
            Err(Shut::Unreserved) => Err(Refusal::Unreserved),
            Err(Shut::Declined(free)) => {
                let earliest = layout.time_of(self.pace.earliest(free, count));
                let wait = Duration::from_millis(earliest.0.abs_diff(time.0));
                let is_far = self.terms.is_far_ahead(self.pace.tick_of(free), now);
                Err(if is_far { Refusal::ClockBehind(wait) } else { Refusal::Ahead(wait) })
            }
        }
    }

    /// The start of a tick as the gate's floor or ceiling, which never pass the layout's end.
    pub fn bound(&self, tick: Tick) -> Position {
        self.pace.start_of(tick.min(self.terms.layout.end()))
    }

    #[inline]
    pub fn coordinates(&self, Ticket { worker, position }: Ticket) -> Coordinates {
        let tick = self.pace.tick_of(position);
        Coordinates { tick, worker, sequence: (position.0 - self.pace.start_of(tick).0) as u32 }
    }
}
