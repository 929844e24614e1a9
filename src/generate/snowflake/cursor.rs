//! The atomics shared by the threads that issue ids and the one that holds the lease.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::AtomicU64;
use super::sequence::Position;

/// `grant` holds the worker in its low half, then this flag, then a count of openings.
const OPEN: u64 = 1 << 32;
const ONE_OPENING: u64 = OPEN << 1;

/// Any thread may [`issue`](Self::issue). Only one may open, extend or close.
#[derive(Debug, Default)]
pub(crate) struct Cursor {
    grant: AtomicU64,
    ceiling: AtomicU64,
    free: OwnCacheLine,
}

/// Every id writes this word. The other fields are only read, and should stay in each core's cache.
#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnCacheLine(AtomicU64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refused {
    /// The cursor is closed, or the ids would pass the ceiling.
    Unreserved,
    /// `choose` gave no position for this first free one.
    Declined(Position),
}

/// The first of the positions that one call has spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allocation {
    pub worker: u32,
    pub position: Position,
}

impl Cursor {
    /// Spends `count` positions from the one that `choose` picks at or after the first free one.
    /// A refusal changes nothing.
    #[inline]
    pub fn issue(
        &self,
        count: u64,
        mut choose: impl FnMut(Position) -> Option<Position>,
    ) -> Result<Allocation, Refused> {
        loop {
            let grant = self.grant.load(Acquire);
            if grant & OPEN == 0 {
                return Err(Refused::Unreserved);
            }
            let free = Position(self.free.0.load(Acquire));
            let first = choose(free).ok_or(Refused::Declined(free))?;
            let end = first.0 + count;
            if end > self.ceiling.load(Acquire) {
                return Err(Refused::Unreserved);
            }
            // If the grant changed meanwhile, these positions may be another worker's, or already
            // given back. Skipping them is harmless.
            if self.free.0.compare_exchange(free.0, end, AcqRel, Acquire).is_ok()
                && self.grant.load(Acquire) == grant
            {
                return Ok(Allocation { worker: grant as u32, position: first });
            }
        }
    }

    /// The cursor must be closed.
    pub fn open(&self, worker: u32, floor: Position, ceiling: Position) {
        self.ceiling.store(ceiling.0, Release);
        self.free.0.swap(floor.0, AcqRel);
        let openings = (self.grant.load(Acquire) & !(ONE_OPENING - 1)).wrapping_add(ONE_OPENING);
        self.grant.store(openings | OPEN | u64::from(worker), Release);
    }

    pub fn extend(&self, ceiling: Position) {
        self.ceiling.store(ceiling.0, Release);
    }

    /// Returns the worker that it was open for, and a position past every id issued.
    pub fn close(&self) -> Option<(u32, Position)> {
        let grant = self.grant.fetch_and(!OPEN, AcqRel);
        // A write, not a load: any swap that comes after it then sees the cursor closed.
        let free = Position(self.free.0.fetch_add(0, AcqRel));
        (grant & OPEN != 0).then_some((grant as u32, free))
    }

    /// The worker, the first free position and the ceiling, each as of some recent moment.
    pub fn peek(&self) -> Option<(u32, Position, Position)> {
        let grant = self.grant.load(Acquire);
        let (free, ceiling) = (self.free.0.load(Acquire), self.ceiling.load(Acquire));
        (grant & OPEN != 0).then_some((grant as u32, Position(free), Position(ceiling)))
    }
}
