//! Lets a count be issued only from a store that shows that it has lost none.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::write::{Outcome, Write};
use crate::error::{ErrorKind, Result};
use crate::namespace::{Namespace, TimelineRecord};
use crate::store::{Key, Timeline};
use crate::threads::lock;

/// A server's settings can change while it runs, so its proof lasts only this long.
const PROOF_LASTS: Duration = Duration::from_secs(1);

/// A write that finds a failover is thrown away, and leaves a gap. A failover takes longer than
/// this, or else fails a write, so looking first after such a pause nearly always avoids that.
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Guard {
    pub namespace: Namespace,
    checked: Mutex<Checked>,
    losses: AtomicU64,
}

#[derive(Default)]
struct Checked {
    timeline: Option<TimelineRecord>,
    /// `None` while the store is refused, or has failed since.
    passed_at: Option<Instant>,
    last_write: Option<Instant>,
}

impl Guard {
    pub fn new(namespace: Namespace) -> Self {
        Self { namespace, checked: Mutex::default(), losses: AtomicU64::new(0) }
    }

    /// Rises when the store may have lost this process's reservations.
    #[inline]
    pub fn losses(&self) -> u64 {
        self.losses.load(Ordering::Acquire)
    }

    pub fn has_timeline(&self) -> bool {
        lock(&self.checked).timeline.is_some()
    }

    pub fn is_due(&self) -> bool {
        lock(&self.checked).passed_at.is_none_or(|at| at.elapsed() > PROOF_LASTS)
    }

    /// Fails if the store is refused, or the namespace's counts are stopped.
    pub fn check(&self) -> Result<()> {
        let store = &self.namespace.store;
        let seen = {
            let mut checked = lock(&self.checked);
            checked.passed_at = None;
            checked.timeline.clone()
        };
        store.check_keeps_counts()?;
        let timeline = if store.allows_volatile_counts() {
            None
        } else {
            self.namespace.follow_timeline(seen.as_ref())?
        };

        let mut checked = lock(&self.checked);
        if timeline.is_none() && checked.timeline.is_some() {
            return Err(ErrorKind::Store.error(
                "the store has stopped showing its timeline; check that it is the primary",
            ));
        }
        if let Some(timeline) = timeline {
            if checked.timeline.as_ref().is_none_or(|earlier| earlier.loss != timeline.loss) {
                self.losses.fetch_add(1, Ordering::Release);
            }
            if checked.timeline.insert(timeline).is_stopped {
                return Err(self.namespace.counts_are_stopped());
            }
        }
        checked.passed_at = Some(Instant::now());
        Ok(())
    }

    /// Sends a write, and gives its outcome only if no loss can have come before it.
    pub fn send(&self, write: &Write, key: &Key) -> Result<Outcome> {
        let store = &*self.namespace.store;
        let (last_write, timeline) = {
            let checked = lock(&self.checked);
            (checked.last_write, checked.timeline.clone())
        };
        let has_paused = last_write.is_none_or(|at| at.elapsed() > PAUSE);
        let is_watched = !store.allows_volatile_counts();
        if self.is_due()
            || (is_watched && has_paused && !self.namespace.is_on_timeline(timeline.as_ref())?)
        {
            self.check()?;
        }
        let (timeline, losses) = {
            let checked = lock(&self.checked);
            // Another thread may have found the stop since.
            if checked.timeline.as_ref().is_some_and(|timeline| timeline.is_stopped) {
                return Err(self.namespace.counts_are_stopped());
            }
            (checked.timeline.clone(), self.losses())
        };
        let (outcome, now) = write.send(store, key).inspect_err(|error| {
            if error.kind() == ErrorKind::Store {
                lock(&self.checked).passed_at = None;
            }
        })?;
        if now.as_ref().map(Timeline::token) != timeline.as_ref().map(|seen| seen.token.as_str()) {
            self.check().map_err(|error| write.unconfirmed(error))?;
        }
        if self.losses() != losses {
            let error = ErrorKind::Busy.error("the store failed over during a write; retry");
            return Err(write.unconfirmed(error));
        }
        lock(&self.checked).last_write = Some(Instant::now());
        Ok(outcome)
    }
}
