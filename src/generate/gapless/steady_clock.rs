//! A clock that waits out a small step back, so that a later count has no earlier date.

use std::sync::Mutex;

use crate::clock::TimeSource;
use crate::threads::lock;
use crate::time::UnixMs;

/// A longer step corrects a clock that was wrong, whose time must not go on documents.
const LONGEST_STEP_MS: i64 = 10 * 60 * 1000;

pub(super) struct SteadyClock {
    source: TimeSource,
    latest: Mutex<UnixMs>,
}

impl SteadyClock {
    pub fn new(source: TimeSource) -> Self {
        Self { latest: Mutex::new(source.now()), source }
    }

    pub fn now(&self) -> UnixMs {
        let (now, mut latest) = (self.source.now(), lock(&self.latest));
        if !(0..=LONGEST_STEP_MS).contains(&latest.0.saturating_sub(now.0)) {
            *latest = now;
        }
        *latest
    }
}
