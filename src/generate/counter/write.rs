//! The writes to a count's record.

use std::ops::Range;

use super::queue::Ticket;
use crate::error::Result;
use crate::store::{Increment, Key, Store, Timeline, Version};

pub(crate) struct Write {
    pub action: Action,
    /// The last of the requests that this write is for. A prefetch has none.
    pub through: Option<Ticket>,
}

pub(crate) enum Action {
    Add {
        amount: u64,
        floor: u64,
        limit: u64,
        /// Once it has succeeded, no lower count may be issued.
        minimum: u64,
    },
    GiveBack {
        counts: Range<u64>,
        /// The record must still be as this left it.
        after: Increment,
    },
}

pub(crate) enum Outcome {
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
        let (version, wants_timeline) = (Version::random()?, !store.allows_volatile_counts());
        match &self.action {
            &Action::Add { amount, floor, limit, .. } => {
                let increment = Increment { amount, floor, limit, version };
                let (last, timeline) = if wants_timeline {
                    store.add_with_timeline(key, &increment)?
                } else {
                    (store.add(key, &increment)?, None)
                };
                Ok((Outcome::Added(increment, last), timeline))
            }
            Action::GiveBack { counts, after } => {
                let outcome = match store.read(key)? {
                    Some(record) if after.wrote(&record, counts.end - 1) => {
                        let lowered = Increment::record(version, counts.start - 1);
                        store.swap(key, Some(record.version()), &lowered)?;
                        Outcome::GivenBack
                    }
                    _ => Outcome::Kept(counts.clone()),
                };
                let timeline = wants_timeline.then(|| store.timeline(key.namespace(), None));
                Ok((outcome, timeline.transpose()?.flatten()))
            }
        }
    }
}
