//! What a generator's clones and jobs share.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::seen::Seen;
use super::steady_clock::SteadyClock;
use super::trust::Trust;
use crate::error::Result;
use crate::generate::order::{CountSource, OrderGenerator};
use crate::store::Key;
use crate::store::gapless::Statements;
use crate::time::{UnixMs, When};

pub(super) struct Shared {
    pub orders: OrderGenerator,
    pub counts: Arc<CountSource>,
    pub statements: Statements,
    pub trust: Arc<Trust>,
    pub committed_rows: Mutex<HashSet<Key>>,
    pub seen: Seen,
    pub clock: SteadyClock,
}

impl Shared {
    pub fn time_of(&self, when: When) -> Result<UnixMs> {
        self.counts.format.time_of(when, self.clock.now())
    }
}
