//! The writes to a count's record.

use std::ops::Range;

use super::queue::Ticket;
use crate::error::{Error, Result};
use crate::namespace::{Setting, StoredCount};
use crate::store::{Increment, Key, Store, Timeline, Version};
use crate::token::AllowedCounts;

pub(crate) struct Write {
    pub action: Action,
    /// The last of the requests that this write is for. A prefetch has none.
    pub through: Option<Ticket>,
}

pub(crate) enum Action {
    Reserve(Reservation),
    Set {
        setting: Setting,
        /// The last count that this process reserved.
        reserved: u64,
    },
    GiveBack {
        counts: Range<u64>,
        /// The record must still be as this left it.
        after: Increment,
    },
}

pub(crate) struct Reservation {
    pub allowed: AllowedCounts,
    pub amount: u64,
    /// The last count that this process reserved.
    pub reserved: u64,
    /// The record's last count at the store's latest answer.
    pub last_seen: Option<u64>,
}

impl Reservation {
    /// With a step, how far to go depends on where the record stands. It normally stands on an allowed
    /// count, and then any number of processes can add whole steps. Otherwise this brings it onto
    /// one, and may get a count too few if another process has written first.
    fn increment(&self, store: &dyn Store, key: &Key) -> Result<Increment> {
        let Self { allowed, amount, reserved, last_seen } = *self;
        let last = match last_seen {
            None if allowed.step() > 1 => StoredCount::of(key, store.read(key)?, None)?.last,
            _ => last_seen.unwrap_or(0),
        };
        let floor = reserved.max(allowed.start() - 1);
        let last = last.max(floor);
        let amount = allowed.after(last, amount).saturating_sub(last).max(1);
        Ok(Increment { amount, floor, limit: allowed.end(), version: Version::random()? })
    }
}

pub(crate) enum Outcome {
    /// With the last count that it left.
    Set(u64),
    /// With the last count before the increment.
    Added(Increment, u64),
    /// A swap was sent. One reported as lost may have landed, so the counts must not be issued.
    GivenBack,
    /// Another process has written since, so nothing was sent and these counts are still reserved.
    Kept(Range<u64>),
}

impl Write {
    /// With the store's timeline afterwards, unless the user has accepted volatile counts.
    pub fn send(&self, store: &dyn Store, key: &Key) -> Result<(Outcome, Option<Timeline>)> {
        let wants_timeline = !store.allows_volatile_counts();
        let outcome = match &self.action {
            Action::Reserve(reservation) => {
                let increment = reservation.increment(store, key)?;
                if wants_timeline {
                    let (last, timeline) = store.add_with_timeline(key, &increment)?;
                    return Ok((Outcome::Added(increment, last), timeline));
                }
                Outcome::Added(increment, store.add(key, &increment)?)
            }
            &Action::Set { setting, reserved } => Outcome::Set(
                StoredCount::set(store, key, setting, reserved)?.after(setting, reserved)?.last,
            ),
            Action::GiveBack { counts, after } => match store.read(key)? {
                Some(record) if after.wrote(&record, counts.end - 1) => {
                    let lowered = Increment::record(Version::random()?, counts.start - 1);
                    store.swap(key, Some(record.version()), &lowered)?;
                    Outcome::GivenBack
                }
                _ => Outcome::Kept(counts.clone()),
            },
        };
        let timeline = wants_timeline.then(|| store.timeline(key.namespace(), None)).transpose();
        Ok((outcome, timeline.map_err(|error| self.unconfirmed(error))?.flatten()))
    }

    /// For a failure that comes after the write has been made.
    pub fn unconfirmed(&self, error: Error) -> Error {
        if self.sets_the_count() { error.with_unknown_outcome() } else { error }
    }

    pub fn sets_the_count(&self) -> bool {
        matches!(self.action, Action::Set { setting, .. } if setting != Setting::Rewrite)
    }
}
