//! The arithmetic of a lease, in whole ticks.

use std::ops::Range;
use std::time::Duration;

use crate::snowflake::{Layout, Tick};

/// Far more than clocks drift, and less than a clock set to the wrong zone is out.
pub(crate) const DEFAULT_MAX_AHEAD: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub(crate) struct Timing {
    pub layout: Layout,
    /// The workers that may be taken.
    pub workers: Range<u32>,
    pub lease: u64,
    pub lead: u64,
    /// With no store, an earlier run of the program may have used the current tick.
    pub skips_current_tick: bool,
    /// How far this host's clock may be ahead of the store's.
    pub max_clock_ahead: Duration,
}

impl Timing {
    /// `lease` is at least three times `max_lead`.
    pub fn new(layout: Layout, workers: Range<u32>, lease: Duration, max_lead: Duration) -> Self {
        let tick = layout.tick().as_nanos();
        let lease = (lease.as_nanos().div_ceil(tick) as u64).max(3);
        let lead = (max_lead.as_nanos() / tick) as u64;
        Self {
            layout,
            workers,
            lease,
            lead,
            skips_current_tick: false,
            max_clock_ahead: DEFAULT_MAX_AHEAD,
        }
    }

    pub fn duration(&self, ticks: u64) -> Duration {
        Duration::from_millis(ticks.saturating_mul(self.layout.tick_ms()))
    }

    pub fn is_pinned(&self) -> bool {
        self.workers.len() == 1
    }

    pub fn ceiling(&self, now: Tick) -> Tick {
        now + 1 + self.lease
    }

    /// Once a third of the lease is gone, which is well before the worker looks free.
    pub fn renewal_is_due(&self, ceiling: Tick, now: Tick) -> bool {
        ceiling + self.lease / 3 <= self.ceiling(now)
    }

    /// Ticks until a worker with this ceiling may be taken: when it is within the lead.
    pub fn until_free(&self, ceiling: Tick, now: Tick) -> u64 {
        ceiling.0.saturating_sub(now.0 + 1 + self.lead)
    }

    /// Whether the clock has stepped back by too much to wait out. No burst gets this far ahead.
    pub fn is_far_ahead(&self, next: Tick, now: Tick) -> bool {
        next > now + 2 * (self.lead + 1)
    }

    /// When any reservation that a store has just forgotten will have run out.
    pub fn end_of_quarantine(&self, now: Tick) -> Tick {
        self.ceiling(now) + self.lead
    }
}
