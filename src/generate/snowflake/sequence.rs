//! Which position comes next: one pure rule for a burst, a spent tick and a clock that stepped back.

use crate::snowflake::Tick;

/// An id's index among those of its worker: `tick * sequences + sequence`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(pub u64);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sequencer {
    sequences: u64,
    /// How many ticks ids may run ahead of the clock.
    lead: u64,
    burst: u64,
}

impl Sequencer {
    pub fn new(sequences: u32, lead: u64) -> Self {
        let sequences = sequences.into();
        Self { sequences, lead, burst: (lead + 1) * sequences }
    }

    #[inline]
    pub fn start_of(&self, tick: Tick) -> Position {
        Position(tick.0 * self.sequences)
    }

    #[inline]
    pub fn tick_of(&self, position: Position) -> Tick {
        Tick(position.0 / self.sequences)
    }

    /// The first tick that has nothing spent, if `free` is the first unspent position.
    pub fn first_whole_tick(&self, free: Position) -> Tick {
        Tick(free.0.div_ceil(self.sequences))
    }

    /// The most ids that can be issued at one instant.
    #[inline]
    pub fn burst(&self) -> u64 {
        self.burst
    }

    /// Where `count` ids start, or `None` if they would run too far ahead of `now`.
    /// `count` is at most [`burst`](Self::burst).
    #[inline]
    pub fn next(&self, free: Position, now: Tick, count: u64) -> Option<Position> {
        let (start, room) = (self.start_of(now).0, self.burst() - count);
        if free.0 > start {
            return (free.0 - start <= room).then_some(free);
        }
        Some(Position(start + self.spread(start - free.0, now).min(room)))
    }

    /// The first tick in which [`next`](Self::next) would accept.
    pub fn earliest(&self, free: Position, count: u64) -> Tick {
        Tick(self.first_whole_tick(Position(free.0 + count)).0.saturating_sub(self.lead + 1))
    }

    /// A first sequence that varies by tick, so that quiet traffic is even modulo any shard count.
    /// `unused` positions lie between the last id and this tick.
    #[cold]
    fn spread(&self, unused: u64, now: Tick) -> u64 {
        // With a lead, the next tick makes up for what is skipped. With none, skip little, and
        // nothing after a busy tick.
        let range = match self.sequences / 4 {
            _ if self.lead > 0 => self.sequences,
            quarter if quarter > 0 && unused >= self.sequences - quarter => quarter,
            _ => return 0,
        };
        fastrand::Rng::with_seed(now.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)).u64(..range)
    }
}
